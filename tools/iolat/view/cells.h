/* Cells of a table, for text that may hold characters of several bytes, or come from a file. */
#ifndef VIEW_CELLS_H
#define VIEW_CELLS_H

#include "util/terminal.h"

#include <stdlib.h>

/* Prints text in some columns: cut to fit at their left if they are negative, else at the right. */
static inline void print_cell(FILE *out, int columns, const char *text)
{
    char *shown = printable(text);
    shown[text_fit(shown, abs(columns))] = '\0';
    int padding = abs(columns) - text_columns(shown);
    fprintf(out, "%*s%s%*s", columns > 0 ? padding : 0, "", shown, columns < 0 ? padding : 0, "");
    free(shown);
}

#endif
