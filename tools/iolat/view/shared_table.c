#include "view/shared_table.h"

#include "view/text.h"

#include <stdlib.h>

/* Spaces are owed until something follows them, so that no line ends in one. */
static int print_padded(FILE *out, int owed, const struct table_column *column, bool is_first,
                        const char *cell)
{
    char *text = printable(cell);
    bool red = same_text(text, REGRESSION_REMARK) && terminal_flags(out) & IOLAT_TEXT_COLOR;
    int spare = abs(column->width) - text_columns(text);
    if (column->width > 0)
        owed += (int)max64(spare, !is_first);
    else if (!is_first)
        owed += 2;
    if (text[0]) {
        fprintf(out, "%*s%s%s%s", owed, "", red ? "\033[1;31m" : "", text, red ? "\033[0m" : "");
        owed = 0;
    }
    free(text);
    return owed + (column->width > 0 ? 0 : (int)max64(spare, 0));
}

/* Without cells, it prints the headings. */
static void print_row(FILE *out, struct table_columns columns, char *const *cells)
{
    int owed = 2;
    for (size_t i = 0; i < columns.count; i++)
        owed = print_padded(out, owed, &columns.items[i], !i,
                            cells ? cells[i] : columns.items[i].heading);
    fputc('\n', out);
}

/* The groups' headings share the title's line, each between dashes as wide as its columns. */
static void print_title(FILE *out, const struct table *table)
{
    static const char dashes[] = "----------------------------------------";
    char *title = printable(table->title);
    int owed = 2 - text_columns(title);
    fputs(title, out);
    free(title);
    const struct table_column *columns = table->columns.items;
    for (size_t first = 0, next = 0; first < table->columns.count; first = next) {
        const char *group = columns[first].group;
        int width = 0;
        while (next < table->columns.count && same_text(columns[next].group, group))
            width += abs(columns[next++].width);
        int spare = width - text_columns(or_empty(group)) - 3;
        if (group)
            fprintf(out, "%*s %.*s %s %.*s", owed, "", spare / 2, dashes, group, spare - spare / 2,
                    dashes);
        owed = group ? 0 : owed + width;
    }
    fputc('\n', out);
}

static void print_list(FILE *out, struct texts cells)
{
    for (size_t i = 0; i + 1 < cells.count; i += 2) {
        const char *name = cells.items[i];
        char *prefix =
            name[0] ? format("%s:%*s", name, 10 - text_columns(name), "") : copy_text("  ");
        print_paragraph(out, prefix, "%s", cells.items[i + 1]);
        free(prefix);
    }
}

void print_table(FILE *out, const struct table *table)
{
    size_t across = table->columns.count;
    if (table->title)
        print_title(out, table);
    if (across)
        print_row(out, table->columns, NULL);
    else
        print_list(out, table->cells);
    for (size_t i = 0; across && i < table->cells.count; i += across)
        print_row(out, table->columns, table->cells.items + i);
    if (table->note)
        print_paragraph(out, across ? "  " : "", "%s", table->note);
}

/* It takes over the tables. */
static void print_tables(FILE *out, struct tables tables)
{
    EACH(table, tables) {
        fputc('\n', out);
        print_table(out, table);
    }
    tables_clear(&tables);
}

void print_clock_section(FILE *out, const struct result *result)
{
    print_tables(out, clock_tables(result, terminal_flags(out)));
}

void print_bench_section(FILE *out, const struct result *result)
{
    print_tables(out, bench_tables(result, terminal_flags(out)));
}
