/* The verdict on a disk as a database's log, from all that a trial found, in words. */
#ifndef SOURCE_WORKLOAD_RULING_H
#define SOURCE_WORKLOAD_RULING_H

#include "source/workload/run.h"

#define DURABILITY_UNSEEN \
    "No device could be seen under it, so it is not known whether a commit is durable."

struct ruling {
    int64_t threshold_ns;
    struct trial busy;
    const char *neighbour;        /* NULL, or what ran beside those commits */
    struct commit_verdict alone;  /* and then the commits without it */
    struct commit_verdict rested; /* undecided, with no commits, if they were not tried */
};

/* Sets the result's verdict, and returns the exit status that goes with it. */
int ruling_deliver(const struct ruling *ruling, const struct storage *storage,
                   struct result *result);

#endif
