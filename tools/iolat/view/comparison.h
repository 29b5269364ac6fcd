/* A comparison, for a terminal. */
#ifndef VIEW_COMPARISON_H
#define VIEW_COMPARISON_H

#include "analyse/comparison.h"

#include <stdio.h>

void print_comparison(FILE *out, const struct comparison *comparison, iolat_ranges ranges);

#endif
