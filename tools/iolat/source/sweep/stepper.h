/* What the stages of a sweep share. */
#ifndef SOURCE_SWEEP_STEPPER_H
#define SOURCE_SWEEP_STEPPER_H

#include "source/sweep/sweep.h"

struct stepper {
    const struct sweep_plan *plan;
    struct rig *rig;
    struct outcome_of_sweep *outcome;
    struct workload workload; /* with the depth and the jobs that were found */

    bool stopped;
    int64_t
        taken[2]; /* steps, and probes: the number of those must not change the seeds of these */
    int64_t spent_ns;
    int64_t stall_ns; /* the longest freeze that any step has met; 0 for none */

    double single_per_s; /* with one operation in flight */
    int64_t single_ns;
    double peak_per_s; /* of the steps that found the capacity */
    struct load early; /* their operations and their time, together */
    struct load late;  /* of the step that was repeated at the end */

    int trials; /* of the objective */
    int64_t trials_end_ns;
};

/* Runs a step, and once more if iolat was paused in it. After a stop it does nothing. */
struct load step_take(struct stepper *stepper, struct workload workload);

/* The workload at one value of what is swept. */
struct workload step_at(const struct stepper *stepper, double value);

/* The time for some operations at a rate, within limits. */
int64_t time_for(double operations, double per_s, int64_t least_ns, int64_t most_ns);

/* The longest that an ordinary step lasts. */
int64_t step_most_ns(const struct stepper *stepper);

/* What the user asked for, or else this. */
int64_t step_length_ns(const struct stepper *stepper, int64_t own_ns);

/* Whether its jobs were at work nearly all the time, and not waiting for the disk. */
static inline bool load_lacks_cpu(struct load load)
{
    return load.busy >= 0.9;
}

/* capacity.c: finds the depth and the jobs, and then runs flat out. Returns that step's load. */
struct load capacity_find(struct stepper *stepper);

/* Tells whether the fullest step, which did this, met a cap on operations or on bytes. */
void cap_find(struct stepper *stepper, struct load fullest);

/* ladder.c: round rates, from nearly idle to well past a capacity. Sweeps of one disk share them.
 */
struct values ladder_of(double capacity_per_s, double least_per_s);

/* objective.c: a step that goes on until it has a verdict, or the time is up. */
struct load objective_try(struct stepper *stepper, struct workload workload, double expected_per_s);

/* Whether a step of this length can have passed by falling between the freezes that were seen. */
bool objective_may_be_luck(const struct stepper *stepper, int64_t length_ns);

/* Homes in on the highest rate under the capacity that keeps the objective. */
void objective_search(struct stepper *stepper);

#endif
