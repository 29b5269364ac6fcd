/* A sweep for the page: for each curve, a table of its steps and the points to plot. */
#include "analyse/steps.h"
#include "format/page.h"

static const double percents[] = {50, 99, 99.9};

/* The operations in flight bound the latency of a step that runs flat out, so it has none. */
static bool has_percentile(const struct sweep_step *step, double percent)
{
    return step->value > 0 && iolat_percentile_supported(step->hist->summary.count, percent);
}

static void add_row(struct table *table, const char *over, const struct sweep_step *step,
                    bool has_neighbour)
{
    const char *part = labels_get(step->labels, "part");
    struct words value = same_text(over, "block_size") ? size_words((int64_t)step->value)
                                                       : number_words(step->value);
    table_add(table, "%s", step->value > 0 ? value.text : "flat out");
    for (size_t i = 0; i < LENGTH(percents); i++) {
        if (has_percentile(step, percents[i]))
            table_add(table, "%s", page_time(hist_percentile(step->hist, percents[i])).text);
        else
            table_add(table, step->value > 0 ? "too few" : "-");
    }
    table_add(table, "%s/s", number_words(step->per_s).text);
    table_add(table, "%s", megabyte_words(step->bytes_per_s).text);
    if (has_neighbour)
        table_add(table, "%s", megabyte_words(step->neighbour_bytes_per_s).text);
    if (part)
        table_add(table, same_text(part, "again") ? "at the end" : "at first");
    else
        table_add(table, "%s", step->fell_behind ? "fell behind" : "");
}

static json_t *point_json(const struct sweep_step *step, size_t row)
{
    json_t *latencies = must(json_array());
    for (size_t i = 0; i < LENGTH(percents) && has_percentile(step, percents[i]); i++)
        json_array_append_new(latencies, json_integer(hist_percentile(step->hist, percents[i])));
    return json_pack("{sf sI so}", "value", step->value, "row", (json_int_t)row, "latencies",
                     latencies);
}

static json_t *curve_json(const char *over, struct steps curve)
{
    bool has_neighbour = curve.items->neighbour_bytes_per_s > 0;
    struct table table =
        table_new(NULL, COLUMNS({same_text(over, "rate") ? "offered" : over, -1, NULL},
                                {"p50", 1, NULL}, {"p99", 1, NULL}, {"p99.9", 1, NULL},
                                {"achieved", 1, NULL}, {"MB/s", 1, NULL}));
    if (has_neighbour)
        APPEND(table.columns, (struct table_column){"neighbour's MB/s", 1, NULL});
    APPEND(table.columns, (struct table_column){"", -1, NULL});
    json_t *points = must(json_array());
    EACH(step, curve) {
        add_row(&table, over, step, has_neighbour);
        if (!labels_get(step->labels, "part") && has_percentile(step, percents[0]))
            json_array_append_new(points, point_json(step, (size_t)(step - curve.items)));
    }
    return json_pack("{so so so so}", "over", json_text(over), "name",
                     json_text(or_empty(curve.items->curve)), "table", page_table(table), "points",
                     points);
}

json_t *page_sweep(const struct result *result)
{
    struct steps steps = result->sweep.over ? steps_of(result) : (struct steps){0};
    json_t *curves = must(json_array());
    for (size_t first = 0, next = 1; steps.count > 1 && first < steps.count; first = next++) {
        while (next < steps.count && same_text(steps.items[next].curve, steps.items[first].curve))
            next++;
        json_array_append_new(
            curves,
            curve_json(result->sweep.over, (struct steps){steps.items + first, next - first}));
    }
    steps_clear(&steps);
    return curves;
}
