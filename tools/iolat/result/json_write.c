/*
 * Jansson writes every string. Buckets are printed as they come, because as a tree of nodes they
 * would take some 250 bytes each, and more memory than the rest of the command.
 */
#include "result/json_write.h"

#include <inttypes.h>

void write_json_value(FILE *out, const json_t *value)
{
    json_dumpf(value, out, JSON_ENCODE_ANY | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15));
}

json_t *json_edge(int64_t high_ns)
{
    return high_ns == IOLAT_OPEN_END ? json_null() : json_integer(high_ns);
}

static void write_member(FILE *out, const char *separator, const char *name, const json_t *value)
{
    json_t *key = json_text(name);
    fputs(separator, out);
    write_json_value(out, key);
    fputs(": ", out);
    write_json_value(out, value);
    json_decref(key);
}

/* In a live snapshot the sum can be one operation ahead of the buckets, or behind them. */
static int64_t possible_sum_ns(const iolat_summary *summary)
{
    __int128 least_ns = (__int128)summary->count * summary->min_ns;
    __int128 most_ns = (__int128)summary->count * summary->max_ns;
    if (summary->sum_ns < least_ns)
        return least_ns > INT64_MAX ? INT64_MAX : (int64_t)least_ns;
    return summary->sum_ns > most_ns ? (int64_t)most_ns : summary->sum_ns;
}

static void write_summary(FILE *out, const iolat_summary *summary, uint64_t errors,
                          int64_t elapsed_ns)
{
    fprintf(out,
            "\"count\": %" PRIu64 ", \"errors\": %" PRIu64 ", \"elapsed_ns\": %" PRId64
            ", \"sum_ns\": %" PRId64,
            summary->count, errors, elapsed_ns, possible_sum_ns(summary));
    if (summary->count)
        fprintf(out, ", \"min_ns\": %" PRId64 ", \"max_ns\": %" PRId64, summary->min_ns,
                summary->max_ns);
    if (possible_sum_ns(summary) == INT64_MAX)
        fputs(", \"sum_saturated\": true", out);
    if (summary->extremes_are_bounds)
        fputs(", \"extremes_are_bounds\": true", out);
    if (summary->backward_steps)
        fprintf(out, ", \"backward_steps\": %" PRIu64, summary->backward_steps);
}

static void write_buckets(FILE *out, const iolat_hist *hist)
{
    const char *comma = "";
    iolat_range bucket;
    fputs("\"buckets\": [", out);
    for (size_t cursor = 0; iolat_hist_next(hist, &cursor, &bucket); comma = ",") {
        if (bucket.high_ns == IOLAT_OPEN_END)
            fprintf(out, "%s[%" PRId64 ",null,%" PRIu64 "]", comma, bucket.low_ns, bucket.count);
        else
            fprintf(out, "%s[%" PRId64 ",%" PRId64 ",%" PRIu64 "]", comma, bucket.low_ns,
                    bucket.high_ns, bucket.count);
    }
    fputs("]", out);
}

static void write_percentiles(FILE *out, const iolat_hist *hist)
{
    static const double percents[] = {50, 90, 99, 99.9};
    const char *comma = "";
    int64_t ns;
    fputs("\"percentiles_ns\": {", out);
    for (size_t i = 0; i < LENGTH(percents); i++, comma = ", ")
        if (iolat_hist_percentile(hist, percents[i], &ns) == 0)
            fprintf(out, "%s\"%g\": %" PRId64, comma, percents[i], ns);
    fputs("}", out);
}

static void write_intervals(FILE *out, const struct series *series)
{
    fputs(",\n   \"intervals\": [", out);
    for (size_t i = 0; i < series->interval_count; i++) {
        const struct interval *interval = &series->intervals[i];
        iolat_summary summary = iolat_hist_summary(interval->hist);
        fprintf(out, "%s\n    {\"start_ns\": %" PRId64 ", ", i ? "," : "", interval->start_ns);
        write_summary(out, &summary, interval->errors, interval->elapsed_ns);
        fputs(", ", out);
        write_buckets(out, interval->hist);
        fputs("}", out);
    }
    fputs("]", out);
}

static void write_series(FILE *out, const struct series *series)
{
    iolat_summary summary = iolat_hist_summary(series->hist);
    iolat_layout layout = iolat_hist_layout(series->hist);
    write_member(out, "\n  {", "labels", series->labels);
    if (json_array_size(series->description))
        write_member(out, ",\n   ", "description", series->description);
    fputs(",\n   ", out);
    write_summary(out, &summary, series->errors, series->elapsed_ns);
    fprintf(out, ", \"bytes\": %" PRIu64, series->bytes);
    if (json_object_size(series->errors_by_errno))
        write_member(out, ",\n   ", "errors_by_errno", series->errors_by_errno);
    fputs(",\n   ", out);
    write_percentiles(out, series->hist);
    fprintf(out,
            ",\n   \"layout\": {\"sub_bits\": %" PRId64 ", \"floor_ns\": %" PRId64
            ", \"ceiling_ns\": %" PRId64 "},\n   ",
            layout.sub_bits, layout.floor_ns, layout.ceiling_ns);
    write_buckets(out, series->hist);
    if (series->interval_count)
        write_intervals(out, series);
    fputs("}", out);
}

void result_write_json(FILE *out, const struct result *result)
{
    const char *name;
    json_t *section;
    fprintf(out, "{\"format\": \"iolat-result\", \"version\": %d, \"status\": \"%s\"",
            RESULT_VERSION, result_status_names[result->status]);
    if (result->started_unix_ns)
        fprintf(out, ",\n \"started_unix_ns\": %" PRId64, result->started_unix_ns);
    json_object_foreach(result->sections, name, section)
        write_member(out, ",\n ", name, section);
    write_member(out, ",\n ", "warnings", result->warnings);
    fputs(",\n \"series\": [", out);
    for (size_t i = 0; i < result->series_count; i++) {
        fputs(i ? "," : "", out);
        write_series(out, result->series[i]);
    }
    fputs("]}\n", out);
}
