/*
 * Where a percentile stood in one run, and how far its intervals show that it moved.
 *
 * low_ns and whole_ns never fall when an operation is made slower. change.h depends on that.
 */
#ifndef ANALYSE_LEVEL_H
#define ANALYSE_LEVEL_H

#include "model/result.h"

/* Floats, because one is kept for every gate of every series of every run. */
struct level {
    float low_ns;   /* in the run's best stretch, or without its worst burst */
    float whole_ns; /* over the whole run */
    float high_ns;  /* in its worst stretch, or what another run of that disk could well show */
};

/* Whether the share of operations over some latency surely differs between two intervals. */
bool run_wandered(const struct series *run);

/* The series must hold an operation. Without intervals, the three figures are equal. */
struct level level_of(const struct series *run, bool wandered, double percent);

/* What the machine's state can add to a latency for a whole run, behind so many other operations.
 */
double drift_ns(double level_ns, double queued);

/* The count that chance can make of an expected one, out of all: so many deviations off it. */
double count_by_chance(double expected, double all, double deviations);

#endif
