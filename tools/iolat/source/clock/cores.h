/* Whether time runs backwards from one CPU to another. */
#ifndef SOURCE_CLOCK_CORES_H
#define SOURCE_CLOCK_CORES_H

#include "model/timing.h"
#include "source/clock/machine.h"
#include "util/cpu.h"

/* Trades ordered readings between this thread, pinned to home_cpu, and each other CPU in turn. */
struct clock_cores cores_compare(const struct machine *machine, const struct cpus *cpus,
                                 int home_cpu);

#endif
