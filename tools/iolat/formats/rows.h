/*
 * A result as the rows of the pg_stat_io_histogram proposal: backend_type, object, context,
 * io_type, bucket_latency_us, bucket_count and stats_reset, and then a column for each other label.
 */
#ifndef FORMATS_ROWS_H
#define FORMATS_ROWS_H

#include "result/result.h"

#include <stdio.h>

/* For COPY ... WITH (FORMAT csv, HEADER). The labels of iolat's and fio's runs add no column. */
void write_rows_csv(FILE *out, const struct result *result, iolat_ranges ranges);

/* An array of objects. */
void write_rows_json(FILE *out, const struct result *result, iolat_ranges ranges);

/* An aligned table, without the columns that are empty throughout; if too wide, one a series. */
void write_rows_text(FILE *out, const struct result *result, iolat_ranges ranges);

#endif
