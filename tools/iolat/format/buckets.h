/* A histogram from another tool's buckets, which come with no sum, minimum or maximum. */
#ifndef FORMAT_BUCKETS_H
#define FORMAT_BUCKETS_H

#include "model/hist.h"

/* Start with an empty histogram, and the rest zero. */
struct bucket_filler {
    iolat_hist *hist;
    int64_t count;
    int64_t low_ns; /* of the first that is not empty */
    double sum_ns;  /* of their middles */
};

/* They come in rising order, and both edges are inside. False if the total would pass 2^63. */
bool fill_bucket(struct bucket_filler *filler, int64_t low_ns, int64_t high_ns, int64_t count);

/* Gives the histogram a sum, and its outer edges as bounds on its extremes. */
void finish_buckets(const struct bucket_filler *filler);

#endif
