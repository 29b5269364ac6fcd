/* The benchmarks. Each sets the section "bench" of a result, and its status. */
#ifndef SOURCE_BENCH_BENCH_H
#define SOURCE_BENCH_BENCH_H

#include "model/result.h"

/* What each bucket function costs, on three kinds of input. */
void bench_buckets(int64_t duration_ns, struct result *result);

/* What each way of timing adds to a cached read. iolat's own histograms become the series. */
void bench_overhead(int64_t duration_ns, struct result *result);

#endif
