/* The rows of pg_stat_io_histogram as an aligned table. */
#include "analyse/rows.h"
#include "view/text.h"

#include <stdlib.h>

struct text_table {
    FILE *out;
    int *widths; /* 0 for a column that is not shown */
};

/* stats_reset is the same in every row, and would not fit in 80 columns beside the rest. */
static void measure_row(const struct table *table, const char *const *cells, void *context)
{
    int *widths = ((struct text_table *)context)->widths;
    for (size_t i = 0; i < table->columns; i++) {
        if (!cells[i] || i == RESET_COLUMN)
            continue;
        char *text = printable(cells[i]);
        widths[i] =
            (int)max64(max64(text_columns(text), (int64_t)strlen(table->names[i])), widths[i]);
        free(text);
    }
}

static void print_row(const struct table *table, const char *const *cells, void *context)
{
    const struct text_table *text = context;
    int owed = 0;
    for (size_t i = 0; i < table->columns; i++) {
        if (!text->widths[i])
            continue;
        char *cell = printable(or_empty(cells[i]));
        int spare = text->widths[i] - text_columns(cell);
        fprintf(text->out, "%*s%s", owed + (i == COUNT_COLUMN ? spare : 0), "", cell);
        owed = (i == COUNT_COLUMN ? 0 : spare) + 1;
        free(cell);
    }
    fputc('\n', text->out);
}

/* Each series' labels go above its rows, in place of their columns. */
static void print_under_headings(struct table *table, struct text_table *text)
{
    for (size_t i = 0; i < table->columns; i++)
        text->widths[i] *= i == RANGE_COLUMN || i == COUNT_COLUMN;
    EACH(series, table->result->series) {
        struct line line = line_begin(text->out, 0);
        line_add_labels(&line, (*series)->labels, NULL);
        line_end(&line);
        print_row(table, table->names, text);
        table_visit_series(table, *series, print_row, text);
        fputc('\n', text->out);
    }
}

void print_rows(FILE *out, const struct result *result, iolat_ranges ranges)
{
    struct table table = table_open(result, ranges, false);
    struct text_table text = {out, must(calloc(table.columns, sizeof(int)))};
    table_visit(&table, measure_row, &text);
    int64_t columns = -1;
    for (size_t i = 0; i < table.columns; i++)
        columns += text.widths[i] + (text.widths[i] > 0);
    if (columns <= TERMINAL_COLUMNS) {
        print_row(&table, table.names, &text);
        table_visit(&table, print_row, &text);
    } else {
        print_under_headings(&table, &text);
    }
    if (table.stats_reset)
        print_paragraph(out, "stats_reset: ", "%s", table.stats_reset);
    free(text.widths);
    table_close(&table);
}
