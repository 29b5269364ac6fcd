/* Whether a machine's clock is cheap and can be trusted, in plain words. */
#ifndef SOURCE_CLOCK_VERDICT_H
#define SOURCE_CLOCK_VERDICT_H

#include "model/result.h"
#include "source/clock/machine.h"

/* Adds the verdict on a complete examination to its result. Returns EXIT_DONE or EXIT_VERDICT. */
int clock_judge(const struct machine *machine, struct result *result);

#endif
