/* From one cumulative result of a source to the next: what is new, and the timeline of it. */
#ifndef ANALYSE_LIVE_H
#define ANALYSE_LIVE_H

#include "model/result.h"

struct step {
    bool keeps_timeline;
    /* If it lasts, the step ends with this stretch of the result, in which nothing was counted. */
    int64_t blank_from_ns;
    int64_t blank_to_ns;
};

/* How far before (or NULL) had counted, on the clock of now; 0 if it is of another start. */
int64_t live_seen_ns(const struct result *before, const struct result *now);

/*
 * Moves the intervals of before, which it frees and which may be NULL, to now, and adds one to each
 * series that has been counting. So a series' intervals always add up to it. Their number is
 * bounded: past the most, older neighbours are joined.
 *
 * Returns what is new: a series for each that has counted something since before, with the time
 * that this took as its elapsed_ns, and the facts that a selection can name. If before is of
 * another start, as after a reset, all of now is new.
 */
struct result *live_advance(struct result *now, struct result *before, struct step step);

#endif
