#include "analyse/table.h"

#include <stdlib.h>

struct table table_new(char *title, const struct table_column *columns)
{
    struct table table = {0};
    table.title = title;
    for (; columns && columns->heading; columns++)
        APPEND(table.columns, *columns);
    return table;
}

void table_add(struct table *table, const char *template, ...)
{
    va_list arguments;
    va_start(arguments, template);
    APPEND(table->cells, vformat(template, arguments));
    va_end(arguments);
}

void table_clear(struct table *table)
{
    free(table->title);
    free(table->columns.items);
    texts_clear(&table->cells);
    free(table->note);
    *table = (struct table){0};
}

void tables_clear(struct tables *tables)
{
    EACH(table, *tables)
        table_clear(table);
    free(tables->items);
    *tables = (struct tables){0};
}
