/*
 * Stalls that only the histograms show. Other tools keep no list of the slowest operations, and
 * one stall of many threads fills ours.
 */
#ifndef ANALYSE_UNLISTED_H
#define ANALYSE_UNLISTED_H

#include "model/result.h"

struct unlisted_stall {
    const struct series *series;
    const struct interval *interval; /* in which it ended; NULL if that is not known */
    int64_t latency_ns;
    bool is_rough; /* the latency is a bucket's bound */
};

struct unlisted_stalls LIST(struct unlisted_stall);

/* The longest few that overlap neither one another nor a listed operation. Free the items. */
struct unlisted_stalls unlisted_stalls_of(const struct result *result, size_t most);

/* A stretch of the run, in time since its start. */
struct extent {
    double from_ns, to_ns;
};

/* Somewhere in this it lay. All of time, if it has no interval. */
struct extent extent_of_stall(const struct unlisted_stall *stall);

#endif
