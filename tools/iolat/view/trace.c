/* The start of a trace's or a recording's report: the answer, and a table of each layer. */
#include "analyse/findings.h"
#include "util/units.h"
#include "view/text.h"

#include <stdlib.h>

enum {
    NAME_COLUMNS = 33,
    MOST_ROWS = 20
};

static void print_row(FILE *out, const struct series *series)
{
    iolat_summary summary = series->hist->summary;
    char *name = copy_text(or_empty(labels_get(series->labels, "io_type")));
    EACH_LABEL(label, series->labels)
        if (!same_text(label.name, "io_type") && !same_text(label.name, "layer") &&
            !same_text(label.value, "normal"))
            append_text(&name, "%s%s", dot_separator(), label.value);
    char *shown = printable(name);
    /* A long name has a line of its own. */
    if (text_columns(shown) > NAME_COLUMNS)
        print_paragraph(out, "", "%s", name);
    print_cell(out, -NAME_COLUMNS, text_columns(shown) > NAME_COLUMNS ? "" : name);
    free(shown);
    free(name);

    double rate = (double)series->bytes * 1e3 / (double)max64(series->elapsed_ns, 1);
    print_cell(out, 7, number_words((double)summary.count).text);
    if (series->bytes)
        fprintf(out, " %6.*f", rate < 100 ? 1 + (rate < 1) : 0, rate);
    else
        print_cell(out, 7, "-");
    static const double percents[] = {50, 99, 100};
    for (size_t i = 0; i < LENGTH(percents); i++) {
        bool known =
            percents[i] == 99 ? iolat_percentile_supported(summary.count, 99) : summary.count;
        print_cell(out, 8,
                   known ? time_words_for(out, hist_percentile(series->hist, percents[i])).text
                         : "-");
    }
    print_cell(out, 9, time_words_for(out, summary.sum_ns).text);
    fputc('\n', out);
}

static void print_layer(FILE *out, struct series_list all, const char *layer, const char *title)
{
    size_t rows = 0;
    EACH(series, all) {
        if (!same_text(layer_of(*series), layer))
            continue;
        if (!rows)
            fprintf(out, "\n%-*s%7s%7s%8s%8s%8s%9s\n", NAME_COLUMNS, title, "ops", "MB/s", "p50",
                    "p99", "max", "time");
        if (rows++ < MOST_ROWS)
            print_row(out, *series);
    }
    if (rows > MOST_ROWS)
        fprintf(out, "and %zu more, which --json and --filter show\n", rows - MOST_ROWS);
}

static void add_subject(struct line *line, const struct result *result)
{
    int64_t elapsed_ns = result->trace.elapsed_ns.value;
    const char *subject =
        result->program.arguments.count ? result->program.arguments.items[0] : "recordings";
    if (same_text(result->command, "trace"))
        subject = result->trace.subject ? result->trace.subject : "traces";
    else
        EACH(series, result->series)
            elapsed_ns = max64(elapsed_ns, (*series)->elapsed_ns);
    line_add(line, "%s", or_empty(subject));
    if (elapsed_ns)
        line_add(line, "%.1f s", (double)elapsed_ns / 1e9);
}

void print_trace_summary(FILE *out, const struct result *result, struct series_list by_time)
{
    int64_t waited_ns = time_in_layer(result, "call");
    struct line line = line_begin(out, 0);
    add_subject(&line, result);
    if (waited_ns)
        line_add(&line, "%s in calls on storage", time_words_for(out, waited_ns).text);
    if (result_lost(result).value)
        line_add(&line, "INCOMPLETE: see the warnings");
    line_end(&line);
    fputc('\n', out);
    EACH(finding, result->findings)
        print_paragraph(out, "", "%s", or_empty(finding->message));
    print_layer(out, by_time, "call", "calls");
    print_layer(out, by_time, "device", "devices, which serve others too");
}

bool is_worth_a_histogram(const struct series *series, int64_t layer_ns)
{
    return series->errors || (series->hist->summary.sum_ns >= layer_ns / 20 &&
                              !labels_get(series->labels, "measure"));
}

void print_waits(FILE *out, const struct waits *waits, int indent, const char *function)
{
    struct waits left = *waits;
    struct line line = line_begin(out, indent);
    int64_t most_ns = 0;
    for (enum cause cause;
         (cause = main_cause(&left)) != CAUSES && left.ns[cause].value >= most_ns / 100;
         left.ns[cause].value = 0) {
        most_ns = max64(most_ns, left.ns[cause].value);
        line_add(&line, "%s %s", waits_shape.fields[cause].name,
                 time_words_for(out, left.ns[cause].value).text);
    }
    if (function)
        line_add(&line, "in %s", function);
    line_end(&line);
}
