#include "analyse/rows.h"

#include "util/units.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

static char *snake_case(const char *name)
{
    bool starts_well = isascii(name[0]) && isalpha(name[0] & 0xff);
    char *identifier = format("%s%s", starts_well ? "" : "label_", name);
    for (char *letter = identifier; *letter; letter++)
        *letter = (char)(isascii(*letter) && isalnum(*letter & 0xff) ? *letter | 0x20 : '_');
    return identifier;
}

/* A name that is taken gets a number: the next one that was not tried after it. */
static size_t claim(struct identifiers *identifiers, const char *name)
{
    char *stem = snake_case(name);
    struct labels identifier = LABELS(stem, "");
    size_t first = index_find(&identifiers->taken, identifier);
    while (index_find(&identifiers->taken, identifier) != NOWHERE) {
        char *numbered = format("%s_%zu", stem, ++identifiers->list.items[first].last_suffix);
        labels_clear(&identifier);
        identifier = LABELS(numbered, "");
        free(numbered);
    }
    free(stem);
    index_add(&identifiers->taken, identifier, identifiers->list.count);
    return APPEND(identifiers->list, (struct identifier){LABELS(name, ""), identifier, 1});
}

size_t identifier_place(struct identifiers *identifiers, const char *label)
{
    struct labels key = LABELS(label, "");
    size_t place = index_find(&identifiers->by_label, key);
    labels_clear(&key);
    if (place == NOWHERE) {
        place = claim(identifiers, label);
        index_add(&identifiers->by_label, identifiers->list.items[place].label, place);
    }
    return place;
}

struct identifiers identifiers_make(const char *const *reserved)
{
    static const char *const standard[] = {"backend_type", "object", "context", "io_type"};
    struct identifiers identifiers = {0};
    for (size_t i = 0; i < LENGTH(standard); i++)
        identifier_place(&identifiers, standard[i]);
    for (; *reserved; reserved++)
        claim(&identifiers, *reserved);
    return identifiers;
}

void identifiers_clear(struct identifiers *identifiers)
{
    EACH(item, identifiers->list) {
        labels_clear(&item->label);
        labels_clear(&item->identifier);
    }
    free(identifiers->list.items);
    index_clear(&identifiers->by_label);
    index_clear(&identifiers->taken);
}

/*
 * COPY takes no column that the table lacks. A workload has no context, so the labels that it gets
 * unasked can go there, as "part=pread measure=service".
 */
static struct labels labels_in(const struct table *table, const struct series *series)
{
    static const char *const unasked[] = {"part", "job", "clock", "measure"};
    struct labels labels = labels_copy(series->labels);
    char *context = NULL;
    /* PostgreSQL's view has calls alone. */
    if (series_is(series, "layer", "call"))
        labels_remove(&labels, "layer");
    bool moves = table->few_columns && !labels_get(labels, "context");
    for (size_t i = 0; moves && i < LENGTH(unasked); i++) {
        const char *value = labels_get(series->labels, unasked[i]);
        if (value)
            append_text(&context, "%s%s=%s", context ? " " : "", unasked[i], value);
        labels_remove(&labels, unasked[i]);
    }
    labels_offer(&labels, "context", context);
    free(context);
    return labels;
}

struct table table_open(const struct result *result, iolat_ranges ranges, bool few_columns)
{
    const char *range = ranges == IOLAT_RANGES_NS ? "bucket_latency_ns" : "bucket_latency_us";
    struct table table = {
        result, ranges, few_columns,
        identifiers_make((const char *[]){range, "bucket_count", "stats_reset", NULL}),
        .stats_reset = copy_text(result->registry.stats_reset)};
    if (!table.stats_reset && result->started_unix_ns)
        table.stats_reset = copy_text(date_words(result->started_unix_ns).text);
    EACH(series, result->series) {
        struct labels labels = labels_in(&table, *series);
        EACH_LABEL(label, labels)
            identifier_place(&table.identifiers, label.name);
        labels_clear(&labels);
    }
    table.names = must(calloc(table.identifiers.list.count, sizeof *table.names));
    EACH(item, table.identifiers.list)
        table.names[table.columns++] = item->identifier.text;
    return table;
}

void table_close(struct table *table)
{
    identifiers_clear(&table->identifiers);
    free(table->names);
    free(table->stats_reset);
}

void table_visit_series(struct table *table, const struct series *series, visit_row *visit,
                        void *context)
{
    char range[IOLAT_LABEL_SIZE];
    char count[24];
    const char **cells = must(calloc(table->columns, sizeof *cells));
    struct labels labels = labels_in(table, series);
    EACH_LABEL(label, labels)
        cells[identifier_place(&table->identifiers, label.name)] = label.value;
    cells[RANGE_COLUMN] = range;
    cells[COUNT_COLUMN] = count;
    cells[RESET_COLUMN] = table->stats_reset;

    iolat_range rows[IOLAT_MAX_ROWS];
    size_t row_count = hist_rows(series->hist, table->ranges, rows);
    for (size_t i = 0; i < row_count; i++) {
        iolat_format_range(range, sizeof range, rows[i], table->ranges);
        snprintf(count, sizeof count, "%" PRIu64, rows[i].count);
        visit(table, cells, context);
    }
    labels_clear(&labels);
    free(cells);
}

void table_visit(struct table *table, visit_row *visit, void *context)
{
    EACH(series, table->result->series)
        table_visit_series(table, *series, visit, context);
}
