/* The sections of a workload's result: its pacing, its slowest operations and its parts. */
#include "view/run.h"

#include "util/units.h"
#include "view/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    OPERATIONS_SHOWN = 5
};

void print_interval(FILE *out, const char *io_type, const iolat_hist *hist, uint64_t errors)
{
    iolat_summary summary = iolat_hist_summary(hist);
    if (would_block(out))
        return;
    progress_clear();
    struct line line = line_begin(out, 0);
    line_add(&line, "%.19sZ %s", date_words(wall_clock_ns()).text, io_type);
    line_add(&line, "%" PRIu64 " op%s", summary.count, summary.count == 1 ? "" : "s");
    if (summary.count == 1)
        line_add(&line, "%s", time_words_for(out, summary.sum_ns).text);
    if (summary.count > 1) {
        line_add(&line, "p50 %s", time_words_for(out, hist_percentile(hist, 50)).text);
        line_add(&line, "max %s", time_words_for(out, summary.max_ns).text);
    }
    if (errors)
        line_add(&line, "%" PRIu64 " failed", errors);
    line_end(&line);
    fflush(out);
}

static void print_pacing(FILE *out, const json_t *pacing)
{
    const json_t *lateness = json_object_get(pacing, "lateness_ns");
    fputc('\n', out);
    struct line line = line_begin(out, 0);
    line_add(&line, "paced at %s/s", number_words(get_number(pacing, "asked_per_s")).text);
    const char *part = get_text(pacing, "part");
    line_add(&line, "achieved %s/s%s%s", number_words(get_number(pacing, "achieved_per_s")).text,
             part[0] ? " at worst, in " : "", part);
    if (get_integer(pacing, "not_started"))
        line_add(&line, "%" PRId64 " due but never started", get_integer(pacing, "not_started"));
    line_add(&line, "the pacer's own lateness, in no series: p50 %s, max %s",
             time_words_for(out, get_integer(lateness, "50")).text,
             time_words_for(out, get_integer(lateness, "max")).text);
    line_end(&line);
}

static void print_operation(FILE *out, const json_t *op)
{
    int64_t latency_ns = get_integer(op, "latency_ns");
    int64_t cpu_wait_ns = get_integer(op, "cpu_wait_ns");
    int64_t paused_ns = get_integer(op, "paused_ns");
    struct line line = line_begin(out, 2);
    line_add(&line, "%s %s", time_words_for(out, latency_ns).text, get_text(op, "io_type"));
    if (get_text(op, "time")[0])
        line_add(&line, "%s", get_text(op, "time"));
    if (get_integer(op, "size"))
        line_add(&line, "%s at %" PRId64, size_words(get_integer(op, "size")).text,
                 get_integer(op, "offset"));
    if (get_text(op, "host")[0])
        line_add(&line, "on %s", get_text(op, "host"));
    if (get_integer(op, "pid"))
        line_add(&line, "%s[%" PRId64 "]", get_text(op, "process"), get_integer(op, "pid"));
    if (get_text(op, "error")[0])
        line_add(&line, "failed: %s", get_text(op, "error"));
    if (json_is_true(json_object_get(op, "warmup")))
        line_add(&line, "in the warm-up");
    if (cpu_wait_ns > latency_ns / 10)
        line_add(&line, "waited up to %s for a CPU", time_words_for(out, cpu_wait_ns).text);
    if (paused_ns > latency_ns / 10)
        line_add(&line, "process paused for %s", time_words_for(out, paused_ns).text);
    line_end(&line);
}

static void print_operations(FILE *out, const char *title, const json_t *list)
{
    if (json_array_size(list))
        fprintf(out, "\n%s\n", title);
    for (size_t i = 0; i < json_array_size(list) && i < OPERATIONS_SHOWN; i++)
        print_operation(out, json_array_get(list, i));
}

static bool is_rested(const struct series *series)
{
    return strcmp(get_text(series->labels, "measure"), "rested") == 0;
}

static void print_part(FILE *out, const struct series *series)
{
    static const double percents[] = {50, 99, 99.9};
    iolat_summary summary = iolat_hist_summary(series->hist);
    double rate = (double)summary.count * 1e9 / (double)max64(series->elapsed_ns, 1);
    const char *host = get_text(series->labels, "host");
    bool rested = is_rested(series);
    char *name = format("%s%s%s%s", get_text(series->labels, rested ? "io_type" : "part"),
                        rested ? " after a rest" : "", host[0] ? " on " : "", host);
    fputs("  ", out);
    print_cell(out, -19, name);
    free(name);
    print_cell(out, 9, rested ? "-" : number_words(rate).text);
    print_cell(out, 10, time_words_for(out, summary.sum_ns / (int64_t)summary.count).text);
    for (size_t i = 0; i < LENGTH(percents); i++) {
        struct words value = time_words_for(out, hist_percentile(series->hist, percents[i]));
        print_cell(out, 10,
                   iolat_percentile_supported(summary.count, percents[i]) ? value.text : "-");
    }
    print_cell(out, 10, time_words_for(out, summary.max_ns).text);
    fputc('\n', out);
}

/* A part's reads or its commits, and their response time where it was paced. */
static bool stands_for_part(const struct series *series)
{
    const char *type = get_text(series->labels, "io_type");
    return json_object_get(series->labels, "part") && iolat_hist_count(series->hist) &&
           (strcmp(type, "read") == 0 || strcmp(type, "commit") == 0) &&
           strcmp(get_text(series->labels, "measure"), "service") != 0;
}

static void print_parts(FILE *out, const struct result *result)
{
    bool first = true;
    for (int rested = 0; rested < 2; rested++) {
        for (size_t i = 0; i < result->series_count; i++) {
            if (!stands_for_part(result->series[i]) || is_rested(result->series[i]) != rested)
                continue;
            if (first)
                fprintf(out, "\n%-21s %8s %9s %9s %9s %9s %9s\n", "comparison", "ops/s", "mean",
                        "p50", "p99", "p99.9", "max");
            first = false;
            print_part(out, result->series[i]);
        }
    }
}

void print_run_sections(FILE *out, const struct result *result)
{
    const json_t *pacing = json_object_get(result->sections, "pacing");
    if (pacing)
        print_pacing(out, pacing);
    print_operations(out, "slowest operations", json_object_get(result->sections, "slowest"));
    print_operations(out, "unfinished operations, with their age",
                     json_object_get(result->sections, "unfinished"));
    print_parts(out, result);
}
