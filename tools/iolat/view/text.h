/* A result as text for a terminal. */
#ifndef VIEW_TEXT_H
#define VIEW_TEXT_H

#include "model/result.h"
#include "util/terminal.h"

/* A report's first lines, and its last: the warnings, the status and the verdict. */
void print_findings(FILE *out, const struct result *result);
void print_ending(FILE *out, const struct result *result);

/* The findings, the series, each section that has a printer, the warnings and the verdict. */
void print_result(FILE *out, const struct result *result, iolat_ranges ranges);

/* The same, with a histogram of the minor series too. */
void print_unfolded_result(FILE *out, const struct result *result, iolat_ranges ranges);

/* The rows of pg_stat_io_histogram, without the empty columns; if too wide, a table a series. */
void print_rows(FILE *out, const struct result *result, iolat_ranges ranges);

/* A histogram's table, to free. */
char *table_text(const iolat_hist *hist, iolat_ranges ranges, unsigned flags);

/* Adds the io_type, and then the other labels as name=value, but for one (or NULL). */
void line_add_labels(struct line *line, struct labels labels, const char *but);

void print_warnings(FILE *out, struct warnings warnings);

/*
 * The printers of sections, one file each in this folder. Each prints nothing for a result without
 * its section, and otherwise starts with an empty line.
 */
void print_run_sections(FILE *out, const struct result *result, bool is_sweep);
void print_clock_section(FILE *out, const struct result *result);
void print_bench_section(FILE *out, const struct result *result);
void print_registry_section(FILE *out, const struct result *result);

/* A trace's or a recording's report opens with this. It ends with an empty line. */
void print_program_heading(FILE *out, const struct result *result);

/* A row for each of a layer's series, or with NULL, for each. */
void print_series_table(FILE *out, struct series_list all, const char *layer, const char *title,
                        size_t most_rows);

/* A sweep has these in place of histograms. False, with nothing printed, for one step. */
bool print_sweep_curves(FILE *out, const struct result *result);

/* A line of the causes that matter, and the kernel function, which may be NULL. */
void print_waits(FILE *out, const struct waits *waits, int indent, const char *function);

#endif
