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

/* Up to the value of a sample, which may have one more label. */
static void begin_sample(FILE *out, const char *name, const char *labels, const char *more,
                         const char *value)
{
    fprintf(out, "%s{%s%s", name, labels, more && labels[0] ? "," : "");
    if (more)
        write_label(out, more, value);
    fputs("} ", out);
}

static void end_with_seconds(FILE *out, int64_t ns)
{
    write_seconds(out, ns);
    fputc('\n', out);
}

static void write_time(FILE *out, const char *name, const char *help, const char *identity,
                       int64_t ns)
{
    write_family(out, name, "gauge", help);
    begin_sample(out, name, identity, NULL, NULL);
    end_with_seconds(out, max64(ns, 0));
}

static void write_life(FILE *out, struct health health, const char *identity)
{
    if (!health.alive.known)
        return;
    write_family(out, "iolat_alive", "gauge", "Whether the source is counting.");
    fprintf(out, "iolat_alive{%s} %d\n", identity, health.alive.value);
    if (!health.period_ns)
        return;
    write_time(out, "iolat_updated_timestamp_seconds", "When these metrics were written.", identity,
               health.updated_unix_ns);
    write_time(out, "iolat_update_interval_seconds", "How often they are to be written.", identity,
               health.period_ns);
    write_time(out, "iolat_last_counted_timestamp_seconds", "When an operation was last counted.",
               identity, health.counted_unix_ns);
}

static void write_coverage(FILE *out, const struct result *result, const char *identity)
{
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
        if (share->known) {
            begin_sample(out, "iolat_coverage_ratio", identity, "io_type", field->name);
            fprintf(out, "%.6g\n", share->value);
        }
    }
}

static void write_warnings(FILE *out, struct warnings warnings, const char *identity)
{
    struct labels written = {0};
    EACH(warning, warnings) {
        if (!warning->code || labels_get(written, warning->code))
            continue;
        if (!written.size)
            write_family(out, "iolat_warning", "gauge", "A warning that the result has.");
        labels_add(&written, warning->code, "");
        begin_sample(out, "iolat_warning", identity, "warning", warning->code);
        fputs("1\n", out);
    }
    labels_clear(&written);
}

/* The metrics of the source as a whole. */
static void write_health(FILE *out, const struct result *result, const char *identity)
{
    if (result_lost(result).known) {
        write_family(out, "iolat_lost_total", "counter", "Operations that are in no series.");
        fprintf(out, "iolat_lost_total{%s} %" PRId64 "\n", identity, result_lost(result).value);
    }
    write_life(out, result->health, identity);
    write_coverage(out, result, identity);
    write_warnings(out, result->warnings, identity);
}

static uint64_t errors_of(const struct series *series)
{
    return series->errors;
}

static uint64_t bytes_of(const struct series *series)
{
    return series->bytes;
}

/* Programs meet these on sound storage, as when they try out what a file system can do. */
static uint64_t storage_errors_of(const struct series *series)
{
    static const char *const harmless[] = {
        "EAGAIN", "EBADF",   "ECANCELED",  "ECONNRESET", "EFAULT", "EINTR",  "EINVAL", "EISDIR",
        "ENOSYS", "ENOTSUP", "EOPNOTSUPP", "EPERM",      "EPIPE",  "ESPIPE", "EXDEV"};
    uint64_t count = series->errors_by_errno.count ? 0 : series->errors;
    EACH(error, series->errors_by_errno)
        count += error->count;
    for (size_t i = 0; i < LENGTH(harmless); i++)
        count -= series_errors_of(series, harmless[i]);
    return count < series->errors ? count : series->errors;
}

/* The bucket that holds the mark is left out, unless the maximum proves a stall in it. */
static uint64_t stalls_of(const struct series *series)
{
    iolat_summary summary = series->hist->summary;
    uint64_t count = 0;
    for (struct hist_walk walk = {0}; hist_next(series->hist, &walk);)
        count += walk.bucket.low_ns >= SECOND ? walk.bucket.count : 0;
    return count ? count : summary.count && summary.max_ns >= SECOND;
}

static void write_counters(FILE *out, struct series_list all, char *const *labels)
{
    static const struct {
        const char *name;
        const char *help;
        uint64_t (*of)(const struct series *series);
    } counters[] = {
        {"iolat_errors_total", "Operations that failed.", errors_of},
        {"iolat_storage_errors_total", "Failures that sound storage does not give.",
         storage_errors_of},
        {"iolat_stalls_total", "Operations that took a second or more.", stalls_of},
        {"iolat_bytes_total", "Bytes read or written.", bytes_of},
    };
    for (size_t kind = 0; kind < LENGTH(counters); kind++) {
        write_family(out, counters[kind].name, "counter", counters[kind].help);
        for (size_t i = 0; i < all.count; i++)
            fprintf(out, "%s{%s} %" PRIu64 "\n", counters[kind].name, labels[i],
                    counters[kind].of(all.items[i]));
    }
}

/* Every cause is there from the start, or a rate would miss the first wait for it. */
static void write_waits(FILE *out, struct series_list all, char *const *labels)
{
    bool has_begun = false;
    for (size_t i = 0; i < all.count; i++) {
        for (const struct field *cause = waits_shape.fields; all.items[i]->waits && cause->name;
             cause++) {
            if (!has_begun)
                write_family(out, "iolat_wait_seconds_total", "counter",
                             "Time in calls, by cause.");
            has_begun = true;
            const struct whole *ns = field_in(all.items[i]->waits, cause);
            begin_sample(out, "iolat_wait_seconds_total", labels[i], "cause", cause->name);
            end_with_seconds(out, max64(ns->value, 0));
        }
    }
}

static void write_ages(FILE *out, const struct result *result, struct identifiers *identifiers)
{
    int64_t *ages_ns = oldest_in_flight(result);
    for (size_t i = 0; i < result->series.count; i++) {
        char *labels = label_list(identifiers, result->series.items[i]->labels);
        begin_sample(out, "iolat_oldest_in_flight_seconds", labels, NULL, NULL);
        end_with_seconds(out, ages_ns[i]);
        free(labels);
    }
    free(ages_ns);
}

/* A histogram learns of an operation when it ends, and a stuck one may even lack a series. */
static void write_in_flight(FILE *out, const struct result *result, struct identifiers *identifiers)
{
    struct result *strays = result_new();
    EACH(operation, result->unfinished) {
        if (has_series_for(result, operation))
            continue;
        struct labels labels = LABELS("io_type", labels_get(operation->labels, "io_type"), "layer",
                                      labels_get(operation->labels, "layer"));
        EACH_LABEL(label, result->identity)
            labels_offer(&labels, label.name, label.value);
        APPEND(strays->unfinished,
               (struct operation){.labels = labels, .latency_ns = operation->latency_ns});
        if (!result_find(strays, labels))
            result_add_series(strays, labels_copy(labels), hist_empty(IOLAT_LAYOUT_PG));
    }
    write_family(out, "iolat_oldest_in_flight_seconds", "gauge",
                 "Age of the oldest unfinished operation.");
    write_ages(out, result, identifiers);
    write_ages(out, strays, identifiers);
    result_free(strays);
}

void write_prometheus(FILE *out, const struct result *result, iolat_ranges ranges)
{
    static const char *const reserved[] = {"le", "quantile", "cause", "warning", NULL};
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
    write_counters(out, result->series, labels);
    write_waits(out, result->series, labels);
    write_in_flight(out, result, &identifiers);
    for (size_t i = 0; i < result->series.count; i++)
        free(labels[i]);
    free(labels);
    identifiers_clear(&identifiers);
}
