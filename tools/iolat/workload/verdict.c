#include "workload/verdict.h"

#include <math.h>

#define SLOW_SHARE 0.01
#define DOUBT 0.05

uint64_t verdict_slow_count(const iolat_hist *hist, int64_t threshold_ns)
{
    uint64_t slow = 0;
    int64_t max_ns = iolat_hist_summary(hist).max_ns;
    iolat_range bucket;
    for (size_t cursor = 0; iolat_hist_next(hist, &cursor, &bucket);)
        slow += min64(bucket.high_ns - 1, max_ns) >= threshold_ns ? bucket.count : 0;
    return slow;
}

/* The binomial chance of this many slow ones, or of a number still further from 1% of count. */
static double tail_chance(uint64_t slow, uint64_t count)
{
    double n = (double)count;
    double step = (double)slow > n * SLOW_SHARE ? 1 : -1;
    double total = 0;
    double k = (double)slow;
    while (k >= 0 && k <= n) {
        double chance = exp(lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1) +
                            k * log(SLOW_SHARE) + (n - k) * log1p(-SLOW_SHARE));
        total += chance;
        if (chance <= total * 1e-9)
            break;
        k += step;
    }
    return total;
}

enum outcome verdict_of(uint64_t slow, uint64_t count)
{
    /* A slow first operation or two say more about the start than about the disk. */
    bool over = (double)slow > (double)count * SLOW_SHARE;
    if (tail_chance(slow, count) > DOUBT || (over && slow < 3))
        return OUTCOME_UNDECIDED;
    return over ? OUTCOME_FAIL : OUTCOME_PASS;
}

bool verdict_is_hopeless(uint64_t slow, uint64_t count)
{
    return slow * 10 >= count && slow && tail_chance(slow, count) < 1e-9;
}
