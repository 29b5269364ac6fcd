#include "view/text.h"

#include "analyse/findings.h"
#include "util/units.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_ROWS = 20
};

void line_add_labels(struct line *line, struct labels labels, const char *but)
{
    if (labels_get(labels, "io_type"))
        line_add(line, "%s", labels_get(labels, "io_type"));
    EACH_LABEL(label, labels)
        if (!same_text(label.name, "io_type") && !same_text(label.name, but))
            line_add(line, "%s=%s", label.name, label.value);
}

static void line_add_percentile(struct line *line, const iolat_hist *hist,
                                const struct digest *digest, double percent)
{
    struct bounds bounds = percentile_bounds(hist, digest, percent);
    struct words high = time_words_for(line->out, bounds.high_ns);
    if (bounds_are_tight(bounds))
        line_add(line, "p%g %s", percent, high.text);
    else
        line_add(line, "p%g %s to %s", percent, time_words_for(line->out, bounds.low_ns).text,
                 high.text);
}

/* The count, rates, extremes, the percentiles that the count supports, and the time. */
static void line_add_summary(struct line *line, const iolat_hist *hist, const struct series *series)
{
    int64_t elapsed_ns = series->elapsed_ns;
    static const double percents[] = {50, 99, 99.9};
    iolat_summary summary = series_summary(series);
    line_add(line, "%" PRIu64 " op%s", summary.count, summary.count == 1 ? "" : "s");
    if (summary.count == 0)
        return;
    if (elapsed_ns > 0)
        line_add(line, "%s/s", number_words((double)summary.count * 1e9 / (double)elapsed_ns).text);
    if (series_bytes_per_s(series) > 0)
        line_add(line, "%s MB/s", megabyte_words(series_bytes_per_s(series)).text);
    line_add(line, "min %s%s", summary.extremes_are_bounds ? ">= " : "",
             time_words_for(line->out, summary.min_ns).text);
    for (size_t i = 0; i < LENGTH(percents); i++)
        if (iolat_percentile_supported(summary.count, percents[i]))
            line_add_percentile(line, hist, series->digest, percents[i]);
    line_add(line, "max %s%s", summary.extremes_are_bounds ? "<= " : "",
             time_words_for(line->out, summary.max_ns).text);
    const char *at_least = summary.sum_ns == INT64_MAX ? ">= " : "";
    line_add(line, "mean %s%s", at_least,
             time_words_for(line->out, (int64_t)((uint64_t)summary.sum_ns / summary.count)).text);
    line_add(line, "total %s%s", at_least, time_words_for(line->out, summary.sum_ns).text);
    if (summary.backward_steps)
        line_add(line, "%" PRIu64 " backward clock steps", summary.backward_steps);
}

static void print_heading(FILE *out, const struct series *series)
{
    struct line line = line_begin(out, 0);
    /* A description says more than the name of the part. */
    line_add_labels(&line, series->labels, series->description.count ? "part" : NULL);
    EACH(phrase, series->description)
        line_add(&line, "%s", *phrase);
    if (series->elapsed_ns >= SECOND)
        line_add(&line, "%.1f s", (double)series->elapsed_ns / 1e9);
    else if (series->elapsed_ns > 0)
        line_add(&line, "%s", time_words_for(out, series->elapsed_ns).text);
    line_end(&line);
}

static void print_errors(FILE *out, const struct series *series)
{
    struct line line = line_begin(out, 2);
    line_add(&line, "%" PRIu64 " failed, not in the histogram", series->errors);
    EACH(error, series->errors_by_errno)
        line_add(&line, "%s %" PRIu64, error->name, error->count);
    line_end(&line);
}

char *table_text(const iolat_hist *hist, iolat_ranges ranges, unsigned flags)
{
    size_t size = iolat_format_table(NULL, 0, hist, ranges, flags) + 1;
    char *table = must(malloc(size));
    iolat_format_table(table, size, hist, ranges, flags);
    return table;
}

static void print_series(FILE *out, const struct series *series, iolat_ranges ranges)
{
    iolat_hist *hist = hist_unpack(series->hist);
    print_heading(out, series);
    if (series->hist->summary.count) {
        char *table = table_text(hist, ranges, terminal_flags(out));
        fputs(table, out);
        free(table);
    }
    if (series->digest)
        fputs("  no histogram: the input has only these figures\n", out);
    struct line line = line_begin(out, 2);
    line_add_summary(&line, hist, series);
    line_end(&line);
    if (series->waits && series->hist->summary.count)
        print_waits(out, series->waits, 2, NULL);
    if (series->errors)
        print_errors(out, series);
    iolat_hist_free(hist);
}

static void print_warning(FILE *out, const struct warning *warning, const char *message)
{
    print_paragraph(out, "warning: ", "%s: %s", or_empty(warning->code), message);
}

void print_warnings(FILE *out, struct warnings warnings)
{
    EACH(warning, warnings)
        print_warning(out, warning, or_empty(warning->message));
}

void print_findings(FILE *out, const struct result *result)
{
    EACH(finding, result->findings)
        print_paragraph(out, finding_alarms(finding->code) ? "! " : "- ", "%s",
                        or_empty(finding->message));
}

/* In a sum, the hosts that passed come first, so that the others end up next to the count. */
static void print_verdicts(FILE *out, const struct result *result)
{
    fputs(result->verdicts.count ? "\n" : "", out);
    for (enum decision decision = 0; decision < DECISIONS; decision++)
        EACH(verdict, result->verdicts)
            if (verdict_decision(verdict) == decision)
                print_paragraph(out, "  ", "%s: %s. %s",
                                verdict->host ? verdict->host : "(no host)",
                                or_empty(verdict->outcome),
                                decision == DECISION_PASS ? "" : or_empty(verdict->message));
    if (!shape_is_known(&verdict_shape, &result->verdict))
        return;
    fputc('\n', out);
    if (findings_tell(result, result->verdict.message) && !result->verdicts.count)
        print_paragraph(out, "verdict: ", "%s", or_empty(result->verdict.outcome));
    else
        print_paragraph(out, "verdict: ", "%s. %s", or_empty(result->verdict.outcome),
                        or_empty(result->verdict.message));
}

/* The top of a long report has scrolled out of sight by now. */
void print_ending(FILE *out, const struct result *result)
{
    fputs(result->warnings.count ? "\n" : "", out);
    EACH(warning, result->warnings)
        print_warning(out, warning,
                      findings_tell(result, warning->message) ? "see the top of this report."
                                                              : or_empty(warning->message));
    if (result->status != RESULT_COMPLETE)
        fprintf(out, "\nstatus: %s\n", result_status_names[result->status]);
    print_verdicts(out, result);
}

/* A program's series are all in a table, which comes first. Others have a row only if folded. */
static void print_all_series(FILE *out, const struct result *result, iolat_ranges ranges,
                             bool is_sweep, bool folds)
{
    struct order order = order_of(result);
    struct order all = order_unfolded(result);
    size_t most_rows = folds ? MOST_ROWS : SIZE_MAX;
    if (is_of_a_program(result)) {
        print_series_table(out, all.series, "call", "calls", most_rows);
        print_series_table(out, all.series, "device", "devices, which serve others too", most_rows);
    }
    struct order shown = folds ? order : all;
    for (size_t i = 0; i < shown.major; i++) {
        fputc('\n', out);
        print_series(out, shown.series.items[i], ranges);
    }
    size_t folded = shown.series.count - shown.major;
    if (folded && !is_sweep && !is_of_a_program(result))
        print_series_table(out, (struct series_list){shown.series.items + shown.major, folded},
                           NULL, "other series", most_rows);
    if (folded && !is_sweep)
        fprintf(out, "\nTo see the histogram%s of %zu more series, pass --all-series.\n",
                folded == 1 ? "" : "s", folded);
    order_clear(&order);
    order_clear(&all);
}

static void print_report(FILE *out, const struct result *result, iolat_ranges ranges, bool folds)
{
    if (is_of_a_program(result))
        print_program_heading(out, result);
    if (result->merged.runs.value > 1)
        fprintf(out, "%" PRId64 " runs merged\n\n", result->merged.runs.value);
    print_findings(out, result);
    bool is_sweep = print_sweep_curves(out, result);
    print_all_series(out, result, ranges, is_sweep, folds);
    print_run_sections(out, result, is_sweep);
    print_clock_section(out, result);
    print_bench_section(out, result);
    print_registry_section(out, result);
    print_ending(out, result);
}

void print_result(FILE *out, const struct result *result, iolat_ranges ranges)
{
    print_report(out, result, ranges, true);
}

void print_unfolded_result(FILE *out, const struct result *result, iolat_ranges ranges)
{
    print_report(out, result, ranges, false);
}
