/*
 * Jansson writes every string. Buckets are printed as they come, because as a tree of nodes they
 * would take some 250 bytes each, and more memory than the rest of the command.
 */
#include "format/json.h"
#include "format/write.h"

#include <inttypes.h>

/* It releases the value. */
static void write_member(FILE *out, const char *separator, const char *name, json_t *value)
{
    fputs(separator, out);
    write_json(out, json_text(name));
    fputs(": ", out);
    write_json(out, value);
}

static void write_summary(FILE *out, const iolat_summary *summary, uint64_t errors,
                          int64_t elapsed_ns)
{
    fprintf(out,
            "\"count\": %" PRIu64 ", \"errors\": %" PRIu64 ", \"elapsed_ns\": %" PRId64
            ", \"sum_ns\": %" PRId64,
            summary->count, errors, elapsed_ns, summary->sum_ns);
    if (summary->count)
        fprintf(out, ", \"min_ns\": %" PRId64 ", \"max_ns\": %" PRId64, summary->min_ns,
                summary->max_ns);
    if (summary->sum_ns == INT64_MAX)
        fputs(", \"sum_saturated\": true", out);
    if (summary->extremes_are_bounds)
        fputs(", \"extremes_are_bounds\": true", out);
    if (summary->backward_steps)
        fprintf(out, ", \"backward_steps\": %" PRIu64, summary->backward_steps);
}

static void write_buckets(FILE *out, const struct hist *hist)
{
    const char *comma = "";
    fputs("\"buckets\": [", out);
    for (struct hist_walk walk = {0}; hist_next(hist, &walk); comma = ",") {
        iolat_range bucket = walk.bucket;
        if (bucket.high_ns == IOLAT_OPEN_END)
            fprintf(out, "%s[%" PRId64 ",null,%" PRIu64 "]", comma, bucket.low_ns, bucket.count);
        else
            fprintf(out, "%s[%" PRId64 ",%" PRId64 ",%" PRIu64 "]", comma, bucket.low_ns,
                    bucket.high_ns, bucket.count);
    }
    fputs("]", out);
}

static void write_percentiles(FILE *out, const struct series *series)
{
    static const double percents[] = {50, 90, 99, 99.9};
    const char *comma = "";
    iolat_hist *hist = hist_unpack(series->hist);
    fputs("\"percentiles_ns\": {", out);
    for (size_t i = 0; i < LENGTH(percents); i++) {
        struct bounds bounds = percentile_bounds(hist, series->digest, percents[i]);
        if (series_summary(series).count && bounds_are_tight(bounds)) {
            fprintf(out, "%s\"%g\": %" PRId64, comma, percents[i], bounds.high_ns);
            comma = ", ";
        }
    }
    fputs("}", out);
    iolat_hist_free(hist);
}

static json_t *bounds_json(const struct digest *digest)
{
    json_t *list = must(json_array());
    for (const struct bounds *one = digest->percentiles; one < digest->percentiles + digest->count;
         one++)
        json_array_append_new(list, json_pack("[fII]", one->percent, (json_int_t)one->low_ns,
                                              (json_int_t)one->high_ns));
    return list;
}

static void write_intervals(FILE *out, const struct series *series)
{
    fputs(",\n   \"intervals\": [", out);
    for (size_t i = 0; i < series->intervals.count; i++) {
        const struct interval *interval = &series->intervals.items[i];
        fprintf(out, "%s\n    {\"start_ns\": %" PRId64 ", ", i ? "," : "", interval->start_ns);
        write_summary(out, &interval->hist->summary, interval->errors, interval->elapsed_ns);
        fputs(", ", out);
        write_buckets(out, interval->hist);
        fputs("}", out);
    }
    fputs("]", out);
}

static void write_series(FILE *out, const struct series *series)
{
    iolat_layout layout = hist_layout(series->hist);
    write_member(out, "\n  {", "labels", shape_json(&labels_shape, &series->labels));
    if (series->description.count)
        write_member(out, ",\n   ", "description", shape_json(&texts_shape, &series->description));
    fputs(",\n   ", out);
    iolat_summary summary = series_summary(series);
    write_summary(out, &summary, series->errors, series->elapsed_ns);
    fprintf(out, ", \"bytes\": %" PRIu64, series->bytes);
    if (series->waits)
        write_member(out, ",\n   ", "waits_ns", shape_json(&waits_shape, series->waits));
    if (series->errors_by_errno.count)
        write_member(out, ",\n   ", "errors_by_errno", errnos_json(series));
    fputs(",\n   ", out);
    write_percentiles(out, series);
    if (series->digest) {
        write_member(out, ",\n   ", "percentile_bounds", bounds_json(series->digest));
        fputs("}", out);
        return;
    }
    fprintf(out,
            ",\n   \"layout\": {\"sub_bits\": %" PRId64 ", \"floor_ns\": %" PRId64
            ", \"ceiling_ns\": %" PRId64 "},\n   ",
            layout.sub_bits, layout.floor_ns, layout.ceiling_ns);
    write_buckets(out, series->hist);
    if (series->intervals.count)
        write_intervals(out, series);
    fputs("}", out);
}

void write_result_json(FILE *out, const struct result *result, iolat_ranges ranges)
{
    (void)ranges;
    const char *name;
    json_t *section;
    fprintf(out, "{\"format\": \"iolat-result\", \"version\": %d, \"status\": \"%s\"",
            RESULT_VERSION, result_status_names[result->status]);
    if (result->started_unix_ns)
        fprintf(out, ",\n \"started_unix_ns\": %" PRId64, result->started_unix_ns);
    json_t *sections = shape_json(&sections_shape, result);
    json_object_del(sections, "warnings");
    json_object_foreach(sections, name, section)
        write_member(out, ",\n ", name, json_incref(section));
    json_decref(sections);
    write_member(out, ",\n ", "warnings", shape_json(&warnings_shape, &result->warnings));
    fputs(",\n \"series\": [", out);
    EACH(series, result->series) {
        fputs(series == result->series.items ? "" : ",", out);
        write_series(out, *series);
    }
    fputs("]}\n", out);
}
