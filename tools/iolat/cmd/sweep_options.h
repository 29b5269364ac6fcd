/* A sweep's plan from the command line. */
#ifndef CMD_SWEEP_OPTIONS_H
#define CMD_SWEEP_OPTIONS_H

#include "cmd/measurement.h"
#include "source/sweep/sweep.h"

/* Refuses what conflicts, and returns an exit status. The plan's values are to free either way. */
int parse_sweep(int argc, char **argv, const struct command_help *help,
                struct measurement *measurement, struct sweep_plan *plan, const char **path);

#endif
