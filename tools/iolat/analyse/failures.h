/* Operations that failed, in words. */
#ifndef ANALYSE_FAILURES_H
#define ANALYSE_FAILURES_H

#include "model/result.h"

/* Adds the finding "errors". */
void find_errors(const struct result *result, struct warnings *findings);

/* Adds "declined", for the calls of a program that the kernel turns down on a sound disk too. */
void find_declined(const struct result *result, struct warnings *findings);

#endif
