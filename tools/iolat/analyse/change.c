#include "analyse/change.h"

#include <math.h>
#include <stdlib.h>

/* The bucket of the nth slowest operation, within the extremes. */
static iolat_range nth_slowest(const iolat_hist *hist, double nth)
{
    iolat_summary summary = iolat_hist_summary(hist);
    iolat_layout layout = iolat_hist_layout(hist);
    double percent = 100 * (1 - (nth - 0.5) / (double)summary.count);
    size_t index = iolat_layout_index(layout, dense_percentile(hist, percent));
    return (iolat_range){.low_ns = max64(iolat_layout_low_ns(layout, index), summary.min_ns),
                         .high_ns = min64(iolat_layout_high_ns(layout, index), summary.max_ns)};
}

/* A percentile, with its 95% confidence interval. Too few samples leave an end at 0 or infinity. */
struct estimate {
    double least_ns;
    double ns;
    double most_ns;
    bool supported;
};

/* The ends are the outer edges of buckets, because values in neighbouring ones can be 1 ns apart.
 */
static struct estimate estimate_of(const iolat_hist *hist, double percent)
{
    double count = (double)iolat_hist_count(hist);
    double beyond = count * (1 - percent / 100);
    double most_beyond = count_by_chance(beyond, count, Z);
    double least_beyond = count_by_chance(beyond, count, -Z);
    return (struct estimate){
        most_beyond < count ? (double)nth_slowest(hist, ceil(most_beyond)).low_ns : 0,
        (double)dense_percentile(hist, percent),
        least_beyond >= 1 ? (double)nth_slowest(hist, floor(least_beyond)).high_ns : INFINITY,
        iolat_percentile_supported(iolat_hist_count(hist), percent),
    };
}

static int by_whole(const void *left, const void *right)
{
    float a = ((const struct level *)left)->whole_ns;
    float b = ((const struct level *)right)->whole_ns;
    return (a > b) - (a < b);
}

/* Sorts the levels, whose order means nothing. */
static double middle_run_ns(const struct history *history, size_t gate)
{
    qsort(history->levels[gate], history->runs, sizeof(struct level), by_whole);
    return history->levels[gate][history->runs / 2].whole_ns;
}

/*
 * In a sum, a slow run of B counts for little, as it did few operations, and one bad run of A sets
 * the tail. Runs in unlike layouts round their percentiles differently, so only their sums compare.
 */
static bool middle_run_rose(const struct sample *before, const struct sample *after, size_t gate,
                            double threshold_percent)
{
    return iolat_layout_equal(hist_layout(before->series->hist),
                              hist_layout(after->series->hist)) &&
           rose_by(middle_run_ns(before->history, gate), middle_run_ns(after->history, gate),
                   threshold_percent);
}

/*
 * A Mann-Whitney test at 97.5%, which counts the pairs of runs in which the later is not the
 * slower. Where the runs are too few for it, how each varied within itself stands in for more runs.
 */
static bool runs_are_slower(const struct history *earlier, const struct history *later, size_t gate,
                            double margin_percent)
{
    double pairs = (double)earlier->runs * (double)later->runs;
    double runs = (double)(earlier->runs + later->runs);
    double allowed = pairs / 2 - Z * sqrt(pairs * (runs + 1) / 12) - 0.5;
    bool enough = allowed >= 0;
    double exceptions = 0;
    for (size_t i = 0; i < earlier->runs; i++) {
        for (size_t j = 0; j < later->runs; j++) {
            struct level a = earlier->levels[gate][i];
            struct level b = later->levels[gate][j];
            exceptions += enough ? !rose_by(a.whole_ns, b.whole_ns, margin_percent)
                                 : !rose_by(a.high_ns, b.low_ns, margin_percent);
        }
    }
    return exceptions <= (enough ? allowed : pairs / 20);
}

static double mean_ns(const iolat_hist *hist)
{
    iolat_summary summary = iolat_hist_summary(hist);
    return (double)summary.sum_ns / (double)summary.count;
}

/* A bucket that is wider than the threshold can hide the whole rise, but not from an exact mean. */
static bool may_hide_rise(const iolat_hist *before, const iolat_hist *after, struct gate gate)
{
    double count = (double)iolat_hist_count(before);
    iolat_range bucket = nth_slowest(before, floor(count * (1 - gate.percent / 100)) + 1);
    double low_ns = (double)bucket.low_ns;
    return rose_by(low_ns, (double)bucket.high_ns, gate.threshold_percent) &&
           rose_by(low_ns, (double)dense_percentile(after, gate.percent), gate.threshold_percent) &&
           (iolat_hist_summary(before).extremes_are_bounds ||
            iolat_hist_summary(after).extremes_are_bounds ||
            rose_by(mean_ns(before), mean_ns(after), gate.threshold_percent));
}

enum outcome judge_percentile(const struct sample *before, const struct sample *after, size_t gate)
{
    if (!before->history->runs || !after->history->runs)
        return OUTCOME_TOO_FEW;
    struct gate asked = before->side->gates->items[gate];
    double threshold = asked.threshold_percent;
    struct estimate a = estimate_of(before->hist, asked.percent);
    struct estimate b = estimate_of(after->hist, asked.percent);
    bool supported = a.supported && b.supported;
    /* With no margin, a rise that is surely 1% and by chance 100% would count as sure. */
    double margin = threshold / 4;

    bool rose = rose_by(a.ns, b.ns, threshold) || middle_run_rose(before, after, gate, threshold);
    if (rose && rose_by(a.most_ns, b.least_ns, supported ? margin : threshold) &&
        runs_are_slower(before->history, after->history, gate, margin))
        return OUTCOME_REGRESSION;
    if (rose || may_hide_rise(before->hist, after->hist, asked) ||
        rose_by(a.supported ? a.ns : a.least_ns, b.supported ? b.ns : b.most_ns, threshold))
        return supported ? OUTCOME_NOISE : OUTCOME_TOO_FEW;
    bool fell = supported && rose_by(b.ns, a.ns, threshold) &&
                rose_by(b.most_ns, a.least_ns, margin) &&
                runs_are_slower(after->history, before->history, gate, margin);
    return fell ? OUTCOME_IMPROVED : OUTCOME_OK;
}
