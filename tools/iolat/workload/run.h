/* One run of a workload: its jobs, and what they add up to. */
#ifndef WORKLOAD_RUN_H
#define WORKLOAD_RUN_H

#include "workload/target.h"
#include "workload/verdict.h"
#include "workload/watchdog.h"

#include <stdio.h>

/* For a workload with a threshold. */
struct trial {
    struct verdict verdict;
    char *not_durable; /* as in struct evidence */
};

/*
 * Prepares the target, runs the watchdog's workload on it, and adds the series, slowest operations
 * and warnings to the watchdog's result. Interval lines, if the workload has them, go to lines.
 */
struct trial run_workload(struct target *target, struct watchdog *dog, FILE *lines);

#endif
