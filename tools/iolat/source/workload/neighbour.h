/* A second stream that loads the disk, on a temporary file of its own. */
#ifndef SOURCE_WORKLOAD_NEIGHBOUR_H
#define SOURCE_WORKLOAD_NEIGHBOUR_H

#include "source/workload/target.h"

/* All zeros is none. */
struct neighbour {
    char *directory;
    struct target target;
    struct workload workload;
};

/* Makes its file, in the directory of a target that is open. It writes nothing yet. */
struct refusal neighbour_open(struct neighbour *neighbour, const struct target *host,
                              const struct workload *workload);

/* Sets its workload, to go with a run of this one. */
void neighbour_join(struct neighbour *neighbour, const struct workload *workload);

void neighbour_close(struct neighbour *neighbour);

#endif
