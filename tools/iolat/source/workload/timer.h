/* The clock that a run goes by. NULL is the machine's, read inline; a test can give a scripted one.
 */
#ifndef SOURCE_WORKLOAD_TIMER_H
#define SOURCE_WORKLOAD_TIMER_H

#include "util/units.h"

#include <iolat/clock.h>

#include <time.h>

struct timer {
    iolat_time (*now)(struct timer *timer);
    void (*sleep)(struct timer *timer, int64_t ns);
};

static inline iolat_time timer_now(struct timer *timer)
{
    return IOLAT_LIKELY(!timer) ? iolat_now() : timer->now(timer);
}

static inline int64_t timer_since_ns(struct timer *timer, iolat_time then)
{
    return iolat_between_ns(then, timer_now(timer));
}

static inline struct words timer_date(struct timer *timer, iolat_time then)
{
    return date_words(wall_clock_ns() - timer_since_ns(timer, then));
}

/* For under a second. */
static inline void timer_sleep(struct timer *timer, int64_t ns)
{
    if (timer)
        timer->sleep(timer, ns);
    else
        nanosleep(&(struct timespec){.tv_nsec = ns}, NULL);
}

#endif
