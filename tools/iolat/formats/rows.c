#include "formats/rows.h"

#include "formats/labels.h"
#include "result/json_write.h"
#include "util/units.h"
#include "view/text.h"

#include <stdlib.h>
#include <string.h>

/* A row is a JSON object with every column, in order. */
typedef void visit_row(json_t *row, void *context);

static const char *range_column(iolat_ranges ranges)
{
    return ranges == IOLAT_RANGES_NS ? "bucket_latency_ns" : "bucket_latency_us";
}

/* When counting began. */
static json_t *stats_reset(const struct result *result)
{
    json_t *stated = json_object_get(json_object_get(result->sections, "registry"), "stats_reset");
    if (json_is_string(stated))
        return json_incref(stated);
    return result->started_unix_ns ? json_string(date_words(result->started_unix_ns).text)
                                   : json_null();
}

/* A row with stats_reset filled in, and null in every other column. */
static json_t *blank_row(const struct result *result, json_t *identifiers, iolat_ranges ranges)
{
    json_t *row = must(json_object());
    const char *name;
    json_t *identifier;
    json_object_foreach(identifiers, name, identifier) {
        json_object_set_new(row, json_string_value(identifier), json_null());
        if (json_object_size(row) == STANDARD_LABELS) {
            json_object_set_new(row, range_column(ranges), json_null());
            json_object_set_new(row, "bucket_count", json_null());
            json_object_set_new(row, "stats_reset", stats_reset(result));
        }
    }
    return row;
}

struct table {
    const struct result *result;
    iolat_ranges ranges;
    json_t *labels; /* those to write for each series */
    json_t *identifiers;
    json_t *blank;
};

static struct table table_open(const struct result *result, iolat_ranges ranges,
                               json_t *(*relabel)(json_t *labels))
{
    const char *reserved[] = {range_column(ranges), "bucket_count", "stats_reset", NULL};
    json_t *labels = labels_of_all(result, relabel);
    json_t *identifiers = label_identifiers(labels, reserved);
    return (struct table){result, ranges, labels, identifiers,
                          blank_row(result, identifiers, ranges)};
}

static void table_close(struct table *table)
{
    json_decref(table->labels);
    json_decref(table->identifiers);
    json_decref(table->blank);
}

static void visit_series(const struct table *table, size_t index, visit_row *visit, void *context)
{
    json_t *row = must(json_copy(table->blank));
    const char *name;
    json_t *value;
    json_object_foreach(json_array_get(table->labels, index), name, value)
        json_object_set(row, get_text(table->identifiers, name), value);

    iolat_range rows[IOLAT_MAX_ROWS];
    size_t count = iolat_hist_rows(table->result->series[index]->hist, table->ranges, rows);
    for (size_t i = 0; i < count; i++) {
        char range[IOLAT_LABEL_SIZE];
        iolat_format_range(range, sizeof range, rows[i], table->ranges);
        json_object_set_new(row, range_column(table->ranges), json_string(range));
        json_object_set_new(row, "bucket_count", json_integer((json_int_t)rows[i].count));
        visit(row, context);
    }
    json_decref(row);
}

static void visit_rows(const struct table *table, visit_row *visit, void *context)
{
    for (size_t i = 0; i < table->result->series_count; i++)
        visit_series(table, i, visit, context);
}

/* Visits a row that holds the names of the columns. */
static void visit_header(const struct table *table, visit_row *visit, void *context)
{
    json_t *header = must(json_object());
    const char *name;
    json_t *value;
    json_object_foreach(table->blank, name, value)
        json_object_set_new(header, name, json_string(name));
    visit(header, context);
    json_decref(header);
}

static void write_csv_text(FILE *out, const char *raw)
{
    char *text = without_controls(raw);
    /* A spreadsheet runs a cell that starts like a formula, even in quotes. */
    const char *first = text + strspn(text, " \n");
    bool formula = *first && strchr("=+-@", *first);
    /* COPY reads an empty cell as NULL, and "" as the empty string. */
    bool quoted = !text[0] || strpbrk(text, "\",;\n\\");
    fprintf(out, "%s%s", quoted ? "\"" : "", formula ? "'" : "");
    for (const char *letter = text; *letter; letter++) {
        if (*letter == '"')
            fputs("\"\"", out);
        else if (strncmp(letter, "\n\\.", 3) == 0)
            fputs("\\x0a", out); /* psql ends the data at a line that is \. even in quotes */
        else
            fputc(*letter, out);
    }
    fputs(quoted ? "\"" : "", out);
    free(text);
}

static void write_csv_row(json_t *row, void *out)
{
    const char *comma = "";
    const char *name;
    json_t *value;
    json_object_foreach(row, name, value) {
        fputs(comma, out);
        comma = ",";
        if (json_is_string(value))
            write_csv_text(out, json_string_value(value));
        else if (json_is_integer(value))
            fprintf(out, "%lld", json_integer_value(value));
    }
    fputc('\n', out);
}

/*
 * COPY takes no column that the table lacks. A workload has no context, so the labels that it gets
 * unasked go there, as "part=pread measure=service".
 */
static json_t *in_standard_columns(json_t *labels)
{
    static const char *const unasked[] = {"part", "job", "clock", "measure"};
    json_t *moved = must(json_copy(labels));
    for (size_t i = 0; i < LENGTH(unasked) && !json_object_get(labels, "context"); i++) {
        if (json_object_del(moved, unasked[i]) != 0)
            continue;
        const char *earlier = get_text(moved, "context");
        json_take_text(moved, "context",
                       format("%s%s%s=%s", earlier, earlier[0] ? " " : "", unasked[i],
                              get_text(labels, unasked[i])));
    }
    return moved;
}

void write_rows_csv(FILE *out, const struct result *result, iolat_ranges ranges)
{
    struct table table = table_open(result, ranges, in_standard_columns);
    visit_header(&table, write_csv_row, out);
    visit_rows(&table, write_csv_row, out);
    table_close(&table);
}

struct json_list {
    FILE *out;
    const char *separator;
};

static void write_json_row(json_t *row, void *context)
{
    struct json_list *list = context;
    fputs(list->separator, list->out);
    write_json_value(list->out, row);
    list->separator = ",\n ";
}

void write_rows_json(FILE *out, const struct result *result, iolat_ranges ranges)
{
    struct table table = table_open(result, ranges, json_incref);
    fputc('[', out);
    visit_rows(&table, write_json_row, &(struct json_list){out, ""});
    fputs("]\n", out);
    table_close(&table);
}

struct text_table {
    FILE *out;
    json_t *widths; /* by name, for the columns that are shown */
};

static char *cell_text(const json_t *value)
{
    if (json_is_integer(value))
        return format("%lld", json_integer_value(value));
    return printable(json_is_string(value) ? json_string_value(value) : "");
}

/* stats_reset is the same in every row, and would not fit in 80 columns beside the rest. */
static void measure_row(json_t *row, void *widths)
{
    const char *name;
    json_t *value;
    json_object_foreach(row, name, value) {
        if (json_is_null(value) || strcmp(name, "stats_reset") == 0)
            continue;
        char *text = cell_text(value);
        int64_t width =
            max64(max64(text_columns(text), (int64_t)strlen(name)), get_integer(widths, name));
        json_object_set_new(widths, name, json_integer(width));
        free(text);
    }
}

static void write_text_row(json_t *row, void *context)
{
    const struct text_table *table = context;
    int owed = 0;
    const char *name;
    json_t *value;
    json_object_foreach(row, name, value) {
        if (!json_object_get(table->widths, name))
            continue;
        char *text = cell_text(value);
        int spare = (int)get_integer(table->widths, name) - text_columns(text);
        bool is_count = strcmp(name, "bucket_count") == 0;
        fprintf(table->out, "%*s%s", owed + (is_count ? spare : 0), "", text);
        owed = (is_count ? 0 : spare) + 1;
        free(text);
    }
    fputc('\n', table->out);
}

static bool fits_terminal(json_t *widths)
{
    int64_t columns = -1;
    const char *name;
    json_t *width;
    json_object_foreach(widths, name, width)
        columns += json_integer_value(width) + 1;
    return columns <= TERMINAL_COLUMNS;
}

/* Each series' labels go above its rows, in place of their columns. */
static void write_under_headings(const struct table *table, struct text_table *text)
{
    const char *name;
    json_t *identifier;
    json_object_foreach(table->identifiers, name, identifier)
        json_object_del(text->widths, json_string_value(identifier));
    for (size_t i = 0; i < table->result->series_count; i++) {
        struct line line = line_begin(text->out, 0);
        line_add_labels(&line, table->result->series[i]->labels);
        line_end(&line);
        visit_header(table, write_text_row, text);
        visit_series(table, i, write_text_row, text);
        fputc('\n', text->out);
    }
}

void write_rows_text(FILE *out, const struct result *result, iolat_ranges ranges)
{
    struct table table = table_open(result, ranges, json_incref);
    struct text_table text = {out, must(json_object())};
    visit_rows(&table, measure_row, text.widths);
    if (fits_terminal(text.widths)) {
        visit_header(&table, write_text_row, &text);
        visit_rows(&table, write_text_row, &text);
    } else {
        write_under_headings(&table, &text);
    }
    if (get_text(table.blank, "stats_reset")[0])
        print_paragraph(out, "stats_reset: ", "%s", get_text(table.blank, "stats_reset"));
    json_decref(text.widths);
    table_close(&table);
}
