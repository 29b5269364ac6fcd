#include "view/comparison.h"

#include "result/json_write.h"
#include "util/units.h"
#include "view/text.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *code;
    const char *remark;
} outcomes[] = {
    [OUTCOME_SHOWN] = {"not-gated", ""},
    [OUTCOME_TOO_FEW] = {"too-few-samples", "too few samples"},
    [OUTCOME_OK] = {"ok", "ok"},
    [OUTCOME_IMPROVED] = {"improved", "improved"},
    [OUTCOME_NOISE] = {"noise", "within the noise"},
    [OUTCOME_REGRESSION] = {"regression", "REGRESSION"},
};

/* What the verdict says of a metric of each kind, when it fails and when it is in doubt. */
static const struct {
    const char *unit;
    bool in_ns;
    const char *failed;
    const char *doubted;
} kinds[] = {
    [METRIC_RATE] = {.unit = "per_s"},
    [METRIC_LATENCY] = {"ns", true, "rose past the threshold, by more than the noise.",
                        "may have risen past the threshold, but within the noise. More runs a "
                        "side would tell."},
    [METRIC_STALLED] = {"percent", false,
                        "lost much of its time to operations far slower than A's.",
                        "had a stall, which may be chance or a pause of iolat's own. Run B again."},
    [METRIC_FAILED] = {"percent", false, "failed more often than in A.",
                       "failed too often for a pass, but not surely more often than in A."},
    [METRIC_RESTED] = {"ns", true, "was ten times as slow after every rest.",
                       "stalled once after a rest. Run B again."},
};

/* The rows of the two histograms together, with each side's part of them. */
struct shared_rows {
    iolat_range rows[IOLAT_MAX_ROWS];
    uint64_t counts[2][IOLAT_MAX_ROWS];
    size_t count;
};

static void share_rows(const struct pair *pair, iolat_ranges ranges, struct shared_rows *shared)
{
    iolat_hist *extremes = hist_new(iolat_hist_layout(pair->hist[0]));
    for (size_t side = 0; side < 2; side++) {
        iolat_summary summary = iolat_hist_summary(pair->hist[side]);
        iolat_hist_record_many(extremes, summary.min_ns, summary.count > 0);
        iolat_hist_record_many(extremes, summary.max_ns, summary.count > 0);
    }
    memset(shared, 0, sizeof *shared);
    shared->count = iolat_hist_rows(extremes, ranges, shared->rows);
    iolat_hist_free(extremes);
    for (size_t side = 0; side < 2; side++) {
        size_t row = 0;
        iolat_range bucket;
        for (size_t cursor = 0; iolat_hist_next(pair->hist[side], &cursor, &bucket);) {
            while (bucket.low_ns >= shared->rows[row].high_ns)
                row++;
            shared->counts[side][row] += bucket.count;
        }
    }
}

/* Returns the columns that it took. Any count above zero leaves a mark. */
static int print_bar(FILE *out, double columns)
{
    bool utf8 = terminal_flags(out) & IOLAT_TEXT_UTF8;
    int whole = (int)(columns + 0.5);
    for (int i = 0; i < whole; i++)
        fputs(utf8 ? "█" : "#", out);
    if (whole == 0 && columns > 0)
        fputs(utf8 ? "▏" : "|", out);
    return whole ? whole : columns > 0;
}

static void print_share(FILE *out, uint64_t count, double share)
{
    if (count && share < 0.00005)
        fprintf(out, " %6s", "<0.01");
    else
        fprintf(out, " %6.2f", share * 100);
}

/* Bars show shares, on one scale, so that runs of different lengths look alike. */
static void print_histograms(FILE *out, const struct pair *pair, iolat_ranges ranges)
{
    struct shared_rows shared;
    share_rows(pair, ranges, &shared);
    double totals[2];
    double tallest = 1e-9;
    int label_columns = 13;
    int count_columns = 7;
    for (size_t side = 0; side < 2; side++) {
        totals[side] = fmax(1, (double)iolat_hist_count(pair->hist[side]));
        count_columns = (int)max64(count_columns, snprintf(NULL, 0, "%.0f", totals[side]));
        for (size_t i = 0; i < shared.count; i++) {
            tallest = fmax(tallest, (double)shared.counts[side][i] / totals[side]);
            label_columns = (int)max64(
                label_columns, (int64_t)iolat_format_range(NULL, 0, shared.rows[i], ranges));
        }
    }
    int bar_columns = (int)max64(1, (TERMINAL_COLUMNS - 2 - label_columns) / 2 - count_columns - 9);
    const char *micro = terminal_flags(out) & IOLAT_TEXT_UTF8 ? "µs" : "us";
    fprintf(out, "  latency (%s)%*s %*s %6s %*s %*s %6s\n",
            ranges == IOLAT_RANGES_NS ? "ns" : micro, label_columns - 12, "", count_columns,
            "A count", "%", bar_columns, "", count_columns, "B count", "%");
    for (size_t i = 0; i < shared.count; i++) {
        char label[IOLAT_LABEL_SIZE];
        iolat_format_range(label, sizeof label, shared.rows[i], ranges);
        fprintf(out, "  %-*s", label_columns, label);
        int owed = 0;
        for (size_t side = 0; side < 2; side++) {
            uint64_t count = shared.counts[side][i];
            fprintf(out, "%*s %*" PRIu64, owed, "", count_columns, count);
            print_share(out, count, (double)count / totals[side]);
            fputs(count || !side ? " " : "", out);
            owed =
                bar_columns - print_bar(out, (double)count / totals[side] / tallest * bar_columns);
        }
        fputc('\n', out);
    }
}

static void print_value(FILE *out, const struct metric *metric, size_t side)
{
    double value = metric->value[side];
    char *text;
    if (isnan(value))
        text = format("-");
    else if (metric->kind == METRIC_RATE)
        text = format("%s/s", number_words(value).text);
    else if (kinds[metric->kind].in_ns)
        text = format("%s", time_words_for(out, (int64_t)fmin(value, 0x1p62)).text);
    else
        text = format("%.3g%%", value);
    fprintf(out, " %*s%s", (int)max64(0, 10 - text_columns(text)), "", text);
    free(text);
}

static void print_metric(FILE *out, const struct metric *metric)
{
    fprintf(out, "  %-9s", metric->name);
    print_value(out, metric, 0);
    print_value(out, metric, 1);
    if (!isfinite(metric->change_percent))
        fprintf(out, " %9s", "-");
    else if (metric->change_percent >= 900)
        fprintf(out, " %8sx", number_words(1 + metric->change_percent / 100).text);
    else
        fprintf(out, " %+8.1f%%", metric->change_percent);
    if (metric->outcome != OUTCOME_SHOWN) {
        bool red = metric->outcome == OUTCOME_REGRESSION && terminal_flags(out) & IOLAT_TEXT_COLOR;
        if (isnan(metric->threshold_percent))
            fprintf(out, " %9s", "");
        else
            fprintf(out, " %+8g%%", metric->threshold_percent);
        fprintf(out, "  %s%s%s", red ? "\033[1;31m" : "", outcomes[metric->outcome].remark,
                red ? "\033[0m" : "");
    }
    fputc('\n', out);
}

static void print_pair(FILE *out, const struct pair *pair, iolat_ranges ranges)
{
    fputc('\n', out);
    struct line line = line_begin(out, 0);
    line_add_labels(&line, pair->labels);
    line_end(&line);
    print_histograms(out, pair, ranges);
    fprintf(out, "\n  %-9s %10s %10s %9s %9s\n", "", "A", "B", "change", "threshold");
    for (size_t i = 0; i < pair->metric_count; i++)
        print_metric(out, &pair->metrics[i]);
}

static char *metric_sentence(const struct pair *pair, const struct metric *metric)
{
    const char *io_type = get_text(pair->labels, "io_type");
    const char *subject = io_type[0] ? io_type : "a series";
    if (metric->outcome == OUTCOME_TOO_FEW)
        return format("There are too few samples to judge %s of %s. Run longer, or choose what to "
                      "gate with --threshold and --filter.",
                      metric->kind == METRIC_LATENCY ? metric->name : "a stall", subject);
    bool failed = metric->outcome == OUTCOME_REGRESSION;
    bool named = metric->kind == METRIC_LATENCY;
    return format("%s, %s%s%s %s", failed ? "Regression: in B" : "In B", named ? metric->name : "",
                  named ? " of " : "", subject,
                  failed ? kinds[metric->kind].failed : kinds[metric->kind].doubted);
}

/* Tells of the weightiest cause, or of the first among equals. */
static char *verdict_message(const struct comparison *comparison)
{
    if (comparison->breakdown)
        return format("Regression: a run of B %s.", comparison->breakdown);
    if (comparison->verdict == COMPARISON_UNDECIDED && comparison->doubt)
        return format("%s", comparison->doubt);
    for (size_t i = 0; comparison->verdict != COMPARISON_PASS && i < comparison->pair_count; i++)
        for (size_t j = 0; j < comparison->pairs[i].metric_count; j++)
            if (comparison->pairs[i].metrics[j].outcome == comparison->outcome)
                return metric_sentence(&comparison->pairs[i], &comparison->pairs[i].metrics[j]);
    return format("No regression.");
}

/* As a result's "verdict" section. */
static json_t *verdict_json(const struct comparison *comparison)
{
    static const char *const names[] = {[COMPARISON_PASS] = "pass",
                                        [COMPARISON_UNDECIDED] = "undecided",
                                        [COMPARISON_FAIL] = "fail"};
    json_t *verdict = must(json_pack("{ss}", "outcome", names[comparison->verdict]));
    json_take_text(verdict, "message", verdict_message(comparison));
    return verdict;
}

void print_comparison(FILE *out, const struct comparison *comparison, iolat_ranges ranges)
{
    for (size_t i = 0; i < 2; i++) {
        const struct side *side = comparison->sides[i];
        struct line line = line_begin(out, 0);
        line_add(&line, "%s: %s", i ? "B" : "A", side->name);
        if (side->runs > 1)
            line_add(&line, "%zu runs", side->runs);
        if (side->sum->started_unix_ns)
            line_add(&line, "%.19sZ", date_words(side->sum->started_unix_ns).text);
        line_end(&line);
    }
    for (size_t i = 0; i < comparison->pair_count; i++)
        print_pair(out, &comparison->pairs[i], ranges);
    /* A result with no series prints as its warnings and its verdict. */
    result_set(comparison->notes, "verdict", verdict_json(comparison));
    print_result(out, comparison->notes, ranges);
}

static json_t *number_json(double value, bool whole)
{
    if (!isfinite(value))
        return json_null();
    return whole && value < 0x1p63 ? json_integer((json_int_t)value) : json_real(value);
}

static json_t *metrics_json(const struct pair *pair)
{
    json_t *metrics = must(json_object());
    for (size_t i = 0; i < pair->metric_count; i++) {
        const struct metric *metric = &pair->metrics[i];
        bool in_ns = kinds[metric->kind].in_ns;
        json_object_set_new(
            metrics, metric->name,
            json_pack("{so so ss so so ss}", "a", number_json(metric->value[0], in_ns), "b",
                      number_json(metric->value[1], in_ns), "unit", kinds[metric->kind].unit,
                      "change_percent", number_json(metric->change_percent, false),
                      "threshold_percent", number_json(metric->threshold_percent, false), "outcome",
                      outcomes[metric->outcome].code));
    }
    return metrics;
}

static json_t *rows_json(const struct pair *pair, iolat_ranges ranges)
{
    struct shared_rows shared;
    share_rows(pair, ranges, &shared);
    json_t *rows = must(json_array());
    for (size_t i = 0; i < shared.count; i++)
        json_array_append_new(rows, json_pack("[IoII]", (json_int_t)shared.rows[i].low_ns,
                                              json_edge(shared.rows[i].high_ns),
                                              (json_int_t)shared.counts[0][i],
                                              (json_int_t)shared.counts[1][i]));
    return rows;
}

static json_t *side_json(const struct side *side)
{
    return json_pack("{so sI}", "input", json_text(side->name), "runs", (json_int_t)side->runs);
}

void write_comparison_json(FILE *out, const struct comparison *comparison, iolat_ranges ranges)
{
    json_t *series = must(json_array());
    for (size_t i = 0; i < comparison->pair_count; i++) {
        const struct pair *pair = &comparison->pairs[i];
        json_array_append_new(series,
                              json_pack("{sO so so}", "labels", pair->labels, "metrics",
                                        metrics_json(pair), "rows", rows_json(pair, ranges)));
    }
    json_t *document = must(json_pack(
        "{ss si so so so sO so}", "format", "iolat-comparison", "version", 1, "a",
        side_json(comparison->sides[0]), "b", side_json(comparison->sides[1]), "verdict",
        verdict_json(comparison), "warnings", comparison->notes->warnings, "series", series));
    write_json_value(out, document);
    fputc('\n', out);
    json_decref(document);
}
