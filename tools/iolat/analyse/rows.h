/*
 * A result as the rows of the pg_stat_io_histogram proposal: backend_type, object, context,
 * io_type, bucket_latency_us, bucket_count and stats_reset, and then a column for each other label.
 */
#ifndef ANALYSE_ROWS_H
#define ANALYSE_ROWS_H

#include "model/result.h"

/* Distinct names in snake_case for labels. pg_stat_io's four come first. */
struct identifiers {
    struct identifier_list LIST(struct identifier {
        struct labels label;      /* its name, with no value, as a key */
        struct labels identifier; /* likewise; text is the identifier */
        size_t last_suffix;
    }) list;
    struct index by_label;
    struct index taken;
};

/* No identifier will be one of reserved, which ends with NULL. */
struct identifiers identifiers_make(const char *const *reserved);

/* The place in the list of a label's identifier, which is made if it is new. */
size_t identifier_place(struct identifiers *identifiers, const char *label);

void identifiers_clear(struct identifiers *identifiers);

enum {
    RANGE_COLUMN = 4,
    COUNT_COLUMN,
    RESET_COLUMN,
    STANDARD_COLUMNS
};

struct table {
    const struct result *result;
    iolat_ranges ranges;
    bool few_columns; /* the labels of iolat's and fio's runs go into context */
    struct identifiers identifiers;
    size_t columns;
    const char **names;
    char *stats_reset; /* when counting began; NULL if that is not known */
};

struct table table_open(const struct result *result, iolat_ranges ranges, bool few_columns);
void table_close(struct table *table);

/* A row has a cell for each column, NULL where the series lacks the label. */
typedef void visit_row(const struct table *table, const char *const *cells, void *context);

void table_visit_series(struct table *table, const struct series *series, visit_row *visit,
                        void *context);
void table_visit(struct table *table, visit_row *visit, void *context);

#endif
