/*
 * What percentiles cannot show: stalls, failed operations, and the few operations after a rest.
 * As in change.h, B gives only totals and extremes, and the limits come from A.
 */
#ifndef ANALYSE_BLIND_SPOTS_H
#define ANALYSE_BLIND_SPOTS_H

#include "analyse/change.h"

struct judgement {
    enum outcome outcome;
    double value[2]; /* of A and B */
};

/* The values are the percentage of the time that went to operations far slower than A's. */
struct judgement judge_stalls(const struct sample *before, const struct sample *after);

/* The values are the percentage of the operations that failed. */
struct judgement judge_errors(const struct series *before, const struct series *after);

/* The values are A's slowest, and B's fastest for a regression or its slowest for one stall. */
struct judgement judge_rested(const struct hist *before, const struct hist *after);

#endif
