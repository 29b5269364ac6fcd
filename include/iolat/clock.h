/*
 * A cheap monotonic clock.
 *
 * The source is chosen once per process, at first use, and never changes: the TSC on x86-64 if it
 * is invariant and the kernel trusts it, cntvct_el0 on aarch64, and otherwise
 * CLOCK_MONOTONIC. IOLAT_CLOCK=auto|tsc|cntvct|monotonic in the environment overrides the choice.
 *
 * Every function here is safe from any thread, in a signal handler and after fork, and leaves
 * errno alone. Choosing takes at most 5 ms; after it, nothing allocates, locks or enters the
 * kernel, unless clock_gettime itself has to.
 */
#ifndef IOLAT_CLOCK_H
#define IOLAT_CLOCK_H

#include <iolat/api.h>

/* An instant, or an interval, in the ticks of one clock. */
typedef struct iolat_time {
    int64_t ticks;
} iolat_time;

/*
 * A source with its scale, in one word so that it can be published without a lock and stored in
 * shared memory. A positive scale means the CPU's counter, and is its nanoseconds per tick, times
 * 2^IOLAT_CLOCK_SHIFT.
 */
typedef struct iolat_clock {
    int64_t scale;
} iolat_clock;

enum {
    IOLAT_CLOCK_SHIFT = 32,
    IOLAT_SCALE_UNCHOSEN = 0,
    IOLAT_SCALE_MONOTONIC = -1, /* CLOCK_MONOTONIC, whose ticks are nanoseconds */
};

/* Chooses the process's clock now, unless that is done, and returns it. Calling it is optional. */
IOLAT_API iolat_clock iolat_clock_init(void);

/*
 * Makes a clock that another process on this machine chose the clock of this one, which saves the
 * calibration. Returns 0, -EBUSY if another is already chosen, or -EINVAL if it is not a clock.
 */
IOLAT_API int iolat_clock_adopt(iolat_clock clock);

/* "tsc", "cntvct" or "monotonic". */
IOLAT_API const char *iolat_clock_name(iolat_clock clock);

/* Ticks per second. */
IOLAT_API double iolat_clock_hz(iolat_clock clock);

/* Why the process's clock was chosen, as a phrase. */
IOLAT_API const char *iolat_clock_reason(void);

/* For the inline functions below. */
IOLAT_API iolat_clock iolat_private_clock;
IOLAT_API int64_t iolat_private_monotonic_ns(void);
IOLAT_API iolat_time iolat_private_now(void);

IOLAT_PRIVATE int64_t iolat_private_counter(bool ordered)
{
#if defined(__x86_64__)
    /* Linux makes lfence wait for earlier instructions on AMD too; rdtscp may be absent. */
    if (ordered)
        __asm__ __volatile__("lfence" ::: "memory");
    return (int64_t)__builtin_ia32_rdtsc();
#elif defined(__aarch64__)
    int64_t ticks;
    if (ordered)
        __asm__ __volatile__("isb" ::: "memory");
    __asm__ __volatile__("mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
#else
    (void)ordered;
    return iolat_private_monotonic_ns();
#endif
}

IOLAT_PRIVATE iolat_time iolat_private_process_now(bool ordered)
{
    if (IOLAT_UNLIKELY(IOLAT_LOAD(iolat_private_clock.scale) <= 0))
        return iolat_private_now();
    iolat_time now = {iolat_private_counter(ordered)};
    return now;
}

/* The fast read of a given clock. */
IOLAT_INLINE iolat_time iolat_clock_read(iolat_clock clock)
{
    iolat_time now = {IOLAT_LIKELY(clock.scale > 0) ? iolat_private_counter(false)
                                                    : iolat_private_monotonic_ns()};
    return now;
}

/* Nanoseconds from start to end on a given clock; negative if end is earlier. Good for 292 years.
 */
IOLAT_INLINE int64_t iolat_clock_between_ns(iolat_clock clock, iolat_time start, iolat_time end)
{
    int64_t ticks = (int64_t)((uint64_t)end.ticks - (uint64_t)start.ticks);
    if (IOLAT_UNLIKELY(clock.scale <= 0))
        return ticks;
    /* Up to 2.1 s, the product fits in 64 bits, and comes in half the time. */
    int64_t scaled;
    if (IOLAT_LIKELY(!__builtin_mul_overflow(ticks, clock.scale, &scaled)))
        return scaled >> IOLAT_CLOCK_SHIFT;
    return (int64_t)(((iolat_private_int128)ticks * clock.scale) >> IOLAT_CLOCK_SHIFT);
}

/* The fast read. The CPU may move it past a few nanoseconds of the code around it. */
IOLAT_INLINE iolat_time iolat_now(void)
{
    return iolat_private_process_now(false);
}

/* The ordered read: it waits until all earlier instructions have finished. */
IOLAT_INLINE iolat_time iolat_now_ordered(void)
{
    return iolat_private_process_now(true);
}

/* Nanoseconds from start to end; negative if end is earlier. */
IOLAT_INLINE int64_t iolat_between_ns(iolat_time start, iolat_time end)
{
    iolat_clock clock = {IOLAT_LOAD(iolat_private_clock.scale)};
    if (IOLAT_UNLIKELY(clock.scale == IOLAT_SCALE_UNCHOSEN))
        clock = iolat_clock_init();
    return iolat_clock_between_ns(clock, start, end);
}

/* Nanoseconds since start, by the fast read; negative if the clock stepped back. */
IOLAT_INLINE int64_t iolat_elapsed_ns(iolat_time start)
{
    iolat_clock clock = {IOLAT_LOAD(iolat_private_clock.scale)};
    if (IOLAT_UNLIKELY(clock.scale <= 0))
        return iolat_between_ns(start, iolat_private_now());
    return iolat_clock_between_ns(clock, start, iolat_clock_read(clock));
}

/* The instant ns nanoseconds after time. It divides, so keep it off hot paths. */
IOLAT_API iolat_time iolat_time_add_ns(iolat_time time, int64_t ns);

#endif
