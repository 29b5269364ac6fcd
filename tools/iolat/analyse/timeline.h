/*
 * When the parts of a merged series were counted.
 *
 * Its elapsed time is the time during which at least one part was counting. So runs one after
 * another add their times, runs side by side add their rates, and gaps count for nothing.
 */
#ifndef ANALYSE_TIMELINE_H
#define ANALYSE_TIMELINE_H

#include "model/result.h"

struct timeline;

struct timeline *timeline_new(void);

/*
 * Adds a series of the input with this number. An input with no start time (0) is taken to overlap
 * with no other, and its intervals are laid over the start of the sum.
 */
void timeline_add(struct timeline *timeline, const struct series *series, int64_t started_unix_ns,
                  size_t input);

/*
 * Gives the merged series its elapsed time and its intervals, and frees the timeline. False if that
 * time may be too long, because thousands of separate runs came out of order.
 */
bool timeline_finish(struct timeline *timeline, struct series *merged, int64_t started_unix_ns);

#endif
