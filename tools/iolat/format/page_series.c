/* A series for the page: its figures, its histogram and its percentile curve. */
#include "format/page.h"

/* Of the operations that a decade of the curve begins with, the percent left beyond each stop. */
static const int beyond[] = {90, 80, 70, 60, 50, 40, 30, 25, 20, 15, 12, 10};

enum {
    STOPS = 10 * LENGTH(beyond)
};

/* One division of exact numbers, so that p99.9 is the very double that the terminal asks for. */
static double stop_percent(size_t stop)
{
    double scale = 1;
    for (size_t decade = 0; decade < stop / LENGTH(beyond); decade++)
        scale *= 10;
    return (100 * scale - beyond[stop % LENGTH(beyond)]) / scale;
}

json_t *page_stops(void)
{
    json_t *list = must(json_array());
    for (size_t i = 0; i < STOPS; i++)
        json_array_append_new(list, json_real(stop_percent(i)));
    return list;
}

/* It ends at the first stop with no operation beyond it. The first few are "firm": supported. */
static void set_curve(json_t *json, const iolat_hist *hist)
{
    uint64_t count = iolat_hist_count(hist);
    double percents[STOPS];
    int64_t ns[STOPS];
    size_t stops = 0;
    int firm = 0;
    for (double left = (double)count; left >= 1 - 1e-6 && stops < STOPS; stops++) {
        percents[stops] = stop_percent(stops);
        firm += iolat_percentile_supported(count, percents[stops]);
        left = (double)count * (100 - percents[stops]) / 100;
    }
    json_t *curve = must(json_array());
    if (stops && iolat_hist_percentiles(hist, percents, stops, ns) == 0)
        for (size_t i = 0; i < stops; i++)
            json_array_append_new(curve, json_integer(ns[i]));
    json_object_set_new(json, "curve", curve);
    json_object_set_new(json, "firm", json_integer(firm));
}

/* Rows touch, so there is one edge more than there are counts. */
static void set_rows(json_t *json, const iolat_hist *hist, iolat_ranges ranges)
{
    iolat_range rows[IOLAT_MAX_ROWS];
    size_t count = iolat_hist_count(hist) ? iolat_hist_rows(hist, ranges, rows) : 0;
    json_t *edges = must(json_array());
    json_t *counts = must(json_array());
    for (size_t i = 0; i < count; i++) {
        if (!i)
            json_array_append_new(edges, json_integer(rows[i].low_ns));
        json_array_append_new(edges, json_edge(rows[i].high_ns));
        json_array_append_new(counts, json_integer((json_int_t)rows[i].count));
    }
    json_object_set_new(json, "edges", edges);
    json_object_set_new(json, "counts", counts);
}

static void set_time(json_t *figures, const char *name, const char *prefix, int64_t ns)
{
    json_object_set_new(figures, name, json_sprintf("%s%s", prefix, page_time(ns).text));
}

static void set_percentile(json_t *figures, const char *name, struct bounds bounds)
{
    if (bounds_are_tight(bounds))
        set_time(figures, name, "", bounds.high_ns);
    else
        json_object_set_new(figures, name,
                            json_sprintf("%s to %s", page_time(bounds.low_ns).text,
                                         page_time(bounds.high_ns).text));
}

/* One that is not known, or a percentile that the count does not support, is left out. */
static json_t *figures_json(const struct series *series, const iolat_hist *hist)
{
    static const struct {
        const char *name;
        double percent;
    } percentiles[] = {{"p50", 50}, {"p99", 99}, {"p99.9", 99.9}};
    iolat_summary summary = series_summary(series);
    json_t *figures = must(json_object());
    if (!summary.count)
        return figures;
    for (size_t i = 0; i < LENGTH(percentiles); i++)
        if (iolat_percentile_supported(summary.count, percentiles[i].percent))
            set_percentile(figures, percentiles[i].name,
                           percentile_bounds(hist, series->digest, percentiles[i].percent));
    const char *at_least = summary.sum_ns == INT64_MAX ? "≥ " : "";
    set_time(figures, "min", summary.extremes_are_bounds ? "≥ " : "", summary.min_ns);
    set_time(figures, "max", summary.extremes_are_bounds ? "≤ " : "", summary.max_ns);
    set_time(figures, "mean", at_least, (int64_t)((uint64_t)summary.sum_ns / summary.count));
    set_time(figures, "waited", at_least, summary.sum_ns);
    if (series->elapsed_ns > 0)
        json_object_set_new(figures, "rate",
                            json_sprintf("%s/s", number_words(series_per_s(series)).text));
    if (series->elapsed_ns >= SECOND)
        json_object_set_new(figures, "elapsed",
                            json_sprintf("%.1f s", (double)series->elapsed_ns / 1e9));
    else if (series->elapsed_ns > 0)
        set_time(figures, "elapsed", "", series->elapsed_ns);
    if (series_bytes_per_s(series) > 0)
        json_object_set_new(figures, "MB/s",
                            json_string(megabyte_words(series_bytes_per_s(series)).text));
    return figures;
}

json_t *page_series(const struct series *series, iolat_layout layout, iolat_ranges ranges)
{
    iolat_summary summary = series_summary(series);
    iolat_hist *hist = hist_unpack_into(series->hist, layout);
    json_t *json = must(
        json_pack("{so so sI sI so sI sI so}", "labels", shape_json(&labels_shape, &series->labels),
                  "description", shape_json(&texts_shape, &series->description), "count",
                  (json_int_t)summary.count, "errors", (json_int_t)series->errors, "errnos",
                  errnos_json(series), "min", (json_int_t)summary.min_ns, "max",
                  (json_int_t)summary.max_ns, "figures", figures_json(series, hist)));
    set_rows(json, hist, ranges);
    set_curve(json, hist);
    if (series->waits)
        json_object_set_new(json, "waits", shape_json(&waits_shape, series->waits));
    iolat_hist_free(hist);
    return json;
}
