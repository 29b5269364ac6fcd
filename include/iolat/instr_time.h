/*
 * PostgreSQL's instr_time interface, on iolat's clock. <iolat/iolat.h> leaves it out, because
 * these names would clash with PostgreSQL's own.
 *
 * An instr_time is an instant or an interval. Subtracting instants gives an interval, and only an
 * interval has a meaning in seconds. Arguments named x are modified.
 */
#ifndef IOLAT_INSTR_TIME_H
#define IOLAT_INSTR_TIME_H

#include <iolat/clock.h>

typedef iolat_time instr_time;

IOLAT_PRIVATE int64_t iolat_private_interval_ns(instr_time interval)
{
    instr_time zero = {0};
    return iolat_between_ns(zero, interval);
}

#define INSTR_TIME_IS_ZERO(t) ((t).ticks == 0)
#define INSTR_TIME_SET_ZERO(x) ((x).ticks = 0)
#define INSTR_TIME_SET_CURRENT(x) ((x) = iolat_now_ordered())
#define INSTR_TIME_SET_CURRENT_FAST(x) ((x) = iolat_now())

/* Sets x to now if it is zero, and is true if it did. */
#define INSTR_TIME_SET_CURRENT_LAZY(x) \
    (INSTR_TIME_IS_ZERO(x) ? (INSTR_TIME_SET_CURRENT(x), true) : false)

#define INSTR_TIME_ADD(x, y) ((x).ticks += (y).ticks)
#define INSTR_TIME_ADD_NANOSEC(x, ns) ((x) = iolat_time_add_ns((x), (ns)))
#define INSTR_TIME_SUBTRACT(x, y) ((x).ticks -= (y).ticks)

/* x += y - z */
#define INSTR_TIME_ACCUM_DIFF(x, y, z) ((x).ticks += (y).ticks - (z).ticks)

#define INSTR_TIME_GT(a, b) ((a).ticks > (b).ticks)

#define INSTR_TIME_GET_NANOSEC(t) iolat_private_interval_ns(t)
#define INSTR_TIME_GET_MICROSEC(t) (INSTR_TIME_GET_NANOSEC(t) / 1000)
#define INSTR_TIME_GET_MILLISEC(t) ((double)INSTR_TIME_GET_NANOSEC(t) / 1e6)
#define INSTR_TIME_GET_DOUBLE(t) ((double)INSTR_TIME_GET_NANOSEC(t) / 1e9)

#endif
