/* Fast pseudo-random numbers, for offsets and for data. */
#ifndef SOURCE_WORKLOAD_RANDOM_H
#define SOURCE_WORKLOAD_RANDOM_H

#include <stdint.h>

/* SplitMix64: any state is a good one, and no value repeats within 2^64 draws. */
static inline uint64_t random_next(uint64_t *state)
{
    uint64_t mixed = *state += UINT64_C(0x9e3779b97f4a7c15);
    mixed = (mixed ^ mixed >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    mixed = (mixed ^ mixed >> 27) * UINT64_C(0x94d049bb133111eb);
    return mixed ^ mixed >> 31;
}

/* A number in [0, limit), with no division. */
static inline int64_t random_below(uint64_t *state, int64_t limit)
{
    return (int64_t)((unsigned __int128)random_next(state) * (uint64_t)limit >> 64);
}

#endif
