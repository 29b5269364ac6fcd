/* Stalls: operations that took far longer than is usual for their kind, through no fault of ours.
 */
#ifndef ANALYSE_STALLS_H
#define ANALYSE_STALLS_H

#include "model/result.h"

/* Whether one of a result's slowest or unfinished operations is a stall. */
bool is_stall(const struct result *result, const struct operation *operation);

/* Whether a series' slowest operation is long enough to be one. */
bool holds_a_stall(const struct result *result, const struct series *series);

/* Adds the finding "stuck", for what has not returned. */
void find_stuck(const struct result *result, struct warnings *findings);

/* Adds a finding "stall" for each of the worst few, and one that counts them if there are more. */
void find_stalls(const struct result *result, struct warnings *findings);

#endif
