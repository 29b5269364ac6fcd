/* A run: some streams that start together, and end when the first of them does. */
#ifndef SOURCE_WORKLOAD_RUN_H
#define SOURCE_WORKLOAD_RUN_H

#include "source/workload/totals.h"

/* What to do, and to which file. The first stream's workload also has the times of the run. */
struct stream {
    const struct workload *workload;
    struct target *target;
};

/* Of the first stream. */
struct trial {
    struct load load;
    struct commit_verdict verdict; /* if its workload has a threshold */
    char *not_durable;             /* as in struct evidence */
};

struct run;

/* What the streams point to must outlive the run. */
struct run *run_new(const struct stream *streams, size_t count, struct watchdog *dog);

/* Prepares the targets and measures. What goes wrong with that goes into the watchdog's result. */
void run_perform(struct run *run);

/* Adds all that it has measured so far to a result. Its observer may call this meanwhile. */
struct trial run_report(struct run *run, struct result *result);

/* It does nothing if the watchdog has abandoned threads, which still use the run. */
void run_free(struct run *run);

#endif
