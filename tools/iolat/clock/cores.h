/* Whether time runs backwards from one CPU to another. */
#ifndef CLOCK_CORES_H
#define CLOCK_CORES_H

#include "cli/cpu.h"
#include "clock/machine.h"

/*
 * Trades ordered readings between this thread, pinned to home_cpu, and each other CPU in turn.
 * Returns {compared: other CPUs that answered, backward_steps, worst_backward_ns}.
 */
json_t *cores_compare(const struct machine *machine, const struct cpus *cpus, int home_cpu);

#endif
