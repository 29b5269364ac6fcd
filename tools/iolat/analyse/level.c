#include "analyse/level.h"

#include <math.h>
#include <stdlib.h>

/* A run has many intervals, and chance alone should make none of them stand out. */
#define DEVIATIONS 3.0

/* Good and bad stretches move a level by at most this factor, so they hide no large change. */
#define MOST_WANDER 2.0

/*
 * A machine can stay in one state for a whole run: a busy sibling core, a clock speed, the host's
 * choice of CPU. Those add microseconds to an operation, however long the disk takes, and in
 * a queue each operation also waits for what they add to those ahead of it.
 */
#define DRIFT_NS 20e3
#define DRIFT_PER_QUEUED_NS 1e3
#define MOST_DRIFT 0.5

enum {
    ONE_STRAY_IN = 16,      /* of so many intervals, one at each end is set aside */
    INTERVALS_FOR_BURST = 8 /* with fewer, two neighbours are too much of the run to set aside */
};

/* The arcsine of the root of a binomial share is close to normal, even for counts near 0. */
double count_by_chance(double expected, double all, double deviations)
{
    double angle = asin(sqrt(fmin(expected / all, 1))) + deviations / (2 * sqrt(all));
    double root = sin(fmin(fmax(angle, 0), M_PI_2));
    return root * root * all;
}

/* An interval's buckets are up to 25% wide, so this interpolates. */
static double value_at(const struct hist *hist, double rank)
{
    for (struct hist_walk walk = {0}; hist_next(hist, &walk);) {
        double low_ns = (double)max64(walk.bucket.low_ns, hist->summary.min_ns);
        double high_ns = (double)min64(walk.bucket.high_ns, hist->summary.max_ns);
        if (rank <= (double)walk.bucket.count)
            return low_ns + (high_ns - low_ns) * rank / (double)walk.bucket.count;
        rank -= (double)walk.bucket.count;
    }
    return (double)hist->summary.max_ns;
}

static int by_value(const void *left, const void *right)
{
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

/*
 * With side 1, a value that the percentile was surely under for a stretch of the run; with -1, one
 * that it was surely over. NAN if no interval holds enough operations to say.
 */
static double stretch_bound(const struct series *run, double percent, int side)
{
    double *bounds = must(calloc(run->intervals.count + 1, sizeof *bounds));
    size_t count = 0;
    for (size_t i = 0; i < run->intervals.count; i++) {
        const struct hist *hist = run->intervals.items[i].hist;
        double all = (double)hist->summary.count;
        double rank = all ? count_by_chance(all * percent / 100, all, side * DEVIATIONS) : 0;
        if (rank >= 1 && rank <= all - 1)
            bounds[count++] = side * value_at(hist, rank);
    }
    qsort(bounds, count, sizeof *bounds, by_value);
    double bound = count ? side * bounds[count / ONE_STRAY_IN] : NAN;
    free(bounds);
    return bound;
}

/* An interval's operations, and those of them that are in or over some bucket. */
struct tally {
    double all;
    double slow;
    iolat_hist *hist;
};

/* One for each interval, with nothing counted as slow yet. */
static struct tally *tallies_new(const struct series *run)
{
    struct tally *parts = must(calloc(run->intervals.count + 1, sizeof *parts));
    for (size_t i = 0; i < run->intervals.count; i++) {
        const struct hist *hist = run->intervals.items[i].hist;
        parts[i] = (struct tally){(double)hist->summary.count, 0, hist_unpack(hist)};
    }
    return parts;
}

static void tallies_free(struct tally *parts)
{
    for (struct tally *part = parts; part->hist; part++)
        iolat_hist_free(part->hist);
    free(parts);
}

static void tally_bucket(const struct series *run, size_t index, struct tally *parts)
{
    for (size_t i = 0; i < run->intervals.count; i++)
        parts[i].slow += (double)iolat_hist_bucket(parts[i].hist, index);
}

static bool slow_without_any_two(const struct tally *parts, size_t count, double share)
{
    struct tally sum = {0};
    for (size_t i = 0; i < count; i++)
        sum = (struct tally){sum.all + parts[i].all, sum.slow + parts[i].slow, NULL};
    for (size_t i = 1; i < count; i++)
        if (sum.slow - parts[i - 1].slow - parts[i].slow <
            share * (sum.all - parts[i - 1].all - parts[i].all))
            return false;
    return true;
}

/*
 * One hiccup delays all that is in flight or falls due, and can straddle two intervals. This is the
 * percentile without the two neighbours that raise it most, rounded up to a bucket's edge.
 */
static double without_burst(const struct series *run, double percent)
{
    size_t count = run->intervals.count;
    if (count < INTERVALS_FOR_BURST)
        return NAN;
    struct tally *parts = tallies_new(run);
    size_t index = iolat_layout_index(INTERVAL_LAYOUT, run->hist->summary.max_ns);
    for (; index > 0; index--) {
        tally_bucket(run, index, parts);
        if (slow_without_any_two(parts, count, 1 - percent / 100))
            break;
    }
    tallies_free(parts);
    return (double)iolat_layout_high_ns(INTERVAL_LAYOUT, index);
}

bool run_wandered(const struct series *run)
{
    iolat_summary summary = run->hist->summary;
    size_t first = iolat_layout_index(INTERVAL_LAYOUT, summary.min_ns);
    size_t index = iolat_layout_index(INTERVAL_LAYOUT, summary.max_ns);
    struct tally *parts = tallies_new(run);
    bool differs = false;
    for (; index > first && !differs; index--) {
        tally_bucket(run, index, parts);
        double least = 1;
        double most = 0;
        for (struct tally *part = parts; part < parts + run->intervals.count; part++) {
            if (part->all == 0)
                continue;
            /* One operation either way covers the approximation's error at counts near 0. */
            double up = count_by_chance(part->slow + 1, part->all, DEVIATIONS);
            double down = count_by_chance(fmax(part->slow - 1, 0), part->all, -DEVIATIONS);
            least = fmin(least, up / part->all);
            most = fmax(most, down / part->all);
        }
        differs = most > least;
    }
    tallies_free(parts);
    return differs;
}

double drift_ns(double level_ns, double queued)
{
    return fmin(level_ns * MOST_DRIFT, DRIFT_NS + queued * DRIFT_PER_QUEUED_NS);
}

static double mean_queued(const struct series *run)
{
    double busy_ns = (double)run->hist->summary.sum_ns;
    return run->elapsed_ns ? fmax(0, busy_ns / (double)run->elapsed_ns - 1) : 0;
}

/* fmin and fmax pass over a NAN. */
struct level level_of(const struct series *run, bool wandered, double percent)
{
    double whole_ns = (double)hist_percentile(run->hist, percent);
    double best_ns = stretch_bound(run, percent, 1);
    double worst_ns = stretch_bound(run, percent, -1);
    double low_ns = fmax(fmin(best_ns, whole_ns), whole_ns / MOST_WANDER);
    double high_ns = whole_ns + (wandered ? drift_ns(whole_ns, mean_queued(run)) : 0);
    if (wandered && worst_ns > best_ns)
        high_ns = fmax(high_ns, fmin(worst_ns, whole_ns * MOST_WANDER));
    return (struct level){(float)fmin(low_ns, without_burst(run, percent)), (float)whole_ns,
                          (float)high_ns};
}
