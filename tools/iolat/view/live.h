/* What is printed while a source runs. A line is dropped if printing it would block. */
#ifndef VIEW_LIVE_H
#define VIEW_LIVE_H

#include "model/result.h"

#include <stdio.h>

/*
 * A line for each kind of whole operation, in the measure that a caller would feel, that has been
 * counting since seen_ns. change is what is new since then.
 */
void print_intervals(FILE *out, const struct result *now, const struct result *change,
                     int64_t seen_ns, bool also_idle);

/* Draws the progress bar. A negative share is one that is not known. */
void print_progress(const char *activity, double share, int64_t done, bool done_is_bytes);

/* Says on standard error that an operation is stuck. False if the line was dropped. */
bool print_stuck(const struct operation *oldest, int64_t in_flight);

#endif
