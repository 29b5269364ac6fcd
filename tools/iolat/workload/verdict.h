/* Whether a 99th percentile is under a threshold, as far as the samples can tell. */
#ifndef WORKLOAD_VERDICT_H
#define WORKLOAD_VERDICT_H

#include "result/result.h"

enum outcome {
    OUTCOME_PASS,
    OUTCOME_FAIL,
    OUTCOME_UNDECIDED
};

/* How many latencies are at or over the threshold, to within a bucket. */
uint64_t verdict_slow_count(const iolat_hist *hist, int64_t threshold_ns);

/* Each answer needs 95% confidence that the share of slow operations is on its side of 1%. */
enum outcome verdict_of(uint64_t slow, uint64_t count);

/* Whether so many are slow that no more samples are needed. Safe to ask again and again. */
bool verdict_is_hopeless(uint64_t slow, uint64_t count);

#endif
