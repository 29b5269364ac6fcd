/* Tables whose figures are already words, so that the terminal and the page show the same. */
#ifndef ANALYSE_TABLE_H
#define ANALYSE_TABLE_H

#include "analyse/comparison.h"
#include "util/units.h"

struct table_column {
    const char *heading;
    int width;         /* the least, in a terminal. Negative for text, which goes to the left */
    const char *group; /* NULL, or a heading that it shares with its neighbours */
};

/* One with no columns is a list: its cells are a name, which may be empty, and a sentence. */
struct table {
    char *title; /* may be NULL, as may the note */
    struct table_columns LIST(struct table_column) columns;
    struct texts cells; /* row after row */
    char *note;
};

struct tables LIST(struct table);

#define COLUMNS(...) ((const struct table_column[]){__VA_ARGS__, {0}})

/* It takes over the title. The columns, which may be NULL, end with one that has no heading. */
struct table table_new(char *title, const struct table_column *columns);
PRINTF(2) void table_add(struct table *table, const char *template, ...);
void table_clear(struct table *table);
void tables_clear(struct tables *tables);

/* None for a result without that section. Of the flags, IOLAT_TEXT_UTF8 counts. */
struct tables clock_tables(const struct result *result, unsigned flags);
struct tables bench_tables(const struct result *result, unsigned flags);

/* A row for each metric. */
struct table pair_table(const struct pair *pair, unsigned flags);

/* The last cell of a metric that fails the comparison. */
#define REGRESSION_REMARK "REGRESSION"

#endif
