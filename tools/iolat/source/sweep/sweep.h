/* Latency against load: runs in turn, each chosen by what the earlier ones found. */
#ifndef SOURCE_SWEEP_SWEEP_H
#define SOURCE_SWEEP_SWEEP_H

#include "source/workload/totals.h"

struct values LIST(double);

struct sweep_plan {
    struct workload workload; /* a duration of 0 leaves the length of each step to the sweep */
    struct values values;     /* rising; none, to leave those to it too */
    bool ends_when_slow;      /* nobody asked for those values: they end where a queue gets long */
    bool finds_depth;         /* which, for an engine that does not queue, is the jobs */
    int64_t most_jobs;        /* that it may use where one lacks the CPU; 0 if they are given */
};

/* What runs the steps, so that tests can have a model of a disk. */
struct rig {
    /* False if it failed or was interrupted. */
    bool (*run)(struct rig *rig, const struct workload *workload, struct load *load);
    /* Whether the target, once it is prepared, has room for the blocks and the jobs of this. */
    bool (*takes)(struct rig *rig, const struct workload *workload);
};

enum cap {
    CAP_UNKNOWN,
    CAP_OPERATIONS,
    CAP_BYTES,
    CAP_DEPTH, /* too few were in flight to fill the disk */
    CAP_CPU,   /* iolat's own */
};

#define CAP_NAMES "|operations|bytes|depth|cpu"

/* What the steps alone found, or those beside a neighbour. A figure that is not known is 0. */
struct outcome_of_sweep {
    struct workload fullest; /* the step that carried the most */
    double capacity_per_s;
    enum cap cap;
    struct load larger; /* with four times the block size, if that told the cap */

    double knee_per_s;
    double knee_value;   /* of what was swept */
    double knee_percent; /* over rate: the percentile that broke above it; 0 if none did */
    int64_t light_ns;    /* and that percentile at light load */

    double early_per_s; /* if the disk changed, what one step did at first... */
    double late_per_s;  /* ...and at the end */

    enum decision decision; /* on the objective */
    double within_per_s;
    double within_value;
    int64_t within_ns;   /* how long the step that passed there was */
    double missed_per_s; /* the lowest rate above that which was not seen to keep it */
    double slow_share;   /* of the operations of the last step that was judged */
};

/* Fills in the outcome as it goes. False if a step failed or was interrupted. */
bool sweep_perform(const struct sweep_plan *plan, struct rig *rig,
                   struct outcome_of_sweep *outcome);

#endif
