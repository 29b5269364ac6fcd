/* iolat report: show, merge and convert results. */
#include "cmd/commands.h"

#include "cli/output.h"
#include "cli/ranges.h"
#include "cli/selection.h"
#include "formats/hdr.h"
#include "formats/input.h"
#include "formats/prometheus.h"
#include "formats/rows.h"
#include "live/load.h"
#include "result/json_write.h"
#include "result/merge.h"
#include "util/file.h"
#include "util/interrupt.h"
#include "view/html.h"
#include "view/text.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static const struct command_help help = {
    "iolat report",
    "INPUT...",
    "Shows, merges or converts latency histograms. An INPUT is a saved result, a\n"
    "registry, fio's json+ output, a directory of *.json files, or - for standard\n"
    "input. Series with equal labels are added up exactly. Besides their labels,\n"
    "series can be grouped and filtered by host, pid, process and fio's job.\n",
    "  iolat report monday.json\n"
    "  iolat report fleet/ --group-by host --output fleet.html\n"
    "  iolat report /dev/shm/pg.iolat --rows --filter object=wal\n"
    "  iolat report /dev/shm/pg.iolat --interval 15 --output textfiles/pg.prom\n"
    "  fio --output-format=json+ job.fio | iolat report\n",
    .max_operands = -1,
};

typedef void writer(FILE *out, const struct result *result, iolat_ranges ranges);

static void write_text(FILE *out, const struct result *result, iolat_ranges ranges)
{
    long long runs = get_integer(json_object_get(result->sections, "merged"), "runs");
    if (runs > 1)
        fprintf(out, "%lld runs merged\n\n", runs);
    print_result(out, result, ranges);
}

static void write_json(FILE *out, const struct result *result, iolat_ranges unused)
{
    (void)unused;
    result_write_json(out, result);
}

enum {
    FORMAT_TEXT,
    FORMAT_JSON
};

/* In the order of the choices of --format. */
static const struct format {
    const char *extensions; /* each followed by a space */
    writer *write;
    writer *write_rows;
    iolat_ranges ranges;
    bool is_whole; /* it shows all of a result, warnings included */
} formats[] = {
    {".txt ", write_text, write_rows_text, IOLAT_RANGES_LOG2, true},
    {".json ", write_json, write_rows_json, IOLAT_RANGES_LOG2, true},
    {".csv ", write_rows_csv, write_rows_csv, IOLAT_RANGES_PG, false},
    {".prom ", write_prometheus, NULL, IOLAT_RANGES_LOG2, false},
    {".hdr .hlog ", write_hdr_log, NULL, IOLAT_RANGES_LOG2, false},
    {".html .htm ", write_html, NULL, IOLAT_RANGES_FINE, true},
};

struct report {
    struct operands inputs;
    struct selection selection;
    struct text_list labels;
    const char *output;
    int format;
    bool rows;
    struct ranges_option ranges;
    int64_t interval_ns;
    struct result *sum;
};

static const char *add_result(void *merger, const struct result *result)
{
    return merger_add(merger, result);
}

static int add_label(struct result *result, const char *text)
{
    size_t length = strcspn(text, "=");
    if (length == 0 || !text[length])
        return fail(EXIT_REFUSED, "invalid --label '%s': it is not LABEL=VALUE", text);
    char *bytes = format("%.*s", (int)length, text);
    json_t *name = json_text(bytes);
    free(bytes);
    int status = EXIT_DONE;
    for (size_t i = 0; i < result->series_count && !status; i++) {
        json_t *labels = result->series[i]->labels;
        if (json_object_get(labels, json_string_value(name)))
            status = fail(EXIT_REFUSED, "invalid --label '%s': a series has that label", text);
        else
            json_object_set_new(labels, json_string_value(name), json_text(text + length + 1));
    }
    json_decref(name);
    return status;
}

static int add_up(struct report *report)
{
    struct merger *merger = merger_new(&report->selection);
    struct consumer consumer = {&report->selection, add_result, merger, report->output};
    int status = EXIT_DONE;
    for (int i = 0; i < report->inputs.count && !status; i++)
        status = read_input(report->inputs.items[i], &consumer);
    /* A live registry can gain the series later. */
    if (!status && !report->interval_ns)
        status = check_selection(&report->selection, merger);
    report->sum = merger_finish(merger);
    for (size_t i = 0; i < report->labels.count && !status; i++)
        status = add_label(report->sum, report->labels.items[i]);
    return status;
}

static iolat_ranges ranges_for(const struct report *report)
{
    const struct format *format = &formats[report->format];
    if (format->is_whole && !report->rows)
        return ranges_to_show(&report->ranges, report->sum, format->ranges);
    if (report->ranges.given)
        return report->ranges.value;
    return report->rows ? IOLAT_RANGES_PG : format->ranges;
}

static void write_report(FILE *out, const void *data)
{
    const struct report *report = data;
    const struct format *format = &formats[report->format];
    (report->rows ? format->write_rows : format->write)(out, report->sum, ranges_for(report));
}

/* What the output has no room for, or would hide in a file. */
static void warn_aside(const struct report *report)
{
    if (formats[report->format].is_whole && !report->rows && !report->output)
        return;
    size_t index;
    json_t *warning;
    json_array_foreach(report->sum->warnings, index, warning)
        print_warning(stderr, warning);
    if (report->sum->status != RESULT_COMPLETE)
        fprintf(stderr, "warning: a run %s\n",
                report->sum->status == RESULT_FAILED ? "failed" : "was interrupted");
}

static int report_once(struct report *report, bool first)
{
    int status = add_up(report);
    if (!status && report->output) {
        status = save_file(report->output, write_report, report);
    } else if (!status) {
        write_report(stdout, report);
        status = flush_output(stdout);
    }
    if (!status && first)
        warn_aside(report);
    result_free(report->sum);
    return status;
}

/* Once running, it outlasts a registry that is away for a restart: the last file stays. */
static int report_repeatedly(struct report *report)
{
    interrupt_catch();
    int status = report_once(report, true);
    while (!status) {
        /* In short naps, so that a signal that came just before one is not missed for long. */
        for (int64_t left_ns = report->interval_ns; left_ns > 0 && !interrupt_signal();
             left_ns -= 250 * MS)
            nanosleep(&(struct timespec){.tv_nsec = min64(left_ns, 250 * MS)}, NULL);
        if (interrupt_signal())
            return EXIT_SIGNAL + interrupt_signal();
        report_once(report, false);
    }
    return status;
}

static int format_for(const char *path)
{
    const char *extension = strrchr(path, '.');
    for (size_t i = 0; extension && i < LENGTH(formats); i++) {
        const char *found = strcasestr(formats[i].extensions, extension);
        if (found && found[strlen(extension)] == ' ')
            return (int)i;
    }
    return -1;
}

/* "--format html --output *.json" takes the first result for the output. */
static int check_output(const struct report *report)
{
    bool saves_result = report->format == FORMAT_JSON;
    if (is_registry_file(report->output))
        return fail(EXIT_REFUSED, "cannot save to %s: it is a registry", report->output);
    if (!saves_result && format_for(report->output) == FORMAT_JSON &&
        access(report->output, F_OK) == 0)
        return fail(EXIT_REFUSED, "cannot save to %s: it would replace JSON with another format",
                    report->output);
    return check_can_save(report->output);
}

static int check_usage(const struct report *report)
{
    if (report->rows && !formats[report->format].write_rows)
        return fail(EXIT_REFUSED, "--rows goes with --format text, json or csv");
    if (report->interval_ns && !report->output)
        return fail(EXIT_REFUSED, "--interval needs --output, the file to keep up to date");
    for (int i = 0; i < report->inputs.count; i++)
        if (report->interval_ns && strcmp(report->inputs.items[i], "-") == 0)
            return fail(EXIT_REFUSED, "--interval cannot read standard input again and again");
    return report->output ? check_output(report) : EXIT_DONE;
}

static int parse(int argc, char **argv, struct report *report)
{
    static char *standard_input[] = {"-"};
    struct option_table table = {0};
    struct selection_options selection = {0};
    bool json = false;
    bool format_given = false;

    option_add(&table, (struct cli_option){"format", "text|json|csv|prometheus|hdr|html",
                                           "what to write (default: text, or what the name of the "
                                           "--output file implies, or else JSON for a file)",
                                           OPTION_CHOICE, &report->format, .given = &format_given,
                                           .letter = 'f'});
    option_add(&table, (struct cli_option){"json", NULL, "the same as --format json", OPTION_FLAG,
                                           .value = &json});
    option_add(&table,
               (struct cli_option){"output", "FILE", "replace FILE in one step, and print nothing",
                                   OPTION_TEXT, &report->output, .letter = 'o'});
    add_selection_options(&table, &selection);
    option_add(&table, (struct cli_option){"label", "LABEL=VALUE",
                                           "add this label to every series; may be repeated",
                                           OPTION_LIST, .value = &report->labels});
    option_add(&table, (struct cli_option){
                           "rows", NULL, "write the rows of pg_stat_io_histogram, as text or JSON",
                           OPTION_FLAG, .value = &report->rows});
    add_optional_ranges(&table, &report->ranges);
    option_add(&table, (struct cli_option){"interval", "TIME",
                                           "read the inputs and replace the output again this "
                                           "often, until stopped",
                                           OPTION_TIME, &report->interval_ns, 10 * MS,
                                           .max = 86400 * SECOND});

    struct command_help usage = help;
    usage.min_operands = isatty(STDIN_FILENO);
    report->inputs = parse_options(argc, argv, &usage, &table);
    if (report->inputs.count == 0)
        report->inputs = (struct operands){standard_input, 1};
    if (report->output && strcmp(report->output, "-") == 0)
        report->output = NULL;
    if (json && format_given && report->format != FORMAT_JSON)
        return fail(EXIT_REFUSED, "--json contradicts --format");
    if (json)
        report->format = FORMAT_JSON;
    else if (!format_given && report->output)
        report->format = format_for(report->output) < 0 ? FORMAT_JSON : format_for(report->output);

    return parse_selection(&selection, &report->selection);
}

int cmd_report(int argc, char **argv)
{
    struct report report = {.format = FORMAT_TEXT};
    int status = parse(argc, argv, &report);
    if (!status)
        status = check_usage(&report);
    if (!status)
        status = report.interval_ns ? report_repeatedly(&report) : report_once(&report, true);
    selection_clear(&report.selection);
    return status;
}
