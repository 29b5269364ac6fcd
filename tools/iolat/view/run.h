/* What a run prints while it is still going. */
#ifndef VIEW_RUN_H
#define VIEW_RUN_H

#include "result/result.h"

#include <stdio.h>

/* One line for an interval that ends now. It is dropped if it would block the watchdog. */
void print_interval(FILE *out, const char *io_type, const iolat_hist *hist, uint64_t errors);

#endif
