/* A workload from the command line. */
#ifndef CMD_WORKLOAD_OPTIONS_H
#define CMD_WORKLOAD_OPTIONS_H

#include "cmd/options.h"
#include "source/workload/workload.h"

/* Adds the options of every run, and those in names. engine receives a place in engines. */
void add_workload_options(struct option_table *table, struct workload *w, int *engine,
                          const char *names);

/* Fills in what was not given, and refuses what conflicts. Returns an exit status. */
int workload_settle(struct workload *w, int64_t default_duration_ns);

#endif
