/*
 * Whether a run kept a percentile under a limit.
 *
 * It has the confidence of the verdict on a log. But operations that queue are slow together, and
 * such a cluster is one piece of evidence, however many it holds. So the run is cut into slices,
 * and the counts are scaled down by how much more they vary between slices than chance would have.
 */
#ifndef SOURCE_WORKLOAD_SLO_H
#define SOURCE_WORKLOAD_SLO_H

#include "source/workload/verdict.h"
#include "source/workload/workload.h"

enum {
    SLO_SLICES = 20
};

/* From the start of a run. */
struct slo_count {
    double count;
    double slow;
};

struct slo_evidence {
    struct slo_count marks[SLO_SLICES + 1]; /* at the end of each slice */
    size_t slices;
    double not_started; /* due, and left when the time was up */
    double stalled;     /* the share of an unpaced run in which one that arrived would be slow */
    double paused;      /* the share of the run in which iolat was */
};

struct slo_verdict {
    enum decision decision;
    double share;  /* that was slow, as a multiple of what the objective allows */
    bool hopeless; /* it is safe to stop, however often this is asked */
};

struct slo_verdict slo_judge(const struct slo_evidence *evidence, struct slo slo);

/* The operations among which one may be slow: 100 for p99. */
static inline double slo_one_in(struct slo slo)
{
    return 100 / (100 - slo.percent);
}

#endif
