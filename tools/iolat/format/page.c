/* The page's data, of a result or of a comparison: what goes in, and in which order. */
#include "format/page.h"

#include "analyse/findings.h"
#include "format/write.h"

#include <stdlib.h>

enum {
    SERIES_BUDGET = 1750000, /* bytes, so that 200 series and all the rest stay under 2 MB */
    OPEN_WEIGHT = 16,        /* an open series' shares of it; a folded one has one */
    FEWEST_COLUMNS = 3,      /* of a heat map, for each of those shares */
    MOST_OPEN = 12,          /* series of a layer, or pairs: a bad day puts a stall in hundreds */
    PAIRS_OPEN = 3           /* at the least */
};

/* A series in its place on the page. */
struct entry {
    const struct series *series;
    iolat_layout layout;
    int run; /* 1 for B's */
    bool is_open;
};

struct entries LIST(struct entry);

json_t *page_table(struct table table)
{
    json_t *columns = must(json_array());
    EACH(column, table.columns)
        json_array_append_new(columns,
                              json_pack("{so sb ss?}", "heading", json_text(column->heading),
                                        "number", column->width > 0, "group", column->group));
    json_t *json = json_pack("{so so so so}", "title", json_text(or_empty(table.title)), "columns",
                             columns, "cells", shape_json(&texts_shape, &table.cells), "note",
                             json_text(or_empty(table.note)));
    table_clear(&table);
    return json;
}

static size_t weight_of(const struct entry *entry)
{
    return !entry->series->intervals.count ? 0 : entry->is_open ? OPEN_WEIGHT : 1;
}

/* The heat maps share what the rest leaves of the budget. It takes over the entries. */
static json_t *series_json(struct entries entries, iolat_ranges ranges)
{
    json_t *list = must(json_array());
    int64_t left = SERIES_BUDGET;
    size_t weights = 0;
    EACH(entry, entries) {
        json_t *json = page_series(entry->series, entry->layout, ranges);
        json_object_set_new(json, "run", json_integer(entry->run));
        json_object_set_new(json, "open", json_boolean(entry->is_open));
        json_array_append_new(list, json);
        weights += weight_of(entry);
        if (left > 0)
            left -= (int64_t)json_dumpb(json, NULL, 0, JSON_COMPACT | JSON_ENSURE_ASCII);
    }
    for (size_t i = 0; i < entries.count; i++) {
        size_t weight = weight_of(&entries.items[i]);
        if (!weight)
            continue;
        json_t *heat = page_heat(entries.items[i].series, (size_t)max64(left, 0) * weight / weights,
                                 weight * FEWEST_COLUMNS);
        left -= (int64_t)json_dumpb(heat, NULL, 0, JSON_ENCODE_ANY);
        weights -= weight;
        json_object_set_new(json_array_get(list, i), "heat", heat);
    }
    free(entries.items);
    return list;
}

static json_t *notice_json(const char *code, const char *message)
{
    return json_pack("{so so sb}", "code", json_text(or_empty(code)), "message",
                     json_text(or_empty(message)), "alarms", finding_alarms(code));
}

static json_t *findings_json(const struct result *result)
{
    json_t *findings = must(json_array());
    EACH(finding, result->findings)
        json_array_append_new(findings, notice_json(finding->code, finding->message));
    return findings;
}

static json_t *warnings_json(const struct result *result)
{
    json_t *list = must(json_array());
    EACH(warning, result->warnings)
        if (!findings_tell(result, warning->message) &&
            !warnings_hold(result->findings, warning->code))
            json_array_append_new(list, notice_json(warning->code, warning->message));
    return list;
}

/* With no "<" in it, nothing in the block can end it or open a comment. */
static int write_escaped(const char *text, size_t size, void *out)
{
    for (size_t i = 0; i < size; i++) {
        if (text[i] == '<' || text[i] == '>' || text[i] == '&')
            fprintf(out, "\\u%04x", text[i]);
        else
            putc_unlocked(text[i], out);
    }
    return 0;
}

/* Adds what every page has, and releases the data. */
static void write_data(FILE *out, json_t *data)
{
    json_t *causes = must(json_object());
    for (enum cause cause = 0; cause < CAUSES; cause++)
        json_object_set_new(causes, waits_shape.fields[cause].name,
                            json_string(cause_words(cause)));
    json_object_set_new(must(data), "causes", causes);
    json_object_set_new(data, "stops", page_stops());
    json_object_set_new(data, "heatEdges", page_heat_edges());
    json_dump_callback(data, write_escaped, out,
                       JSON_COMPACT | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15));
    json_decref(data);
}

static json_t *timing_json(const struct result *result)
{
    json_t *list = must(json_array());
    struct tables sections[] = {clock_tables(result, IOLAT_TEXT_UTF8),
                                bench_tables(result, IOLAT_TEXT_UTF8)};
    for (size_t i = 0; i < LENGTH(sections); i++) {
        EACH(table, sections[i])
            json_array_append_new(list, page_table(*table));
        free(sections[i].items);
    }
    return list;
}

void write_page_data(FILE *out, const struct result *result, iolat_ranges ranges)
{
    struct order order = order_of(result);
    struct entries entries = {0};
    size_t opened[2] = {0};
    for (size_t i = 0; i < order.series.count; i++) {
        const struct series *series = order.series.items[i];
        bool is_open =
            i < order.major && opened[series_is(series, "layer", "device")]++ < MOST_OPEN;
        APPEND(entries, (struct entry){series, hist_layout(series->hist), 0, is_open});
    }
    order_clear(&order);
    write_data(out, json_pack("{so so s[o] so so so}", "findings", findings_json(result),
                              "warnings", warnings_json(result), "runs", page_run(result), "timing",
                              timing_json(result), "sweep", page_sweep(result), "series",
                              series_json(entries, ranges)));
}

/* A pair that is sound, or was not judged, has no weight. */
static enum outcome trouble_of(const struct pair *pair)
{
    enum outcome worst = OUTCOME_SHOWN;
    EACH(metric, pair->metrics)
        if (metric->outcome >= OUTCOME_TOO_FEW && metric->outcome > worst)
            worst = metric->outcome;
    return worst;
}

/* Those that rose come first, and then those with the most time in B. */
static int by_weight(const void *left, const void *right)
{
    const struct pair *pairs[] = {left, right};
    int64_t keys[2][2];
    for (size_t i = 0; i < 2; i++) {
        enum outcome trouble = trouble_of(pairs[i]);
        keys[i][0] = trouble >= OUTCOME_NOISE ? trouble : 0;
        keys[i][1] = series_summary(pairs[i]->series[1]).sum_ns;
    }
    size_t key = keys[0][0] == keys[1][0];
    return (keys[0][key] < keys[1][key]) - (keys[0][key] > keys[1][key]);
}

void write_comparison_page_data(FILE *out, const struct comparison *comparison, iolat_ranges ranges)
{
    struct pairs pairs = {0};
    EACH(pair, comparison->pairs)
        APPEND(pairs, *pair);
    if (pairs.count)
        qsort(pairs.items, pairs.count, sizeof *pairs.items, by_weight);
    struct entries entries = {0};
    json_t *tables = must(json_array());
    EACH(pair, pairs) {
        bool is_open =
            pair - pairs.items < (trouble_of(pair) >= OUTCOME_NOISE ? MOST_OPEN : PAIRS_OPEN);
        for (int side = 0; side < 2; side++)
            APPEND(entries, (struct entry){pair->series[side], pair->layout, side, is_open});
        json_array_append_new(tables, page_table(pair_table(pair, IOLAT_TEXT_UTF8)));
    }
    free(pairs.items);

    json_t *runs = must(json_array());
    for (size_t side = 0; side < 2; side++) {
        json_t *run = page_run(comparison->sides[side]->sum);
        json_object_set_new(run, "input", json_text(comparison->sides[side]->name));
        json_array_append_new(runs, run);
    }
    write_data(out, json_pack("{so so so so so}", "findings", findings_json(comparison->notes),
                              "warnings", warnings_json(comparison->notes), "runs", runs, "pairs",
                              tables, "series", series_json(entries, ranges)));
}
