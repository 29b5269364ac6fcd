#include "workload/intervals.h"

#include <string.h>

/* Always joining the shortest neighbours keeps the older intervals about equally long. */
static void join_shortest_pair(struct series *series)
{
    struct interval *pair = series->intervals;
    struct interval *end = series->intervals + series->interval_count;
    for (struct interval *next = pair + 1; next + 1 < end - series->interval_count / 4; next++)
        if (next[0].elapsed_ns + next[1].elapsed_ns < pair[0].elapsed_ns + pair[1].elapsed_ns)
            pair = next;
    iolat_hist_merge(pair[0].hist, pair[1].hist);
    iolat_hist_free(pair[1].hist);
    pair[0].elapsed_ns += pair[1].elapsed_ns;
    pair[0].errors += pair[1].errors;
    memmove(pair + 1, pair + 2, (size_t)(end - pair - 2) * sizeof *pair);
    series->interval_count--;
}

void intervals_advance(struct series *series, iolat_hist *total, struct interval interval,
                       size_t most)
{
    iolat_hist_subtract(total, series->hist);
    iolat_hist_merge(series->hist, total);
    interval.hist = must(iolat_hist_fold(total, INTERVAL_LAYOUT));
    if (series->interval_count == most)
        join_shortest_pair(series);
    series_add_interval(series, interval);
}
