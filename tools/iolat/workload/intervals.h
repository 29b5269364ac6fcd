/* A series over time, in bounded memory: the intervals always add up to its total. */
#ifndef WORKLOAD_INTERVALS_H
#define WORKLOAD_INTERVALS_H

#include "result/result.h"

enum {
    MOST_INTERVALS = 240
};

/*
 * Takes the running total of a series, and turns it into what is new since the last call. Adds that
 * to the series, and to its intervals. Past the most, two become one; the last quarter stay as they
 * are.
 */
void intervals_advance(struct series *series, iolat_hist *total, struct interval interval,
                       size_t most);

#endif
