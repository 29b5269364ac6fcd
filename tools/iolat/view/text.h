/* A result as text for a terminal. */
#ifndef VIEW_TEXT_H
#define VIEW_TEXT_H

#include "result/result.h"
#include "util/terminal.h"

/* Every series, then each section that has a printer, then the warnings and the verdict. */
void print_result(FILE *out, const struct result *result, iolat_ranges ranges);

/* One series: its heading, its table and its summary. */
void print_series(FILE *out, const struct series *series, iolat_ranges ranges);

/* Adds the io_type, and then the other labels as name=value. */
void line_add_labels(struct line *line, const json_t *labels);

/* Adds the count, rate, extremes, and the percentiles that the count supports. */
void line_add_summary(struct line *line, const iolat_hist *hist, int64_t elapsed_ns);

void print_warning(FILE *out, const json_t *warning);

/* All of them, after an empty line. */
void print_warnings(FILE *out, const json_t *warnings);

/*
 * The printers of sections, one file each in this folder. Each prints nothing for a result without
 * its section, and otherwise starts with an empty line.
 */
void print_run_sections(FILE *out, const struct result *result);
void print_clock_section(FILE *out, const struct result *result);
void print_bench_section(FILE *out, const struct result *result);
void print_registry_section(FILE *out, const struct result *result);

#endif
