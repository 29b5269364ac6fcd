/* What the HTML page draws. Everything that rests on the bucket layout is worked out here. */
#include "analyse/steps.h"
#include "format/json.h"
#include "format/write.h"
#include "util/units.h"

#include <math.h>

enum {
    CELL_BUDGET = 400000, /* of all heat maps together; a cell takes about 3 bytes */
    FEWEST_COLUMNS = 30
};

/* [low_ns, high_ns, count] for each row. */
static json_t *rows_json(const iolat_hist *hist, iolat_ranges ranges)
{
    iolat_range rows[IOLAT_MAX_ROWS];
    size_t count = iolat_hist_rows(hist, ranges, rows);
    json_t *list = must(json_array());
    for (size_t i = 0; i < count; i++)
        json_array_append_new(list,
                              json_pack("[IoI]", (json_int_t)rows[i].low_ns,
                                        json_edge(rows[i].high_ns), (json_int_t)rows[i].count));
    return list;
}

/* [low_ns, high_ns, count up to here], thinned to what a curve 600 pixels wide can show. */
static json_t *curve_json(const iolat_hist *hist)
{
    double total = (double)iolat_hist_count(hist);
    double last_nines = -1;
    uint64_t running = 0;
    json_t *list = must(json_array());
    iolat_range bucket;
    for (size_t cursor = 0; iolat_hist_next(hist, &cursor, &bucket);) {
        running += bucket.count;
        double nines = log10(total / fmax(total - (double)running, 0.5));
        if (nines - last_nines < log10(total) / 300)
            continue;
        last_nines = nines;
        json_array_append_new(list, json_pack("[IoI]", (json_int_t)bucket.low_ns,
                                              json_edge(bucket.high_ns), (json_int_t)running));
    }
    return list;
}

/* [start_ns, elapsed_ns, errors, max_ns, first bucket, [counts]] for some intervals together. */
static json_t *column_json(const struct interval *intervals, size_t count)
{
    iolat_hist *sum = dense_new(INTERVAL_LAYOUT);
    int64_t length_ns = 0;
    uint64_t errors = 0;
    for (size_t i = 0; i < count; i++) {
        int64_t offset_ns = intervals[i].start_ns - intervals->start_ns;
        length_ns = max64(length_ns, min64(offset_ns, INT64_MAX - intervals[i].elapsed_ns) +
                                         intervals[i].elapsed_ns);
        errors += intervals[i].errors;
        iolat_hist *one = hist_unpack(intervals[i].hist);
        iolat_hist_merge(sum, one);
        iolat_hist_free(one);
    }
    iolat_summary summary = iolat_hist_summary(sum);
    size_t first = iolat_layout_index(INTERVAL_LAYOUT, summary.min_ns);
    json_t *counts = must(json_array());
    for (size_t i = first;
         summary.count && i <= iolat_layout_index(INTERVAL_LAYOUT, summary.max_ns); i++)
        json_array_append_new(counts, json_integer((json_int_t)iolat_hist_bucket(sum, i)));
    iolat_hist_free(sum);
    return json_pack("[IIIIio]", (json_int_t)intervals->start_ns, (json_int_t)length_ns,
                     (json_int_t)errors, (json_int_t)summary.max_ns, (int)first, counts);
}

static json_t *heat_json(const struct series *series, size_t most_columns)
{
    size_t step = (series->intervals.count + most_columns - 1) / most_columns;
    json_t *columns = must(json_array());
    for (size_t i = 0; i < series->intervals.count; i += step) {
        size_t left = series->intervals.count - i;
        json_array_append_new(columns,
                              column_json(series->intervals.items + i, left < step ? left : step));
    }
    return columns;
}

/* Of a digest, only those that it gives closely. */
static json_t *percentiles_json(const iolat_hist *hist, const struct digest *digest)
{
    static const double percents[] = {50, 90, 99, 99.9};
    uint64_t count = digest ? digest->summary.count : iolat_hist_count(hist);
    json_t *list = must(json_array());
    for (size_t i = 0; i < LENGTH(percents); i++) {
        struct bounds bounds = percentile_bounds(hist, digest, percents[i]);
        bool shown = iolat_percentile_supported(count, percents[i]) && bounds_are_tight(bounds);
        json_array_append_new(list, shown ? json_integer(bounds.high_ns) : json_null());
    }
    return list;
}

static json_t *series_json(const struct series *series, iolat_ranges ranges, size_t most_columns)
{
    iolat_summary summary = series_summary(series);
    iolat_hist *hist = hist_unpack(series->hist);
    json_t *json = json_pack(
        "{so so sI sI so sI sI sI sb so so so so}", "labels",
        shape_json(&labels_shape, &series->labels), "description",
        shape_json(&texts_shape, &series->description), "count", (json_int_t)summary.count,
        "errors", (json_int_t)series->errors, "errnos", errnos_json(series), "elapsed",
        (json_int_t)series->elapsed_ns, "min", (json_int_t)summary.min_ns, "max",
        (json_int_t)summary.max_ns, "bounds", summary.extremes_are_bounds, "percentiles",
        percentiles_json(hist, series->digest), "rows", rows_json(hist, ranges), "curve",
        curve_json(hist), "heat", heat_json(series, most_columns));
    json_object_set_new(json, "sum", json_integer(summary.sum_ns));
    json_object_set_new(json, "bytesPerSecond", json_real(series_bytes_per_s(series)));
    iolat_hist_free(hist);
    return json;
}

static json_t *steps_json(const struct result *result)
{
    struct steps steps = result->sweep.over ? steps_of(result) : (struct steps){0};
    json_t *list = must(json_array());
    EACH(step, steps) {
        iolat_hist *hist = hist_unpack(step->hist);
        json_array_append_new(
            list, json_pack("{ss ss sf sf sf sf sb so}", "curve", or_empty(step->curve), "part",
                            or_empty(labels_get(step->labels, "part")), "value", step->value,
                            "rate", step->per_s, "bytes", step->bytes_per_s, "neighbour",
                            step->neighbour_bytes_per_s, "behind", step->fell_behind, "percentiles",
                            percentiles_json(hist, NULL)));
        iolat_hist_free(hist);
    }
    steps_clear(&steps);
    return list;
}

/* Many series share the budget by having fewer, longer intervals. */
static size_t columns_each(const struct result *result)
{
    int64_t rows = 1;
    for (size_t i = 0; i < result->series.count; i++) {
        iolat_summary summary = result->series.items[i]->hist->summary;
        if (result->series.items[i]->intervals.count)
            rows += (int64_t)(iolat_layout_index(INTERVAL_LAYOUT, summary.max_ns) -
                              iolat_layout_index(INTERVAL_LAYOUT, summary.min_ns)) +
                    20;
    }
    return (size_t)max64(FEWEST_COLUMNS, min64(MOST_INTERVALS, CELL_BUDGET / rows));
}

static json_t *page_json(const struct result *result, iolat_ranges ranges)
{
    size_t most_columns = columns_each(result);
    json_t *series = must(json_array());
    for (size_t i = 0; i < result->series.count; i++)
        json_array_append_new(series, series_json(result->series.items[i], ranges, most_columns));
    json_t *edges = must(json_array());
    for (size_t i = 0; i < iolat_layout_buckets(INTERVAL_LAYOUT); i++)
        json_array_append_new(edges, json_integer(iolat_layout_low_ns(INTERVAL_LAYOUT, i)));
    json_t *sections = shape_json(&sections_shape, result);
    json_object_del(sections, "warnings");
    json_object_del(sections, "origins");
    return must(json_pack(
        "{ss ss so so so so so}", "status", result_status_names[result->status], "started",
        result->started_unix_ns ? date_words(result->started_unix_ns).text : "", "warnings",
        shape_json(&warnings_shape, &result->warnings), "sections", sections, "heatEdges", edges,
        "steps", steps_json(result), "series", series));
}

/* With no "<" in it, nothing in the block can end it or open a comment. */
static int write_data(const char *text, size_t size, void *out)
{
    for (size_t i = 0; i < size; i++) {
        if (text[i] == '<' || text[i] == '>' || text[i] == '&')
            fprintf(out, "\\u%04x", text[i]);
        else
            putc_unlocked(text[i], out);
    }
    return 0;
}

void write_page_data(FILE *out, const struct result *result, iolat_ranges ranges)
{
    json_t *data = page_json(result, ranges);
    json_dump_callback(data, write_data, out,
                       JSON_COMPACT | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15));
    json_decref(data);
}
