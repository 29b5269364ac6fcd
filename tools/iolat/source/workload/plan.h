/* The order in which one job visits the blocks. */
#ifndef SOURCE_WORKLOAD_PLAN_H
#define SOURCE_WORKLOAD_PLAN_H

#include "source/workload/extents.h"
#include "source/workload/random.h"
#include "source/workload/workload.h"

enum order {
    ORDER_RANDOM,     /* any block of the target, with repeats */
    ORDER_SEQUENTIAL, /* the job's own share, again and again */
    ORDER_SHUFFLED,   /* the job's own share, each block once a pass */
};

struct plan {
    struct extents extents;
    enum order order;
    uint64_t random;
    int64_t first_block; /* the job's share */
    int64_t blocks;
    int64_t position; /* within the pass */
    uint64_t shuffle_key;
};

struct plan plan_make(const struct workload *workload, const struct extents *extents, int64_t job);

/* The block at a position of this pass, counted from the start of the share. */
int64_t plan_shuffle(const struct plan *plan, int64_t position);

static inline int64_t plan_next_offset(struct plan *plan)
{
    if (plan->order == ORDER_RANDOM)
        return extents_offset(&plan->extents, random_below(&plan->random, plan->extents.blocks));
    int64_t block = plan->position;
    if (plan->order == ORDER_SHUFFLED)
        block = plan_shuffle(plan, block);
    if (++plan->position == plan->blocks) {
        plan->position = 0;
        plan->shuffle_key = random_next(&plan->random);
    }
    return extents_offset(&plan->extents, plan->first_block + block);
}

#endif
