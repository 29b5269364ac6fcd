/*
 * When iolat itself was not running: SIGSTOP, a throttled control group, a paused virtual machine.
 *
 * The watchdog says when it will wake next. If that time passes with no sign of life from it or
 * from any job, the process was paused. A watchdog that only waits for a CPU behind busy jobs is
 * not.
 */
#ifndef SOURCE_WORKLOAD_PAUSES_H
#define SOURCE_WORKLOAD_PAUSES_H

#include "model/result.h"
#include "source/workload/timer.h"

#include <pthread.h>

struct pause {
    iolat_time from;
    int64_t ns;
};

struct pause_totals {
    int64_t count;
    int64_t ns;
};

/* All zeros is a valid start. Any thread may call the functions below. */
struct pauses {
    pthread_mutex_t lock;
    iolat_time due; /* of the next sign of life; 0 ticks while nobody has promised one */
    struct pause longest[64];
    struct pause_totals totals;
    struct pause fresh; /* long enough to blank in a timeline, and not yet taken */
};

/* Forgets all pauses. No other thread may be running. */
void pauses_reset(struct pauses *pauses);

/* A sign of life now, with the promise of another by next. */
void pauses_note(struct pauses *pauses, iolat_time now, iolat_time next);

/* A sign of life, with no promise. It is cheap unless one is overdue. */
static inline void pauses_check(struct pauses *pauses, iolat_time now)
{
    if (now.ticks > IOLAT_LOAD(pauses->due.ticks))
        pauses_note(pauses, now, now);
}

/* The fresh pause, which lasts 0 ns if there is none. It stays fresh until pauses_take. */
struct pause pauses_fresh(struct pauses *pauses);
void pauses_take(struct pauses *pauses);

struct pause_totals pauses_totals(struct pauses *pauses);

/* The longest pause within ns from start. Between two, a thread could have seen a completion. */
int64_t pauses_within(struct pauses *pauses, iolat_time start, int64_t ns);

/* Adds to the section "pauses" and warns, if they matter in a run of this length. */
void pauses_report(struct pauses *pauses, int64_t elapsed_ns, struct timer *timer,
                   struct result *result);

#endif
