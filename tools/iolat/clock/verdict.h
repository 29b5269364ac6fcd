/* Whether a machine's clock is cheap and can be trusted, in plain words. */
#ifndef CLOCK_VERDICT_H
#define CLOCK_VERDICT_H

#include "clock/machine.h"
#include "result/result.h"

/* Adds the verdict on a complete examination to its result. Returns EXIT_DONE or EXIT_VERDICT. */
int clock_judge(const struct machine *machine, struct result *result);

#endif
