#include "analyse/live.h"

#include <stdlib.h>

enum {
    INTERVAL_BUDGET = 48000, /* for all series together */
    FEWEST_INTERVALS = 8
};

/* Always joining the shortest keeps the older ones about equally long. The last quarter stay. */
static void join_shortest_pair(struct intervals *intervals)
{
    struct interval *pair = intervals->items;
    struct interval *end = intervals->items + intervals->count;
    for (struct interval *next = pair + 1; next + 1 < end - intervals->count / 4; next++)
        if (next[0].elapsed_ns + next[1].elapsed_ns < pair[0].elapsed_ns + pair[1].elapsed_ns)
            pair = next;
    hist_add(&pair[0].hist, pair[1].hist, INTERVAL_LAYOUT);
    free(pair[1].hist);
    pair[0].elapsed_ns += pair[1].elapsed_ns;
    pair[0].errors += pair[1].errors;
    memmove(pair + 1, pair + 2, (size_t)(end - pair - 2) * sizeof *pair);
    intervals->count--;
}

/* gained is NULL if nothing was counted. */
static void add_interval(struct series *series, const struct series *gained, int64_t from_ns,
                         int64_t to_ns, size_t most)
{
    iolat_hist *coarse = gained ? hist_unpack_into(gained->hist, INTERVAL_LAYOUT) : NULL;
    while (series->intervals.count >= most)
        join_shortest_pair(&series->intervals);
    APPEND(series->intervals,
           (struct interval){from_ns, to_ns - from_ns, gained ? gained->errors : 0,
                             gained ? hist_pack(coarse) : hist_empty(INTERVAL_LAYOUT)});
    iolat_hist_free(coarse);
}

/* Adds to change what a series has that it did not have earlier. NULL if that is nothing. */
static struct series *add_gain(struct result *change, struct series *series, struct series *earlier)
{
    uint64_t count = earlier ? earlier->hist->summary.count : 0;
    uint64_t errors = earlier ? earlier->errors : 0;
    if (series->hist->summary.count == count && series->errors == errors)
        return NULL;
    struct hist *hist = hist_copy(series->hist);
    if (earlier && (series->errors < errors || !hist_subtract(&hist, earlier->hist))) {
        /* A count that was read while it moved can be too low for once. The earlier one stands. */
        free(series->hist);
        series->hist = hist_copy(earlier->hist);
        series->errors = errors;
        free(hist);
        return NULL;
    }
    struct series *gained = result_add_series(change, labels_copy(series->labels), hist);
    gained->errors = series->errors - errors;
    return gained;
}

static void advance_series(struct result *change, struct series *series, struct series *earlier,
                           int64_t from_ns, struct step step, size_t most)
{
    struct series *gained = add_gain(change, series, earlier);
    if (earlier && step.keeps_timeline) {
        series->intervals = earlier->intervals;
        earlier->intervals = (struct intervals){0};
    }
    bool blanks = step.blank_to_ns > from_ns && series->to_ns > from_ns;
    int64_t to_ns = max64(blanks ? step.blank_from_ns : series->to_ns, from_ns + (gained != NULL));
    if (gained)
        gained->elapsed_ns = to_ns - from_ns;
    if (step.keeps_timeline && to_ns > from_ns)
        add_interval(series, gained, from_ns, to_ns, most);
    series->to_ns = blanks ? max64(step.blank_to_ns, to_ns) : to_ns;
    if (step.keeps_timeline && series->to_ns > to_ns)
        add_interval(series, NULL, to_ns, series->to_ns, most);
}

int64_t live_seen_ns(const struct result *before, const struct result *now)
{
    int64_t seen_ns = 0;
    if (before && before->started_unix_ns == now->started_unix_ns)
        EACH(series, before->series)
            seen_ns = max64(seen_ns, (*series)->to_ns);
    return seen_ns;
}

struct result *live_advance(struct result *now, struct result *before, struct step step)
{
    struct result *change = result_new();
    shape_copy(&environment_shape, &change->environment, &now->environment);
    shape_copy(&workload_shape, &change->workload, &now->workload);
    shape_copy(&target_shape, &change->target, &now->target);
    size_t most =
        (size_t)max64(FEWEST_INTERVALS,
                      min64(MOST_INTERVALS, INTERVAL_BUDGET / (int64_t)(now->series.count + 1)));
    if (before && before->started_unix_ns != now->started_unix_ns) {
        result_free(before);
        before = NULL;
    }
    /* A series that is new had counted nothing when the others were last seen. */
    int64_t seen_ns = live_seen_ns(before, now);
    EACH(series, now->series) {
        struct series *earlier = result_find(before, (*series)->labels);
        int64_t from_ns = earlier && earlier->to_ns ? earlier->to_ns : seen_ns;
        if ((*series)->to_ns)
            advance_series(change, *series, earlier, max64(from_ns, (*series)->from_ns), step,
                           most);
    }
    result_free(before);
    return change;
}
