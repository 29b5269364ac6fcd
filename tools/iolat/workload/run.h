/* One run of a workload: its jobs, and the series that they add up to. */
#ifndef WORKLOAD_RUN_H
#define WORKLOAD_RUN_H

#include "workload/target.h"
#include "workload/watchdog.h"

#include <stdio.h>

/*
 * Prepares the target, runs the watchdog's workload on it, and adds the series, slowest operations
 * and warnings to the watchdog's result. Interval lines, if the workload has them, go to lines.
 */
void run_workload(struct target *target, struct watchdog *dog, FILE *lines);

#endif
