/* What iolat trace shares with iolat top. */
#ifndef CMD_TRACE_H
#define CMD_TRACE_H

#include "cmd/monitor.h"
#include "source/trace/tracing.h"

/* Adds --pid, --name, --cgroup, --device and --all. */
void add_subject_options(struct option_table *table, struct subject *subject);

/* How many kinds of subject it names. */
int count_subjects(const struct subject *subject);

/* Checks the selection, attaches, and says so. Returns an exit status. */
int start_tracing(struct tracing *tracing);

#endif
