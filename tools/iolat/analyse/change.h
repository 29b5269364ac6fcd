/*
 * Whether a percentile rose by more than chance explains. docs/compare.md has the method.
 *
 * Every figure taken from B is a rank statistic or a total, which cannot fall when an operation
 * gets slower, and it is held against limits that come from A alone. So slowing B never lightens
 * the outcome. A variance of B would break that.
 */
#ifndef ANALYSE_CHANGE_H
#define ANALYSE_CHANGE_H

#include "analyse/side.h"

/* In rising order of weight in the verdict. */
enum outcome {
    OUTCOME_SHOWN, /* it has no threshold */
    OUTCOME_OK,
    OUTCOME_IMPROVED,
    OUTCOME_TOO_FEW, /* the samples prove neither that it holds nor that it does not */
    OUTCOME_NOISE,   /* past the threshold, but something other than the disk could explain that */
    OUTCOME_REGRESSION,
};

/* The normal distribution's 97.5th percentile. */
#define Z 1.96

static inline bool rose_by(double before, double after, double percent)
{
    return after > before && (after - before) * 100 >= before * percent;
}

/* The gate is a place in the sides' gates, and must have a threshold. */
enum outcome judge_percentile(const struct sample *before, const struct sample *after, size_t gate);

#endif
