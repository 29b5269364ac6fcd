/*
 * The schedule of a paced run, free of coordinated omission.
 *
 * All jobs draw their turns from one schedule, each when it has a free slot, so a job that is stuck
 * delays only the operation that it has. An operation's response time is its service time plus its
 * wait behind earlier operations. That wait is worked out for a perfect pacer, which starts each
 * operation when it is due, or when its slot comes free if that is later. What the real one adds,
 * by waking late or being descheduled, is its lateness: kept apart, so that it never passes for the
 * disk's latency.
 */
#ifndef SOURCE_WORKLOAD_PACER_H
#define SOURCE_WORKLOAD_PACER_H

#include "source/workload/random.h"
#include "source/workload/workload.h"

#include <math.h>

struct schedule {
    double gap_ns;
    double first_ns;
    iolat_time origin;
    int64_t turns; /* in all */
    int64_t drawn;
    bool shared;        /* by several jobs */
    int64_t last_ns;    /* if arrivals are random, when the last turn is due; otherwise 0 */
    int64_t reached_ns; /* and when the latest that was drawn is */
};

/* One job's part. */
struct pacer {
    struct schedule *schedule; /* NULL if the run is not paced */
    int64_t turn;              /* drawn, and not yet given to a slot; or NO_TURN */
    int64_t due_ns;            /* of that turn */
    uint64_t random;
    double exponential; /* for the next turn: drawn a turn early, so that nothing waits for it */
    int64_t started;
    iolat_hist *lateness;
};

enum {
    NO_TURN = -1
};

/* A slot, as the perfect pacer would have used it. */
struct pace {
    int64_t wait_ns;
    int64_t free_ns; /* since the origin; while the slot is busy, the operation's start */
};

struct schedule schedule_make(const struct workload *workload, iolat_time origin, bool warming_up);

/* How long to rest before the origin, so that the first operation finds the disk as later ones do.
 */
int64_t schedule_rest_ns(const struct workload *workload);

/* How many operations fell due within elapsed_ns of the origin, beyond those that started. */
int64_t schedule_backlog(const struct workload *workload, int64_t started, int64_t elapsed_ns);

/* What the jobs of a paced run did, together. */
struct paced {
    int64_t started;
    int64_t elapsed_ns;
    int64_t longest_response_ns;
    const iolat_hist *lateness;
};

/* Sets the section "pacing", unless an earlier part kept the rate less well, and warns. */
void pacer_report(struct result *result, const struct workload *workload, struct paced paced);

/* Returns the counter as it was. A locked instruction costs a cached read 2%, so one job has none.
 */
static inline int64_t schedule_add(const struct schedule *schedule, int64_t *counter, int64_t more)
{
    if (schedule->shared)
        return __atomic_fetch_add(counter, more, __ATOMIC_RELAXED);
    *counter += more;
    return *counter - more;
}

static inline void pacer_draw_exponential(struct pacer *pacer)
{
    pacer->exponential =
        -log(((double)(int64_t)(random_next(&pacer->random) >> 12) + 0.5) * 0x1p-52);
}

/*
 * Poisson arrivals, given their number: each gap is exponential, about the time that is left for
 * each turn that is left. So a run offers exactly its rate, however short it is. Jobs that draw at
 * once see a time that is a gap old, which does no harm.
 */
static inline int64_t pacer_draw_random(struct pacer *pacer)
{
    struct schedule *schedule = pacer->schedule;
    double exponential = pacer->exponential;
    double left_ns = (double)max64(0, schedule->last_ns - IOLAT_LOAD(schedule->reached_ns));
    double later_turns = (double)max64(0, schedule->turns - pacer->turn - 1);
    int64_t gap_ns = (int64_t)(left_ns * exponential / (exponential + later_turns) + 0.5);
    pacer_draw_exponential(pacer);
    return min64(schedule->last_ns, schedule_add(schedule, &schedule->reached_ns, gap_ns) + gap_ns);
}

/* When the job's next operation is due, counted from the origin. It draws a turn if it has none. */
static inline int64_t pacer_due_ns(struct pacer *pacer)
{
    struct schedule *schedule = pacer->schedule;
    if (pacer->turn != NO_TURN)
        return pacer->due_ns;
    pacer->turn = schedule_add(schedule, &schedule->drawn, 1);
    pacer->due_ns = schedule->last_ns
                        ? pacer_draw_random(pacer)
                        : (int64_t)(schedule->first_ns + schedule->gap_ns * (double)pacer->turn);
    return pacer->due_ns;
}

static inline int64_t pacer_elapsed_ns(const struct pacer *pacer, iolat_time now)
{
    return iolat_between_ns((iolat_time){IOLAT_LOAD(pacer->schedule->origin.ticks)}, now);
}

/* Gives the next operation to a slot. Add its service time to free_ns when it ends. */
static inline void pacer_assign(struct pacer *pacer, struct pace *slot)
{
    int64_t due_ns = pacer_due_ns(pacer);
    slot->wait_ns = max64(0, slot->free_ns - due_ns);
    slot->free_ns = due_ns + slot->wait_ns;
    pacer->turn = NO_TURN;
    IOLAT_STORE(pacer->started, pacer->started + 1);
}

/* Notes when the operation really started. */
static inline void pacer_note_start(struct pacer *pacer, const struct pace *slot, iolat_time now)
{
    iolat_hist_record(pacer->lateness, max64(0, pacer_elapsed_ns(pacer, now) - slot->free_ns));
}

#endif
