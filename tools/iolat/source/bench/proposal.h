/* The method of the pg_stat_io_histogram proposal, as the benchmarks' point of comparison. */
#ifndef SOURCE_BENCH_PROPOSAL_H
#define SOURCE_BENCH_PROPOSAL_H

#include <stddef.h>
#include <stdint.h>
#include <time.h>

enum {
    PROPOSAL_BUCKETS = 16,
    PROPOSAL_FIRST_EDGE_BITS = 13 /* 8192 ns */
};

static inline int64_t proposal_now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

static inline size_t proposal_clamp(size_t index)
{
    return index < PROPOSAL_BUCKETS ? index : PROPOSAL_BUCKETS - 1;
}

static inline size_t proposal_bucket(int64_t ns)
{
    uint64_t doublings = (uint64_t)ns >> (PROPOSAL_FIRST_EDGE_BITS - 1) | 1;
    return proposal_clamp(63U ^ (unsigned)__builtin_clzll(doublings));
}

#endif
