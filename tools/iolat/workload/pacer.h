/*
 * The schedule of a paced job, free of coordinated omission.
 *
 * An operation's response time is its service time plus its wait behind earlier operations. That
 * wait is worked out for a perfect pacer, which starts each operation when it is due, or when its
 * slot comes free if that is later. What the real one adds, by waking late or being descheduled, is
 * its lateness: kept apart, so that it never passes for the disk's latency.
 */
#ifndef WORKLOAD_PACER_H
#define WORKLOAD_PACER_H

#include "workload/workload.h"

struct pacer {
    double period_ns; /* between this job's operations; 0 if the run is not paced */
    double first_ns;
    iolat_time origin;
    int64_t started;
    iolat_hist *lateness;
};

/* A slot, as the perfect pacer would have used it. */
struct pace {
    int64_t wait_ns;
    int64_t free_ns; /* since the origin; while the slot is busy, the operation's start */
};

struct pacer pacer_make(const struct workload *workload, int64_t job);

/* How many operations fell due within elapsed_ns of the origin, and have not started. */
int64_t pacer_backlog(const struct pacer *pacer, int64_t elapsed_ns);

/* Sets the section "pacing", unless an earlier part kept the rate less well, and warns. */
void pacer_report(struct result *result, const struct workload *workload, int64_t started,
                  int64_t elapsed_ns, const iolat_hist *lateness);

static inline int64_t pacer_due_ns(const struct pacer *pacer)
{
    return (int64_t)(pacer->first_ns + pacer->period_ns * (double)pacer->started);
}

/* How long until the next operation is due; negative if it is overdue. */
static inline int64_t pacer_ahead_ns(const struct pacer *pacer, iolat_time now)
{
    return pacer_due_ns(pacer) - iolat_between_ns(pacer->origin, now);
}

/* Gives the next operation to a slot. Add its service time to free_ns when it ends. */
static inline void pacer_assign(struct pacer *pacer, struct pace *slot)
{
    int64_t due_ns = pacer_due_ns(pacer);
    slot->wait_ns = max64(0, slot->free_ns - due_ns);
    slot->free_ns = due_ns + slot->wait_ns;
    IOLAT_STORE(pacer->started, pacer->started + 1);
}

/* Notes when the operation really started. */
static inline void pacer_note_start(struct pacer *pacer, const struct pace *slot, iolat_time now)
{
    iolat_hist_record(pacer->lateness,
                      max64(0, iolat_between_ns(pacer->origin, now) - slot->free_ns));
}

#endif
