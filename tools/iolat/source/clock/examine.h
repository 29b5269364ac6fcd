/* All that `iolat clock` measures. */
#ifndef SOURCE_CLOCK_EXAMINE_H
#define SOURCE_CLOCK_EXAMINE_H

#include "model/result.h"
#include "source/clock/machine.h"
#include "util/cpu.h"

struct examination {
    enum clock_row chosen; /* the clock that gets the full duration, and a histogram */
    int64_t duration_ns;
    double cutoff_percent;
    int64_t cpu;      /* that the thread is pinned to; CURRENT_CPU if it is not */
    int64_t priority; /* real-time; 0 for none */
    struct cpus cpus; /* that it could use before */
    double cached_read_ns;
};

/* What reading 8 kB from the page cache takes, for the costs to be set against; 0 if it fails. */
double clock_cached_read_ns(const struct machine *machine);

/* Adds the series and the section "clock" to a result, or as much as an interrupt allows. */
void clock_examine(const struct machine *machine, const struct examination *plan,
                   struct result *result);

#endif
