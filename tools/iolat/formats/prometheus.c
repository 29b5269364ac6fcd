/*
 * Bucket bounds must be the same for every source, or sums over a fleet are wrong. Powers of two
 * in nanoseconds are edges in every layout. Our ranges exclude their upper edge and Prometheus's
 * include it, so each bound is 1 ns under its edge, which is exact for whole nanoseconds.
 */
#include "formats/prometheus.h"

#include "formats/labels.h"
#include "result/select.h"

#include <inttypes.h>
#include <stdlib.h>

static iolat_layout bounds_for(iolat_ranges ranges)
{
    if (ranges == IOLAT_RANGES_PG)
        return IOLAT_LAYOUT_PG;
    return iolat_layout_make(ranges == IOLAT_RANGES_FINE ? 2 : 0, 256, INT64_C(1) << 36);
}

static void write_seconds(FILE *out, int64_t ns)
{
    fprintf(out, "%" PRId64 ".%09" PRId64, ns / SECOND, ns % SECOND);
}

static void write_label(FILE *out, const char *name, const char *value)
{
    char *text = without_controls(value);
    fprintf(out, "%s=\"", name);
    for (const char *letter = text; *letter; letter++) {
        if (*letter == '\n' || *letter == '"' || *letter == '\\')
            fputc('\\', out);
        fputc(*letter == '\n' ? 'n' : *letter, out);
    }
    fputc('"', out);
    free(text);
}

/* What goes between the braces, to free. */
static char *label_list(const json_t *identifiers, const struct series *series)
{
    char *text;
    size_t size;
    FILE *out = must(open_memstream(&text, &size));
    const char *comma = "";
    const char *name;
    json_t *value;
    json_object_foreach(series->labels, name, value) {
        fputs(comma, out);
        comma = ",";
        write_label(out, get_text(identifiers, name), json_string_value(value));
    }
    fclose(out);
    return must(text);
}

/* How many latencies are under an edge; false if it cuts a bucket whose contents lie either side.
 */
static bool count_under(const iolat_hist *hist, const iolat_summary *summary, int64_t edge_ns,
                        size_t *cursor, uint64_t *count)
{
    iolat_range bucket;
    for (size_t next = *cursor; iolat_hist_next(hist, &next, &bucket); *cursor = next) {
        if (min64(bucket.high_ns - 1, summary->max_ns) >= edge_ns)
            return max64(bucket.low_ns, summary->min_ns) >= edge_ns;
        *count += bucket.count;
    }
    return true;
}

static void write_histogram(FILE *out, const char *labels, const iolat_hist *hist,
                            iolat_layout bounds)
{
    iolat_summary summary = iolat_hist_summary(hist);
    const char *comma = labels[0] ? "," : "";
    size_t cursor = 0;
    uint64_t count = 0;
    for (size_t i = 0; i + 1 < iolat_layout_buckets(bounds); i++) {
        int64_t edge_ns = iolat_layout_high_ns(bounds, i);
        if (!count_under(hist, &summary, edge_ns, &cursor, &count))
            continue;
        fprintf(out, "iolat_latency_seconds_bucket{%s%sle=\"", labels, comma);
        write_seconds(out, edge_ns - 1);
        fprintf(out, "\"} %" PRIu64 "\n", count);
    }
    fprintf(out, "iolat_latency_seconds_bucket{%s%sle=\"+Inf\"} %" PRIu64 "\n", labels, comma,
            summary.count);
    fprintf(out, "iolat_latency_seconds_sum{%s} ", labels);
    write_seconds(out, summary.sum_ns);
    fprintf(out, "\niolat_latency_seconds_count{%s} %" PRIu64 "\n", labels, summary.count);
}

static void write_family(FILE *out, const char *name, const char *type, const char *help)
{
    fprintf(out, "# HELP %s %s\n# TYPE %s %s\n", name, help, name, type);
}

static void write_errors(FILE *out, const struct result *result, const struct series *series)
{
    (void)result;
    fprintf(out, "%" PRIu64, series->errors);
}

static void write_bytes(FILE *out, const struct result *result, const struct series *series)
{
    (void)result;
    fprintf(out, "%" PRIu64, series->bytes);
}

/* A histogram learns of an operation when it ends, and a stuck one does not. */
static void write_oldest_age(FILE *out, const struct result *result, const struct series *series)
{
    int64_t oldest_ns = 0;
    size_t index;
    json_t *operation;
    json_array_foreach(json_object_get(result->sections, "unfinished"), index, operation)
        if (operation_is_of(operation, series))
            oldest_ns = max64(oldest_ns, get_integer(operation, "latency_ns"));
    write_seconds(out, oldest_ns);
}

static const struct {
    const char *name;
    const char *type;
    const char *help;
    void (*write_value)(FILE *out, const struct result *result, const struct series *series);
} single_values[] = {
    {"iolat_errors_total", "counter", "Operations that failed.", write_errors},
    {"iolat_bytes_total", "counter", "Bytes read or written.", write_bytes},
    {"iolat_oldest_in_flight_seconds", "gauge", "Age of the oldest unfinished operation.",
     write_oldest_age},
};

void write_prometheus(FILE *out, const struct result *result, iolat_ranges ranges)
{
    static const char *const reserved[] = {"le", "quantile", NULL};
    json_t *label_sets = labels_of_all(result, json_incref);
    json_t *identifiers = label_identifiers(label_sets, reserved);
    json_decref(label_sets);
    char **labels = must(calloc(result->series_count + 1, sizeof *labels));
    write_family(out, "iolat_latency_seconds", "histogram", "Latency of storage operations.");
    for (size_t i = 0; i < result->series_count; i++) {
        labels[i] = label_list(identifiers, result->series[i]);
        write_histogram(out, labels[i], result->series[i]->hist, bounds_for(ranges));
    }
    for (size_t metric = 0; metric < LENGTH(single_values); metric++) {
        const char *name = single_values[metric].name;
        write_family(out, name, single_values[metric].type, single_values[metric].help);
        for (size_t i = 0; i < result->series_count; i++) {
            fprintf(out, "%s{%s} ", name, labels[i]);
            single_values[metric].write_value(out, result, result->series[i]);
            fputc('\n', out);
        }
    }
    for (size_t i = 0; i < result->series_count; i++)
        free(labels[i]);
    free(labels);
    json_decref(identifiers);
}
