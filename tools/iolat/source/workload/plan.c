#include "source/workload/plan.h"

struct plan plan_make(const struct workload *workload, const struct extents *extents, int64_t job)
{
    struct plan plan = {.extents = *extents, .order = ORDER_SEQUENTIAL};
    /* A repeat would be read from the cache, or be merged there with the write before it. */
    bool once_a_pass = workload->cache == CACHE_COLD || workload_is_neighbour(workload);
    if (workload->pattern == PATTERN_RANDOM)
        plan.order = once_a_pass ? ORDER_SHUFFLED : ORDER_RANDOM;

    uint64_t seeds = (uint64_t)workload->seed;
    for (int64_t i = 0; i <= job; i++)
        plan.random = random_next(&seeds);
    plan.shuffle_key = random_next(&plan.random);

    int64_t shares = min64(workload->jobs, extents->blocks);
    int64_t share = job % shares;
    int64_t spare = extents->blocks % shares;
    plan.blocks = extents->blocks / shares + (share < spare);
    plan.first_block = extents->blocks / shares * share + min64(share, spare);
    /* From the start, each step of a sweep would find what the last one left in the disk's cache.
     */
    if (workload->swept && plan.order == ORDER_SEQUENTIAL)
        plan.position = random_below(&plan.random, plan.blocks);
    return plan;
}

/*
 * Each step is a bijection of the numbers under the next power of two. Repeating until the number
 * falls within the share makes it a bijection of the share, which needs no table.
 */
int64_t plan_shuffle(const struct plan *plan, int64_t position)
{
    unsigned bits = 64 - (unsigned)__builtin_clzll((uint64_t)plan->blocks);
    uint64_t mask = (UINT64_C(1) << bits) - 1;
    uint64_t block = (uint64_t)position;
    do {
        uint64_t keys = plan->shuffle_key;
        for (int round = 0; round < 3; round++) {
            uint64_t key = random_next(&keys);
            block = (block * (key | 1) + (key >> 20)) & mask;
            block ^= block >> (bits / 2 + 1);
        }
    } while (block >= (uint64_t)plan->blocks);
    return (int64_t)block;
}
