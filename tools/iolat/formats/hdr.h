/* A result as an HdrHistogram interval log, version 1.3: one tagged line a series, in ns. */
#ifndef FORMATS_HDR_H
#define FORMATS_HDR_H

#include "result/result.h"

#include <stdio.h>

void write_hdr_log(FILE *out, const struct result *result, iolat_ranges unused);

#endif
