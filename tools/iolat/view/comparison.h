/* A comparison, for a terminal or as JSON. */
#ifndef VIEW_COMPARISON_H
#define VIEW_COMPARISON_H

#include "result/comparison.h"

#include <stdio.h>

void print_comparison(FILE *out, const struct comparison *comparison, iolat_ranges ranges);
void write_comparison_json(FILE *out, const struct comparison *comparison, iolat_ranges ranges);

#endif
