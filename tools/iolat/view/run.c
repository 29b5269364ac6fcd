/* The sections of a workload's result: its pacing, its slowest operations and its parts. */
#include "analyse/details.h"
#include "analyse/steps.h"
#include "util/units.h"
#include "view/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    OPERATIONS_SHOWN = 5
};

static void print_pacing(FILE *out, const struct pacing *pacing)
{
    fputc('\n', out);
    struct line line = line_begin(out, 0);
    line_add(&line, "paced at %s/s", number_words(pacing->asked_per_s.value).text);
    const char *part = or_empty(pacing->part);
    line_add(&line, "achieved %s/s%s%s", number_words(pacing->achieved_per_s.value).text,
             part[0] ? " at worst, in " : "", part);
    if (pacing->not_started.value)
        line_add(&line, "%" PRId64 " due but never started", pacing->not_started.value);
    line_add(&line, "the pacer's own lateness, in no series: p50 %s, max %s",
             time_words_for(out, pacing->lateness_ns.median.value).text,
             time_words_for(out, pacing->lateness_ns.max.value).text);
    line_end(&line);
}

static void print_operation(FILE *out, const struct operation *op)
{
    int64_t latency_ns = op->latency_ns.value;
    struct line line = line_begin(out, 2);
    line_add(&line, "%s%s %s", op->began_before.value ? "over " : "",
             op->latency_ns.known ? time_words_for(out, latency_ns).text : "?",
             or_empty(labels_get(op->labels, "io_type")));
    if (op->time)
        line_add(&line, "%s", or_empty(op->time));
    if (op->path || labels_get(op->labels, "layer"))
        line_add(&line, "%s", op->path ? op->path : or_empty(labels_get(op->labels, "device")));
    if (labels_get(op->labels, "host"))
        line_add(&line, "on %s", labels_get(op->labels, "host"));
    struct texts details = operation_details(op, terminal_flags(out));
    EACH(phrase, details)
        line_add(&line, "%s", *phrase);
    texts_clear(&details);
    line_end(&line);
    if (shape_is_known(&waits_shape, &op->waits_ns))
        print_waits(out, &op->waits_ns, 4, op->kernel_function);
}

static void print_operations(FILE *out, const char *title, struct operations list)
{
    if (list.count)
        fprintf(out, "\n%s\n", title);
    for (size_t i = 0; i < list.count && i < OPERATIONS_SHOWN; i++)
        print_operation(out, &list.items[i]);
}

static bool is_rested(const struct series *series)
{
    return series_is(series, "measure", "rested");
}

static char *part_name(const struct series *series)
{
    const char *type = or_empty(labels_get(series->labels, "io_type"));
    const char *stream = labels_get(series->labels, "stream");
    if (is_rested(series))
        return format("%s after a rest", type);
    if (labels_get(series->labels, "part"))
        return copy_text(labels_get(series->labels, "part"));
    return format("%s %s", stream ? stream : type,
                  stream ? type : labels_get(series->labels, "phase"));
}

static void print_part(FILE *out, const struct series *series)
{
    static const double percents[] = {50, 99, 99.9};
    iolat_summary summary = series->hist->summary;
    double rate = (double)summary.count * 1e9 / (double)max64(series->elapsed_ns, 1);
    const char *host = or_empty(labels_get(series->labels, "host"));
    bool rested = is_rested(series);
    char *name = part_name(series);
    append_text(&name, "%s%s", host[0] ? " on " : "", host);
    fputs("  ", out);
    print_cell(out, -19, name);
    free(name);
    print_cell(out, 7, rested ? "-" : number_words(rate).text);
    print_cell(out, 7,
               rested || !series->bytes ? "-" : megabyte_words(series_bytes_per_s(series)).text);
    print_cell(out, 9, time_words_for(out, summary.sum_ns / (int64_t)summary.count).text);
    for (size_t i = 0; i < LENGTH(percents); i++) {
        struct words value = time_words_for(out, hist_percentile(series->hist, percents[i]));
        print_cell(out, 9,
                   iolat_percentile_supported(summary.count, percents[i]) ? value.text : "-");
    }
    print_cell(out, 9, time_words_for(out, summary.max_ns).text);
    fputc('\n', out);
}

/* A part's reads or its commits, or a phase's operations; by response time where it was paced. */
static bool stands_for_part(const struct result *result, const struct series *series)
{
    if (!series->hist->summary.count || series_is(series, "measure", "service"))
        return false;
    if (result->workload.beside && labels_get(series->labels, "phase"))
        return !is_part_of_commit(result, series);
    return labels_get(series->labels, "part") &&
           (series_is(series, "io_type", "read") || series_is(series, "io_type", "commit"));
}

static void print_parts(FILE *out, const struct result *result)
{
    bool first = true;
    for (int rested = 0; rested < 2; rested++) {
        for (size_t i = 0; i < result->series.count; i++) {
            if (!stands_for_part(result, result->series.items[i]) ||
                is_rested(result->series.items[i]) != rested)
                continue;
            if (first)
                fprintf(out, "\n%-21s%7s%7s%9s%9s%9s%9s%9s\n", "comparison", "ops/s", "MB/s",
                        "mean", "p50", "p99", "p99.9", "max");
            first = false;
            print_part(out, result->series.items[i]);
        }
    }
}

void print_run_sections(FILE *out, const struct result *result, bool is_sweep)
{
    if (shape_is_known(&pacing_shape, &result->pacing))
        print_pacing(out, &result->pacing);
    /* In a sweep, those are the ones that it queued on purpose. */
    if (!is_sweep)
        print_operations(out, "slowest operations", result->slowest);
    print_operations(out, "unfinished operations, with their age", result->unfinished);
    if (!result->sweep.over)
        print_parts(out, result);
}
