/* iolat report: show, merge and convert results. */
#include "cmd/commands.h"

#include "analyse/merge.h"
#include "cmd/inputs.h"
#include "cmd/monitor.h"
#include "cmd/selection.h"
#include "util/interrupt.h"
#include "view/text.h"

#include <stdlib.h>
#include <unistd.h>

static const struct command_help help = {
    "iolat report",
    "INPUT...",
    "Shows, merges or converts latency histograms. An INPUT is a saved result, a\n"
    "registry, fio's JSON or its latency or histogram log, an HdrHistogram log, a\n"
    "directory of *.json files, or - for standard input.\n"
    "Series with equal labels and workloads are added up exactly, and a run\n"
    "counts once. Series can also be grouped and filtered by host, pid, process,\n"
    "fio's job, and any field of the workload or the target, such as block_size.\n",
    "  iolat report monday.json\n"
    "  iolat report fleet/ --group-by host --output fleet.html\n"
    "  iolat report /dev/shm/pg.iolat --rows --filter object=wal\n"
    "  iolat report /dev/shm/pg.iolat --interval 15 --output textfiles/pg.prom\n"
    "  fio --output-format=json+ job.fio | iolat report\n",
    .max_operands = -1,
};

struct report {
    struct source source;
    struct monitor monitor;
    struct inputs inputs;
    struct selection selection;
    struct labels labels;
    struct merger *merger;
    bool has_begun;
    struct whole final_count; /* of registries into which nothing recorded, when last saved */
};

static const char *add_result(void *context, const struct result *result)
{
    return merger_add(((struct report *)context)->merger, result);
}

static void start_over(void *context)
{
    struct report *report = context;
    if (report->merger)
        result_free(merger_finish(report->merger, 0));
    report->merger = merger_new(&report->selection, 0);
}

static int check_histograms(const struct output *output, const struct result *sum)
{
    EACH(series, sum->series) {
        if ((*series)->digest && !output_is_whole(output)) {
            fail(EXIT_REFUSED, "this format is made of buckets, and an input has no histogram");
            hint("use text, json or html; or run fio with --output-format=json+ "
                 "--lat_percentiles=1");
            return EXIT_REFUSED;
        }
    }
    return EXIT_DONE;
}

/* Once nothing records, it is saved one last time, so that the file's age tells of that too. */
static bool is_news(struct report *report, const struct result *sum)
{
    struct whole before = report->final_count;
    bool has_ended =
        report->inputs.paths.count == 1 && sum->registry.live.known && !sum->registry.live.value;
    report->final_count = (struct whole){has_ended, (int64_t)result_operations(sum)};
    if (has_ended && !before.known && report->monitor.save_period_ns)
        fail(0, "nothing records into %s now; waiting for it to start again",
             report->inputs.paths.items[0]);
    return !has_ended || !before.known || before.value != report->final_count.value;
}

/* A saved result says what was so when it was saved, and its run may have been killed since. */
static struct flag liveness(const struct result *sum, const struct inputs *inputs)
{
    const struct registry_facts *registry = &sum->registry;
    bool records = registry->live.value && (!registry->timing.known || registry->timing.value);
    if (!registry->live.known && sum->status != RESULT_RUNNING)
        return (struct flag){0};
    return FLAG((records || !registry->live.known) && inputs->stalest_ns < 60 * SECOND);
}

/* NULL after saying why not. */
static struct result *add_up(struct report *report,
                             int (*look)(struct inputs *inputs, struct consumer consumer))
{
    start_over(report);
    int status = look(&report->inputs, (struct consumer){add_result, start_over, report});
    struct result *sum = merger_finish(report->merger, 0);
    struct sightings *seen = &report->inputs.seen;
    report->merger = NULL;
    /* Rows have these columns, even where they are empty. */
    static const char *const columns[] = {"backend_type", "object", "context"};
    for (size_t i = 0; report->monitor.saver.output.rows && i < LENGTH(columns); i++)
        labels_offer(&seen->own, columns[i], "");
    if (!status && !report->monitor.save_period_ns)
        status = check_selection(&report->selection, seen);
    else if (!status && !report->has_begun && seen->any_series)
        status = check_live_selection(&report->selection, seen);
    status = status ? status : check_histograms(&report->monitor.saver.output, sum);
    const char *taken = status ? NULL : result_add_labels(sum, report->labels);
    status = taken ? refuse_label(report->labels, taken) : status;
    sum->health.alive = liveness(sum, &report->inputs);
    labels_offer(&sum->identity, "registry", report->inputs.paths.items[0]);
    if (!status)
        return sum;
    result_free(sum);
    return NULL;
}

static struct result *news(struct source *source)
{
    struct report *report = (struct report *)source;
    struct result *sum = add_up(report, inputs_read);
    /* What a server counted just before its restart is in a registry that only we still have. */
    bool has_moved = !sum || report->inputs.former.registry;
    struct result *last = has_moved && report->has_begun ? add_up(report, inputs_look_back) : NULL;
    if (last)
        saver_count(&report->monitor.saver, last);
    result_free(last);
    if (has_moved)
        report->final_count.known = false;
    if (sum && is_news(report, sum))
        return sum;
    result_free(sum);
    return NULL;
}

/* What the output has no room for, or would hide in a file. */
static void warn_aside(const struct output *output, const struct result *sum)
{
    static const char *const fates[RESULT_STATUSES] = {[RESULT_RUNNING] = "had not ended",
                                                       [RESULT_INTERRUPTED] = "was interrupted",
                                                       [RESULT_FAILED] = "failed"};
    if (output_is_whole(output) && !output->path)
        return;
    print_warnings(stderr, sum->warnings);
    if (fates[sum->status])
        fprintf(stderr, "warning: a run %s\n", fates[sum->status]);
}

static int run(struct report *report)
{
    struct monitor *monitor = &report->monitor;
    const struct output *output = &monitor->saver.output;
    monitor->saver.exporter.period_ns = monitor->save_period_ns;
    if (monitor->save_period_ns)
        interrupt_catch();
    struct result *sum = news(&report->source);
    if (!sum)
        return EXIT_REFUSED;
    int status = output->path ? saver_finish(&monitor->saver, sum)
                              : output_print(output, output->format, sum, stdout);
    if (!status)
        warn_aside(output, sum);
    result_free(sum);
    report->has_begun = true;
    if (status || !monitor->save_period_ns)
        return status;
    /* It outlasts a registry that is away for a restart: the last counts stay. */
    while (!interrupt_signal()) {
        monitor->failed = false;
        monitor_follow(monitor);
        saver_mourn(&monitor->saver);
    }
    saver_wait(&monitor->saver);
    saver_mourn(&monitor->saver);
    return EXIT_SIGNAL + interrupt_signal();
}

static int check_usage(struct report *report)
{
    struct output *output = &report->monitor.saver.output;
    bool repeats = report->monitor.save_period_ns;
    if (output->json && output->format_given && output->format != FORMAT_JSON)
        return fail(EXIT_REFUSED, "--json contradicts --format");
    if (repeats && !output->path)
        return fail(EXIT_REFUSED, "--interval needs --output, the file to keep up to date");
    for (int i = 0; i < report->inputs.paths.count; i++)
        if (repeats && same_text(report->inputs.paths.items[i], "-"))
            return fail(EXIT_REFUSED, "--interval cannot read standard input again and again");
    output->format = output->json ? FORMAT_JSON : output->format;
    output->format_given |= output->json;
    return output_check(output, NULL);
}

static int parse(int argc, char **argv, struct report *report)
{
    static char *standard_input[] = {"-"};
    struct output *output = &report->monitor.saver.output;
    struct option_table table = {0};
    struct selection_options selection = {0};
    struct text_list labels = {0};

    option_add(&table, (struct cli_option){"format", FORMAT_NAMES,
                                           "what to write (default: text, or what the name of the "
                                           "--output file implies, or else JSON for a file)",
                                           OPTION_CHOICE, &output->format,
                                           .given = &output->format_given, .letter = 'f'});
    option_add(&table, (struct cli_option){"json", NULL, "the same as --format json", OPTION_FLAG,
                                           .value = &output->json});
    option_add(&table,
               (struct cli_option){"output", "FILE", "replace FILE in one step, and print nothing",
                                   OPTION_TEXT, &output->path, .letter = 'o'});
    add_selection_options(&table, &selection);
    option_add(&table, (struct cli_option){"label", "LABEL=VALUE",
                                           "add this label to every series; may be repeated",
                                           OPTION_LIST, .value = &labels});
    option_add(&table, (struct cli_option){
                           "rows", NULL, "write the rows of pg_stat_io_histogram, as text or JSON",
                           OPTION_FLAG, .value = &output->rows});
    add_ranges_option(&table, output);
    add_unfolding_option(&table, output);
    option_add(&table, (struct cli_option){"interval", "TIME",
                                           "read the inputs and replace the output again this "
                                           "often, until stopped",
                                           OPTION_TIME, &report->monitor.save_period_ns, 10 * MS,
                                           .max = 86400 * SECOND});

    struct command_help usage = help;
    usage.min_operands = isatty(STDIN_FILENO);
    struct operands paths = parse_options(argc, argv, &usage, &table);
    if (same_text(output->path, "-"))
        output->path = NULL;
    report->inputs = (struct inputs){paths.count ? paths : (struct operands){standard_input, 1},
                                     &report->selection, .output = output->path};
    int status = parse_selection(&selection, &report->selection);
    return status ? status : parse_labels(&labels, &report->labels);
}

int cmd_report(int argc, char **argv)
{
    struct report report = {{.now = news}, .monitor.source = &report.source};
    int status = parse(argc, argv, &report);
    status = status ? status : check_usage(&report);
    report.monitor.saver.output.by_device = names_devices(&report.selection);
    /* A series for each process that there has ever been would swamp Prometheus. */
    report.inputs.forgets_pids = report.monitor.saver.output.format == FORMAT_PROMETHEUS;
    status = status ? status : run(&report);
    saver_clear(&report.monitor.saver);
    inputs_clear(&report.inputs);
    selection_clear(&report.selection);
    labels_clear(&report.labels);
    return status;
}
