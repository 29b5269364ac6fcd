/* The rows of pg_stat_io_histogram as CSV and as JSON. */
#include "analyse/rows.h"
#include "format/escape.h"
#include "format/json.h"
#include "format/write.h"

#include <stdlib.h>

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

static void write_csv_row(const struct table *table, const char *const *cells, void *out)
{
    for (size_t i = 0; i < table->columns; i++) {
        if (cells[i])
            write_csv_text(out, cells[i]);
        fputc(i + 1 < table->columns ? ',' : '\n', out);
    }
}

void write_rows_csv(FILE *out, const struct result *result, iolat_ranges ranges)
{
    struct table table = table_open(result, ranges, true);
    write_csv_row(&table, table.names, out);
    table_visit(&table, write_csv_row, out);
    table_close(&table);
}

struct json_list {
    FILE *out;
    const char *separator;
};

static void write_json_row(const struct table *table, const char *const *cells, void *context)
{
    struct json_list *list = context;
    json_t *row = must(json_object());
    for (size_t i = 0; i < table->columns; i++)
        json_object_set_new(row, table->names[i], cells[i] ? json_text(cells[i]) : json_null());
    json_object_set_new(row, table->names[COUNT_COLUMN],
                        json_integer(strtoll(cells[COUNT_COLUMN], NULL, 10)));
    fputs(list->separator, list->out);
    write_json(list->out, row);
    list->separator = ",\n ";
}

void write_rows_json(FILE *out, const struct result *result, iolat_ranges ranges)
{
    struct table table = table_open(result, ranges, false);
    fputc('[', out);
    table_visit(&table, write_json_row, &(struct json_list){out, ""});
    fputs("]\n", out);
    table_close(&table);
}
