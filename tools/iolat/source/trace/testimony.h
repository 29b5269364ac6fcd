/* From what the BPF programs count and announce to a result. */
#ifndef SOURCE_TRACE_TESTIMONY_H
#define SOURCE_TRACE_TESTIMONY_H

#include "source/trace/counts.h"

/* Make it with testimony_begin. It must stay in place. */
struct testimony {
    struct probes probes;
    struct naming naming;
    struct reasons reasons;
    struct result *begun; /* with the slowest so far, and warnings */
    struct operations in_flight;
};

void testimony_begin(struct testimony *testimony, struct options options);

/* All that has been counted so far, but for the series' times. */
struct result *testimony_now(struct testimony *testimony);

void testimony_clear(struct testimony *testimony);

#endif
