/* Whether a percentile has changed by more than chance explains. docs/compare.md has the method. */
#ifndef RESULT_CHANGE_H
#define RESULT_CHANGE_H

#include "result/result.h"

/* The logarithms of one percentile over repeated runs. All zeros holds none. */
struct spread {
    double runs;
    double mean;
    double squares; /* the sum of squared distances from the mean */
};

void spread_add(struct spread *spread, int64_t ns);

/* One side of a comparison. */
struct sample {
    const struct series *series; /* all its runs together */
    const iolat_hist *hist;      /* that series' histogram, in the layout of the other side's */
    struct spread spread;
};

/*
 * Whether the percentile is higher in later than in earlier, beyond all the noise in the two, with
 * a margin, such as 0.025, between their confidence intervals.
 */
bool surely_higher(const struct sample *later, const struct sample *earlier, double percent,
                   double margin);

#endif
