/* What is known of operations that another tool timed, where it left no histogram of them. */
#ifndef MODEL_DIGEST_H
#define MODEL_DIGEST_H

#include "model/hist.h"

enum {
    MOST_DIGEST_PERCENTILES = 32,
    WIDEST_BUCKET = 30 /* one figure stands for a bucket that is up to this part of it wide */
};

/* The least and the most that a percentile can be. */
struct bounds {
    double percent;
    int64_t low_ns;
    int64_t high_ns;
};

/* It is one block of memory, to free. It has at least one operation. */
struct digest {
    iolat_summary summary;
    size_t count;
    struct bounds percentiles[MOST_DIGEST_PERCENTILES]; /* rising */
};

struct digest *digest_new(iolat_summary summary);
struct digest *digest_copy(const struct digest *digest); /* NULL for NULL */
struct digest *digest_of_hist(const struct hist *hist);  /* NULL if it is empty */

/* Narrows the bounds to the extremes. False if there is no room, or it is out of order. */
bool digest_append(struct digest *digest, struct bounds bounds);

/* Any percentile: it lies between the stated ones on either side of it. */
struct bounds digest_percentile(const struct digest *digest, double percent);

/* The digest's, or if that is NULL, the histogram's: one figure, or a wide bucket's edges. */
struct bounds percentile_bounds(const iolat_hist *dense, const struct digest *digest,
                                double percent);

/* Whether the bounds are as close as a histogram's bucket, so that one figure will do. */
static inline bool bounds_are_tight(struct bounds bounds)
{
    return bounds.high_ns - bounds.low_ns <= bounds.high_ns / 64;
}

/* A percentile of a mixture lies between those of its parts. False if the count would pass 2^63. */
bool digest_add(struct digest *sum, const struct digest *other);

#endif
