/*
 * Bucket bounds must be the same for every source, or sums over a fleet are wrong. Powers of two
 * in nanoseconds are edges in every layout. Our ranges exclude their upper edge and Prometheus's
 * include it, so each bound is 1 ns under its edge, which is exact for whole nanoseconds.
 */
#include "analyse/rows.h"
#include "format/escape.h"
#include "format/write.h"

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
static char *label_list(struct identifiers *identifiers, struct labels labels)
{
    char *text;
    size_t size;
    FILE *out = must(open_memstream(&text, &size));
    EACH_LABEL(label, labels) {
        size_t place = identifier_place(identifiers, label.name);
        fputs(label.name == labels.text ? "" : ",", out);
        write_label(out, identifiers->list.items[place].identifier.text, label.value);
    }
    fclose(out);
    return must(text);
}

/* Counts on up to an edge. False if that cuts a bucket whose contents lie either side. */
static bool count_under(const struct hist *hist, int64_t edge_ns, struct hist_walk *walk,
                        uint64_t *count)
{
    for (struct hist_walk next = *walk; hist_next(hist, &next); *walk = next) {
        if (min64(next.bucket.high_ns - 1, hist->summary.max_ns) >= edge_ns)
            return max64(next.bucket.low_ns, hist->summary.min_ns) >= edge_ns;
        *count += next.bucket.count;
    }
    return true;
}

static void write_histogram(FILE *out, const char *labels, const struct hist *hist,
                            iolat_layout bounds)
{
    iolat_summary summary = hist->summary;
    const char *comma = labels[0] ? "," : "";
    struct hist_walk walk = {0};
    uint64_t count = 0;
    for (size_t i = 0; i + 1 < iolat_layout_buckets(bounds); i++) {
        int64_t edge_ns = iolat_layout_high_ns(bounds, i);
        if (!count_under(hist, edge_ns, &walk, &count))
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

/* The metrics of the source as a whole. */
static void write_health(FILE *out, const struct result *result, const char *identity)
{
    const struct registry_facts *registry = &result->registry;
    if (result_lost(result).known) {
        write_family(out, "iolat_lost_total", "counter", "Operations that are in no series.");
        fprintf(out, "iolat_lost_total{%s} %" PRId64 "\n", identity, result_lost(result).value);
    }
    if (registry->live.known) {
        write_family(out, "iolat_alive", "gauge", "Whether anything records into the registry.");
        fprintf(out, "iolat_alive{%s} %d\n", identity,
                registry->live.value && (!registry->timing.known || registry->timing.value));
    }
    bool is_partial = result_has_warning(result, PARTIAL_COVERAGE);
    if (!is_partial && !shape_is_known(&coverage_shape, &result->coverage))
        return;
    write_family(out, "iolat_partial_coverage", "gauge",
                 "Whether the recording missed over a tenth of the I/O.");
    fprintf(out, "iolat_partial_coverage{%s} %d\n", identity, is_partial);
    write_family(out, "iolat_coverage_ratio", "gauge",
                 "Share of the program's file I/O that was seen.");
    for (const struct field *field = coverage_shape.fields; field->name; field++) {
        const struct real *share = field_in(&result->coverage, field);
        if (share->known)
            fprintf(out, "iolat_coverage_ratio{%s%sio_type=\"%s\"} %.6g\n", identity,
                    identity[0] ? "," : "", field->name, share->value);
    }
}

void write_prometheus(FILE *out, const struct result *result, iolat_ranges ranges)
{
    static const char *const reserved[] = {"le", "quantile", NULL};
    struct identifiers identifiers = identifiers_make(reserved);
    char **labels = must(calloc(result->series.count + 1, sizeof *labels));
    write_family(out, "iolat_latency_seconds", "histogram", "Latency of storage operations.");
    for (size_t i = 0; i < result->series.count; i++) {
        labels[i] = label_list(&identifiers, result->series.items[i]->labels);
        write_histogram(out, labels[i], result->series.items[i]->hist, bounds_for(ranges));
    }
    char *identity = label_list(&identifiers, result->identity);
    write_health(out, result, identity);
    free(identity);
    write_family(out, "iolat_errors_total", "counter", "Operations that failed.");
    for (size_t i = 0; i < result->series.count; i++)
        fprintf(out, "iolat_errors_total{%s} %" PRIu64 "\n", labels[i],
                result->series.items[i]->errors);
    write_family(out, "iolat_bytes_total", "counter", "Bytes read or written.");
    for (size_t i = 0; i < result->series.count; i++)
        fprintf(out, "iolat_bytes_total{%s} %" PRIu64 "\n", labels[i],
                result->series.items[i]->bytes);

    /* A histogram learns of an operation when it ends, and a stuck one does not. */
    int64_t *ages_ns = oldest_in_flight(result);
    write_family(out, "iolat_oldest_in_flight_seconds", "gauge",
                 "Age of the oldest unfinished operation.");
    for (size_t i = 0; i < result->series.count; i++) {
        fprintf(out, "iolat_oldest_in_flight_seconds{%s} ", labels[i]);
        write_seconds(out, ages_ns[i]);
        fputc('\n', out);
    }
    free(ages_ns);
    for (size_t i = 0; i < result->series.count; i++)
        free(labels[i]);
    free(labels);
    identifiers_clear(&identifiers);
}
