#include "analyse/unlisted.h"

#include "analyse/stalls.h"
#include "util/units.h"

#include <math.h>
#include <stdlib.h>

static const struct extent any_time = {-INFINITY, INFINITY};

struct extent extent_of_stall(const struct unlisted_stall *stall)
{
    if (!stall->interval)
        return any_time;
    double start_ns = (double)stall->interval->start_ns;
    return (struct extent){start_ns - (double)stall->latency_ns,
                           start_ns + (double)stall->interval->elapsed_ns};
}

static struct extent extent_of_operation(const struct result *result,
                                         const struct operation *operation)
{
    int64_t began_ns = date_ns(or_empty(operation->time));
    if (!began_ns || !result->started_unix_ns)
        return any_time;
    double from_ns = (double)began_ns - (double)result->started_unix_ns;
    return (struct extent){from_ns, from_ns + (double)operation->latency_ns.value};
}

static bool meet(struct extent a, struct extent b)
{
    return a.from_ns < b.to_ns && b.from_ns < a.to_ns;
}

/* An interval's maximum can be a bound, though never twice the truth. */
static bool may_be_listed(const struct result *result, const struct unlisted_stall *stall)
{
    EACH(operation, result->slowest)
        if (operation->latency_ns.value >= stall->latency_ns / 2 &&
            meet(extent_of_operation(result, operation), extent_of_stall(stall)))
            return true;
    return false;
}

/* The slowest of each interval that surely holds a stall, and the series' own slowest. */
static void add_candidates(const struct result *result, const struct series *series,
                           struct unlisted_stalls *all)
{
    iolat_summary summary = series_summary(series);
    int64_t floor_ns = stall_floor_ns(result, series);
    struct unlisted_stall worst = {series, NULL, summary.max_ns, summary.extremes_are_bounds};
    int64_t to_beat_ns = summary.max_ns / 2;
    EACH(interval, series->intervals) {
        iolat_summary own = interval->hist->summary;
        if (own.count && own.max_ns > to_beat_ns) {
            worst.interval = interval;
            to_beat_ns = own.max_ns;
        }
    }
    APPEND(*all, worst);
    EACH(interval, series->intervals) {
        iolat_summary own = interval->hist->summary;
        int64_t least_ns =
            own.extremes_are_bounds
                ? iolat_layout_low_ns(INTERVAL_LAYOUT,
                                      iolat_layout_index(INTERVAL_LAYOUT, own.max_ns))
                : own.max_ns;
        if (own.count && least_ns >= floor_ns && interval != worst.interval)
            APPEND(*all,
                   (struct unlisted_stall){series, interval, min64(own.max_ns, summary.max_ns),
                                           own.extremes_are_bounds});
    }
}

static int longest_first(const void *left, const void *right)
{
    const struct unlisted_stall *a = left;
    const struct unlisted_stall *b = right;
    return a->latency_ns != b->latency_ns
               ? (a->latency_ns < b->latency_ns) - (a->latency_ns > b->latency_ns)
               : a->is_rough - b->is_rough;
}

struct unlisted_stalls unlisted_stalls_of(const struct result *result, size_t most)
{
    struct unlisted_stalls all = {0};
    if (!most || lost_the_cpu(result))
        return all;
    EACH(series, result->series)
        if (holds_a_stall(result, *series))
            add_candidates(result, *series, &all);
    if (all.count)
        qsort(all.items, all.count, sizeof *all.items, longest_first);
    size_t kept = 0;
    for (size_t i = 0; i < all.count && kept < most; i++) {
        bool is_new = !may_be_listed(result, &all.items[i]);
        for (size_t j = 0; j < kept && is_new; j++)
            is_new = !meet(extent_of_stall(&all.items[j]), extent_of_stall(&all.items[i]));
        if (is_new)
            all.items[kept++] = all.items[i];
    }
    all.count = kept;
    return all;
}
