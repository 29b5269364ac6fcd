#include "source/sweep/stepper.h"

#include <math.h>

enum {
    MOST_TRIES = 5
};

/* Time that an operation spent behind the step's own others is no freeze, and nor is a pause. */
static void note_stall(struct stepper *stepper, const struct workload *w, struct load load)
{
    double best_per_s = fmax(stepper->outcome->capacity_per_s, load.per_s);
    double queue_ns = 2e9 * (double)workload_in_flight(w) / fmax(best_per_s, 1e-3);
    int64_t stall_ns = load.longest_service_ns - load.paused_ns - (int64_t)queue_ns;
    if (stall_ns >= FREEZE_NS + stepper->plan->workload.slo.limit_ns)
        stepper->stall_ns = max64(stepper->stall_ns, stall_ns);
}

struct load step_take(struct stepper *stepper, struct workload w)
{
    struct load load = {.slo.decision = DECISION_UNDECIDED};
    if (w.rate > 0)
        w.duration_ns =
            (int64_t)(fmax(1, round(w.rate * (double)w.duration_ns / 1e9)) * 1e9 / w.rate);
    if (w.scouts)
        w.warmup_ns = 0;
    for (int tries = 0; tries < MOST_TRIES && !stepper->stopped; tries++) {
        /* Each has offsets of its own, or it would find what the last one left in some cache. */
        w.seed = stepper->workload.seed ^ (2 * ++stepper->taken[w.scouts] + w.scouts) << 32;
        stepper->stopped = !stepper->rig->run(stepper->rig, &w, &load);
        stepper->spent_ns += load.elapsed_ns;
        /* A job that got no CPU in time has done nothing. */
        if (load.operations && (tries || load.paused_ns <= load.elapsed_ns / 20))
            break;
    }
    note_stall(stepper, &w, load);
    if (w.slo.limit_ns && !stepper->stopped)
        stepper->outcome->slow_share = fmin(1, load.slo.share / slo_one_in(w.slo));
    return load;
}

struct workload step_at(const struct stepper *stepper, double value)
{
    struct workload w = workload_with(stepper->workload, stepper->workload.swept, value);
    w.step = value;
    return w;
}

int64_t time_for(double operations, double per_s, int64_t least_ns, int64_t most_ns)
{
    return max64(least_ns, (int64_t)fmin(operations * 1e9 / per_s, (double)most_ns));
}

int64_t step_most_ns(const struct stepper *stepper)
{
    return max64(3 * SECOND, min64(5 * stepper->single_ns, 6 * SECOND));
}

int64_t step_length_ns(const struct stepper *stepper, int64_t own_ns)
{
    return stepper->plan->workload.duration_ns ? stepper->plan->workload.duration_ns : own_ns;
}
