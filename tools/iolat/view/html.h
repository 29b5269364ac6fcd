/* A result as one HTML page that needs no network. */
#ifndef VIEW_HTML_H
#define VIEW_HTML_H

#include "result/result.h"

#include <stdio.h>

void write_html(FILE *out, const struct result *result, iolat_ranges ranges);

#endif
