/* A result, or a comparison, in the formats that other programs read. */
#ifndef FORMAT_WRITE_H
#define FORMAT_WRITE_H

#include "analyse/comparison.h"

#include <stdio.h>

/* Some take no notice of the ranges. */
typedef void result_writer(FILE *out, const struct result *result, iolat_ranges ranges);

result_writer write_result_json; /* docs/format.md */
result_writer write_prometheus;  /* docs/prometheus.md */
result_writer write_hdr_log;     /* an HdrHistogram interval log, with a line for each series */
result_writer write_rows_csv;    /* analyse/rows.h, for COPY ... WITH (FORMAT csv, HEADER) */
result_writer write_rows_json;   /* the same as an array of objects */
result_writer write_page_data;   /* what the HTML page draws, safe to put in a script element */

typedef void comparison_writer(FILE *out, const struct comparison *comparison, iolat_ranges ranges);

comparison_writer write_comparison_json; /* docs/compare.md */
comparison_writer write_comparison_page_data;

#endif
