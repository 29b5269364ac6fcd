/* Calling something in a tight loop: what a call costs, and the steps that a clock takes. */
#ifndef SOURCE_CLOCK_STEPS_H
#define SOURCE_CLOCK_STEPS_H

#include "model/result.h"
#include "source/clock/machine.h"

struct loop_cost {
    int64_t calls;
    int64_t elapsed_ns;
    double typical_ns; /* of one call in the median batch, which other processes do not inflate */
};

/* Has batch make some calls, again and again, until the time is up or the user interrupts. */
struct loop_cost time_loop(const struct machine *machine, int64_t duration_ns,
                           void (*batch)(void *context, int64_t calls), void *context);

enum {
    EXACT_STEPS_NS = 10000 /* shorter steps are counted by the nanosecond, as pg_test_timing does */
};

/* The differences between consecutive readings. */
struct steps {
    const struct clock *clock;
    struct loop_cost cost;
    iolat_hist *hist;
    int64_t last_reading_ns;
    int64_t worst_backward_ns;
    int64_t smallest_ns; /* above zero; 0 if the clock never advanced */
    int64_t largest_ns;
    uint64_t largest_count;
    double sum_of_squares;
    uint64_t exact[EXACT_STEPS_NS];
};

struct steps *steps_measure(const struct machine *machine, const struct clock *clock,
                            int64_t duration_ns);
void steps_free(struct steps *steps);

/* A row of the table of resolutions. Its statistics leave out readings that did not advance. */
struct resolution steps_resolution(const struct steps *steps);

/* The time per loop, and the exact durations until their running share reaches the cutoff. */
struct clock_loop steps_durations(const struct steps *steps, double cutoff_percent);

#endif
