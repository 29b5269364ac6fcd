/* The tables of analyse/table.h, for a terminal. */
#ifndef VIEW_SHARED_TABLE_H
#define VIEW_SHARED_TABLE_H

#include "analyse/table.h"

#include <stdio.h>

/* A cell that is too wide moves the rest of its row, and is never cut. */
void print_table(FILE *out, const struct table *table);

#endif
