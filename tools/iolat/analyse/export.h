/*
 * From each cumulative result of a source to what a monitoring system may be told: counters that
 * only grow, a bounded number of series, and the source's signs of life.
 */
#ifndef ANALYSE_EXPORT_H
#define ANALYSE_EXPORT_H

#include "model/result.h"

/* Start with all zeros. */
struct exporter {
    int64_t period_ns; /* set this: how often results come; 0 if only one does */

    struct result *seen;    /* the last result, with no figure lower than it ever was */
    struct result *retired; /* every series that is exported, with what the source no longer has */
    size_t transients;      /* of those, the ones that name a file or a process */
    uint64_t count;
    struct health health;
};

/*
 * Returns a new result, whose series also hold what was counted before a reset or a restart. Past
 * the first hundred series of files and processes, further ones are added up as "(others)".
 * A sum of several inputs, or a sweep, can lose a part for good, and keeps its series as they are.
 */
struct result *export_advance(struct exporter *exporter, const struct result *now);

/* The last one again, for a source that has gone. NULL if it never had a life to lose. */
struct result *export_as_dead(struct exporter *exporter);

void export_clear(struct exporter *exporter);

#endif
