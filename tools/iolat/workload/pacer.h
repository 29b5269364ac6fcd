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

/* The first operation falls a little after the origin, clear of the edge of an interval. */
static inline struct pacer pacer_make(const struct workload *workload, int64_t job)
{
    if (workload->rate <= 0)
        return (struct pacer){0};
    double gap_ns = 1e9 / workload->rate;
    double lead_ns = (double)min64((int64_t)gap_ns / 2, min64(50 * MS, workload->duration_ns / 2));
    return (struct pacer){.period_ns = gap_ns * (double)workload->jobs,
                          .first_ns = lead_ns + gap_ns * (double)job,
                          .lateness = hist_new(IOLAT_LAYOUT_PRECISE)};
}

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
    pacer->started++;
}

/* Notes when the operation really started. */
static inline void pacer_note_start(struct pacer *pacer, const struct pace *slot, iolat_time now)
{
    iolat_hist_record(pacer->lateness,
                      max64(0, iolat_between_ns(pacer->origin, now) - slot->free_ns));
}

#endif
