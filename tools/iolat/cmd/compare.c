/* iolat compare: before and after. */
#include "cmd/commands.h"

#include "cmd/inputs.h"
#include "cmd/output.h"
#include "cmd/selection.h"
#include "format/write.h"
#include "util/terminal.h"
#include "util/units.h"
#include "view/comparison.h"
#include "view/html.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const struct command_help help = {
    "iolat compare",
    "A B",
    "Shows how latency changed from A to B. Each is anything that iolat report reads,\n"
    "or a directory of repeated runs, whose spread then counts as noise.\n"
    "Exits 1 if a gated percentile rose past its threshold and by more than the\n"
    "noise, or if B stalled, failed or hung where A did not; 0 if every gate holds;\n"
    "and 4 if the runs cannot tell.\n",
    "  iolat compare before.json after.json\n"
    "  iolat compare before.json after.json --output change.html\n"
    "  iolat compare main/ branch/ --threshold p50=5%,p99.9=100%\n"
    "  iolat compare before.json after.json --filter io_type=commit --json\n",
    .min_operands = 2,
    .max_operands = 2,
};

/* "p99=50%", where the p and the % may be left out. */
static bool parse_gate(const char *text, struct gate *gate)
{
    long double threshold = NAN;
    const char *rise = parse_percentile(text, &gate->percent);
    if (!rise || parse_quantity(rise, QUANTITY_NUMBER, &threshold))
        return false;
    gate->threshold_percent = (double)threshold;
    return threshold >= 0 && threshold <= 1e6;
}

static int add_gates(const char *list, struct gates *gates)
{
    char *copy = format("%s", list);
    char *rest = copy;
    int status = EXIT_DONE;
    for (char *item; !status && (item = strsep(&rest, ","));) {
        struct gate gate;
        if (!parse_gate(item, &gate))
            status = fail(EXIT_REFUSED,
                          "invalid --threshold '%s': it is not a percentile and a rise, such as "
                          "p99=50%%",
                          list);
        else if (!gates_set(gates, gate))
            status = fail(EXIT_REFUSED, "at most %d percentiles can be compared", MAX_GATES);
    }
    free(copy);
    return status;
}

static int parse_gates(const struct text_list *thresholds, struct gates *gates)
{
    *gates = (struct gates){{{50, NAN}, {99, NAN}, {99.9, NAN}}, 3};
    int status = thresholds->count ? EXIT_DONE : add_gates("p50=10,p99=50", gates);
    for (size_t i = 0; i < thresholds->count && !status; i++)
        status = add_gates(thresholds->items[i], gates);
    return status;
}

static const char *add_run(void *side, const struct result *run)
{
    /* The same program is often recorded on two disks. */
    const struct selection *selection = ((struct side *)side)->selection;
    bool sums = same_text(run->command, "record") && !selection->grouped &&
                !selection_mentions(selection, "device");
    struct result *calls = sums ? result_over_devices(run) : NULL;
    const char *problem = side_add(side, calls ? calls : run);
    result_free(calls);
    return problem;
}

static void start_over(void *context)
{
    struct side *side = context;
    struct side fresh = side_new(side->name, side->gates, side->selection);
    side_free(side);
    *side = fresh;
}

static int read_side(struct side *side, char **path, const struct output *output)
{
    struct inputs inputs = {{path, 1}, .selection = side->selection, .output = output->path};
    int status = inputs_read(&inputs, (struct consumer){add_run, start_over, side});
    status = status ? status : check_selection(side->selection, &inputs.seen);
    inputs_clear(&inputs);
    return status;
}

static void write_page(FILE *out, const struct comparison *comparison, iolat_ranges ranges)
{
    write_page_start(out);
    write_comparison_page_data(out, comparison, ranges);
    write_page_end(out);
}

static comparison_writer *const writers[] = {
    [FORMAT_TEXT] = print_comparison,
    [FORMAT_JSON] = write_comparison_json,
    [FORMAT_HTML] = write_page,
};

struct printing {
    const struct comparison *comparison;
    const struct output *output;
    int format;
};

static void print(FILE *out, const void *data)
{
    const struct printing *job = data;
    iolat_ranges ranges = output_ranges(job->output, job->format, job->comparison->sides[0]->sum);
    writers[job->format](out, job->comparison, ranges);
}

static int check_output(struct output *output)
{
    if (output_check(output, NULL))
        return EXIT_REFUSED;
    if (writers[output->format])
        return EXIT_DONE;
    fail(EXIT_REFUSED, "cannot save to %s: that format has no place for a comparison",
         output->path);
    hint("give a name that ends in .html, .json or .txt");
    return EXIT_REFUSED;
}

static int deliver(const struct comparison *comparison, const struct output *output, int printed)
{
    if (comparison->matched == 0 && !comparison->breakdown && comparison->sides[0]->runs &&
        comparison->sides[1]->runs) {
        fail(EXIT_REFUSED, "%s and %s have no series with the same labels",
             comparison->sides[0]->name, comparison->sides[1]->name);
        hint("--group-by io_type sets the other labels aside");
        return EXIT_REFUSED;
    }
    struct printing saving = {comparison, output, output->format};
    const char *problem = output->path ? save_file(output->path, true, print, &saving) : NULL;
    print(stdout, &(struct printing){comparison, output, printed});
    int unprinted = flush_output(stdout);
    if (problem)
        return fail_to_save(output, problem);
    if (unprinted)
        return unprinted;
    return decision_exit_status(verdict_decision(&comparison->notes->verdict));
}

int cmd_compare(int argc, char **argv)
{
    struct option_table table = {0};
    struct text_list thresholds = {0};
    struct selection_options chosen = {0};
    struct output output = {0};
    int format_index = 0;
    bool json = false;
    option_add(&table,
               (struct cli_option){"threshold", "pN=PERCENT,...",
                                   "the percentiles to gate, and the rise that each may not "
                                   "reach (default: p50=10%,p99=50%)",
                                   OPTION_LIST, &thresholds, .letter = 't'});
    add_selection_options(&table, &chosen);
    add_ranges_option(&table, &output);
    option_add(&table, (struct cli_option){"output", "FILE",
                                           "also keep the comparison in FILE: as JSON, or as a "
                                           "name that ends in .html or .txt asks",
                                           OPTION_TEXT, &output.path, .letter = 'o'});
    option_add(&table,
               (struct cli_option){"format", "text|json|html", "what to print (default: text)",
                                   OPTION_CHOICE, &format_index, .letter = 'f'});
    option_add(&table, (struct cli_option){"json", NULL, "the same as --format json", OPTION_FLAG,
                                           .value = &json});
    struct operands inputs = parse_options(argc, argv, &help, &table);

    struct gates gates;
    struct selection selection;
    if (check_output(&output) || parse_gates(&thresholds, &gates) ||
        parse_selection(&chosen, &selection))
        return EXIT_REFUSED;
    struct side before = side_new(inputs.items[0], &gates, &selection);
    struct side after = side_new(inputs.items[1], &gates, &selection);
    int status =
        read_side(&before, inputs.items, &output) || read_side(&after, inputs.items + 1, &output)
            ? EXIT_REFUSED
            : EXIT_DONE;
    if (!status) {
        settings shown = merger_distinctions(before.merger) | merger_distinctions(after.merger);
        side_finish(&before, shown);
        side_finish(&after, shown);
        struct comparison comparison = compare_sides(&before, &after);
        static const int choices[] = {FORMAT_TEXT, FORMAT_JSON, FORMAT_HTML};
        status = deliver(&comparison, &output, json ? FORMAT_JSON : choices[format_index]);
        comparison_free(&comparison);
    }
    side_free(&before);
    side_free(&after);
    selection_clear(&selection);
    return status;
}
