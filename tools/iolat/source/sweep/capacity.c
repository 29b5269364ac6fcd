/* The most that a disk carries, the depth that this takes, and what the cap is on. */
#include "analyse/steps.h"
#include "source/sweep/stepper.h"

#include <math.h>

#define MOST_BUFFER_BYTES (64 * MIB)

/* A figure that is this many times another is more, and not the same with some noise. */
#define GAIN 1.15

enum {
    MOST_DEPTH = 1024,
    MOST_SYNCS = 128,      /* each takes a thread of the kernel's */
    MOST_HISTOGRAMS = 216, /* of all jobs, at 35 KB each */
    ROOMY_DEPTH = 32       /* for the clumps of random arrivals, even where a throttle needs few */
};

static struct workload flat_out(struct workload w, const char *part)
{
    w.part = part;
    w.slo = (struct slo){0};
    return w;
}

static struct workload with_depth(struct workload w, int64_t depth)
{
    return workload_with(w, w.engine->queues ? AXIS_DEPTH : AXIS_JOBS, (double)depth);
}

static struct load probe(struct stepper *stepper, struct workload w, int64_t least_ns)
{
    w = flat_out(w, "probe");
    w.step = 0;
    w.scouts = true;
    w.duration_ns = max64(least_ns, min64(4 * stepper->single_ns, step_most_ns(stepper) / 2));
    return step_take(stepper, w);
}

static struct load note_early(struct stepper *stepper, struct load load)
{
    stepper->peak_per_s = fmax(stepper->peak_per_s, load.per_s);
    stepper->early.operations += load.operations;
    stepper->early.elapsed_ns += load.elapsed_ns;
    return load;
}

static int64_t deepest(const struct workload *w)
{
    struct workload one = with_depth(*w, 1);
    int64_t by_memory = MOST_BUFFER_BYTES / workload_job_buffer_bytes(&one) / one.jobs;
    int64_t histograms = 1;
    for (enum op_type type = 0; type < OP_TYPES; type++)
        histograms += workload_has(w, type) ? MEASURES : 0;
    int64_t most = !w->engine->queues ? MOST_HISTOGRAMS / histograms
                   : w->sync          ? MOST_SYNCS
                                      : MOST_DEPTH;
    return max64(1, min64(by_memory, most));
}

/*
 * The next depth to try; 0 for none. The disk may serve no faster there, and must still drain it
 * before an operation looks stuck. Once the gains have ended, more is tried only if that is quick.
 */
static int64_t next_depth(const struct stepper *stepper, int64_t depth, double per_s, bool gained)
{
    const struct workload *w = &stepper->workload;
    double drain_s = gained ? fmax(0.9, 2.5e-9 * (double)stepper->single_ns) : 0.1;
    double room = per_s * drain_s / (double)with_depth(*w, 1).jobs;
    int64_t most = gained ? deepest(w) : min64(deepest(w), MOST_DEPTH / 4);
    for (int64_t factor = 4; factor > 1; factor /= 2)
        if ((double)min64(depth * factor, most) <= room && depth < most)
            return min64(depth * factor, most);
    return 0;
}

/* Takes four times the least depth that nearly fills the disk. Returns the load at that. */
static struct load find_depth(struct stepper *stepper, struct load single)
{
    struct tried {
        int64_t depth;
        struct load load;
    } tried[12] = {{1, single}};
    struct tried *last = tried;
    double best_per_s = single.per_s;
    double gain = INFINITY;
    for (int64_t depth; !stepper->stopped &&
                        (depth = next_depth(stepper, last->depth, last->load.per_s, gain > 1.1));) {
        struct load load = probe(stepper, with_depth(stepper->workload, depth), 100 * MS);
        *++last = (struct tried){depth, note_early(stepper, load)};
        gain = load.per_s / best_per_s;
        best_per_s = fmax(best_per_s, load.per_s);
    }
    const struct tried *enough = tried;
    while (enough < last && enough->load.per_s < 0.9 * best_per_s)
        enough++;
    int64_t roomy =
        min64(min64(ROOMY_DEPTH, deepest(&stepper->workload)), (int64_t)(best_per_s / 4));
    stepper->workload =
        with_depth(stepper->workload, max64(min64(4 * enough->depth, last->depth), roomy));
    if (gain > 1.5)
        stepper->outcome->cap = CAP_DEPTH;
    return enough[enough < last].load;
}

static void find_jobs(struct stepper *stepper, struct load load)
{
    for (struct workload more = stepper->workload; load_lacks_cpu(load) && !stepper->stopped;) {
        more.jobs = min64(2 * more.jobs, stepper->plan->most_jobs);
        if (more.jobs <= stepper->workload.jobs ||
            more.jobs * workload_job_buffer_bytes(&more) > MOST_BUFFER_BYTES)
            return;
        struct load next = note_early(stepper, probe(stepper, more, 100 * MS));
        if (next.per_s < GAIN * load.per_s)
            return;
        stepper->workload = more;
        load = next;
    }
}

struct load capacity_find(struct stepper *stepper)
{
    const struct sweep_plan *plan = stepper->plan;
    struct workload first = stepper->workload;
    /* Short probes beside a neighbour would each meet another moment of its bursts. */
    bool accompanied = first.accompanied;
    stepper->workload.accompanied = false;
    struct load load = probe(stepper, stepper->workload, 100 * MS);
    stepper->single_ns = load.median_ns;
    stepper->single_per_s = load.per_s / (double)workload_in_flight(&first);
    note_early(stepper, load);
    if (plan->finds_depth)
        load = find_depth(stepper, load);
    else
        stepper->outcome->cap = CAP_DEPTH;
    if (plan->finds_depth && first.engine->queues)
        find_jobs(stepper, load);

    struct workload *fullest = &stepper->outcome->fullest;
    stepper->workload.accompanied = accompanied;
    *fullest = flat_out(stepper->workload, "capacity");
    /* For an objective, the capacity only bounds the search. */
    int64_t least_ns = accompanied ? 2 * SECOND : plan->workload.slo.limit_ns ? SECOND / 2 : SECOND;
    fullest->duration_ns =
        step_length_ns(stepper, time_for(1000, load.per_s, least_ns, step_most_ns(stepper)));
    load = note_early(stepper, step_take(stepper, *fullest));
    if (accompanied)
        stepper->peak_per_s = 0;
    if (!stepper->stopped)
        stepper->outcome->capacity_per_s = load.per_s;
    return load;
}

/*
 * If larger blocks move more bytes a second, those were not the cap. Half as many of them are in
 * flight, which is twice the bytes: so a disk that only lacked depth does not pass for capped.
 */
void cap_find(struct stepper *stepper, struct load fullest)
{
    struct outcome_of_sweep *outcome = stepper->outcome;
    struct workload larger = outcome->fullest;
    larger.block_size *= 4;
    if (larger.depth > 1)
        larger.depth = (larger.depth + 1) / 2;
    else
        larger.jobs = (larger.jobs + 1) / 2;
    if (load_lacks_cpu(fullest))
        outcome->cap = CAP_CPU;
    if (outcome->cap == CAP_CPU || larger.accompanied || stepper->stopped ||
        larger.jobs * workload_job_buffer_bytes(&larger) > 4 * MOST_BUFFER_BYTES ||
        !stepper->rig->takes(stepper->rig, &larger))
        return;
    struct load load = probe(
        stepper, larger,
        time_for(20 * (double)workload_in_flight(&larger), fullest.per_s, 400 * MS, 2 * SECOND));
    double gain = 4 * load.per_s / fullest.per_s;
    /* Fewer bytes than before are no cap, but a disk that has changed. */
    if (stepper->stopped || gain < 1 / CAPACITY_CHANGE ||
        (gain >= GAIN && outcome->cap == CAP_DEPTH))
        return;
    outcome->cap = gain < GAIN ? CAP_BYTES : CAP_OPERATIONS;
    outcome->larger = load;
}
