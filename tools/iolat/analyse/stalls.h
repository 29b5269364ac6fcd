/* Stalls: operations that took far longer than is usual for their kind, through no fault of ours.
 */
#ifndef ANALYSE_STALLS_H
#define ANALYSE_STALLS_H

#include "model/result.h"

/* Whether one of a result's slowest or unfinished operations is a stall. */
bool is_stall(const struct result *result, const struct operation *operation);

/* The least latency that is a stall in a series. It may be NULL. */
int64_t stall_floor_ns(const struct result *result, const struct series *series);

/* Whether iolat was held up itself. A histogram does not say which operations that made slow. */
static inline bool lost_the_cpu(const struct result *result)
{
    return result_has_warning(result, "paused") || result_has_warning(result, "scheduler-tail");
}

/* Whether a series' slowest operation is long enough to be one. */
bool holds_a_stall(const struct result *result, const struct series *series);

/* Adds the finding "stuck", for what has not returned. */
void find_stuck(const struct result *result, struct warnings *findings);

/* Adds a finding "stall" for each of the worst few, and one that counts them if there are more. */
void find_stalls(const struct result *result, struct warnings *findings);

#endif
