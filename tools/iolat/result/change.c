#include "result/change.h"

#include <math.h>

/* The normal distribution's 97.5th percentile. */
#define Z 1.96

/* A long stall is one burst too, and must not explain itself away. */
#define MOST_BURSTINESS 9.0

void spread_add(struct spread *spread, int64_t ns)
{
    double value = log((double)max64(ns, 1));
    double distance = value - spread->mean;
    spread->runs++;
    spread->mean += distance / spread->runs;
    spread->squares += distance * (value - spread->mean);
}

static uint64_t count_from(const iolat_hist *hist, int64_t edge_ns)
{
    uint64_t count = 0;
    iolat_range bucket;
    for (size_t cursor = 0; iolat_hist_next(hist, &cursor, &bucket);)
        count += bucket.low_ns >= edge_ns ? bucket.count : 0;
    return count;
}

/*
 * Slow operations come in bursts, so they are fewer independent samples than their number says.
 * This is how much more their share varies between intervals than it would if they were
 * independent.
 */
static double burstiness(const struct series *series, int64_t slow_ns)
{
    int64_t edge_ns =
        iolat_layout_low_ns(INTERVAL_LAYOUT, iolat_layout_index(INTERVAL_LAYOUT, slow_ns));
    double intervals = 0;
    double all = 0;
    double slow = 0;
    double squares = 0;
    for (size_t i = 0; i < series->interval_count; i++) {
        double count = (double)iolat_hist_count(series->intervals[i].hist);
        double slow_here = (double)count_from(series->intervals[i].hist, edge_ns);
        intervals += count > 0;
        all += count;
        slow += slow_here;
        squares += count > 0 ? slow_here * slow_here / count : 0;
    }
    if (intervals < 2 || slow == 0 || slow == all)
        return 1;
    double share = slow / all;
    double chi_square = (squares - slow * share) / (share * (1 - share));
    return fmin(fmax(chi_square / (intervals - 1), 1), MOST_BURSTINESS);
}

/* The bucket at one end of the percentile's 95% confidence interval: side is -1 or 1. */
static size_t confidence_bucket(const struct sample *sample, double percent, int side)
{
    double count = (double)iolat_hist_count(sample->hist);
    double share = percent / 100;
    double variance = share * (1 - share) / count;
    variance *= burstiness(sample->series, hist_percentile(sample->hist, percent));
    double bound = fmin(fmax(share + side * Z * sqrt(variance), 0), 1);
    return iolat_layout_index(iolat_hist_layout(sample->hist),
                              hist_percentile(sample->hist, bound * 100));
}

/* From the facing edges of the two buckets, because values in neighbouring ones can be 1 ns apart.
 */
static bool beyond_sampling_error(const struct sample *later, const struct sample *earlier,
                                  double percent, double margin)
{
    iolat_layout layout = iolat_hist_layout(later->hist);
    int64_t least_ns = max64(iolat_layout_low_ns(layout, confidence_bucket(later, percent, -1)),
                             iolat_hist_summary(later->hist).min_ns);
    int64_t most_ns = min64(iolat_layout_high_ns(layout, confidence_bucket(earlier, percent, 1)),
                            iolat_hist_summary(earlier->hist).max_ns);
    return (double)least_ns > (double)most_ns * (1 + margin);
}

/* The 97.5th percentile of Student's t: exact to 3 degrees of freedom, then within 0.5%. */
static double student_t(double freedom)
{
    static const double exact[] = {12.706, 4.303, 3.182};
    if (freedom <= 3)
        return exact[(int)freedom - 1];
    return Z + 2.372 / freedom + 3.4 / (freedom * freedom);
}

/* With a single run on one side, the other side's spread stands for both. */
static bool beyond_spread(struct spread later, struct spread earlier)
{
    double freedom = later.runs + earlier.runs - 2;
    if (later.runs == 0 || earlier.runs == 0 || freedom == 0)
        return true;
    double variance = (later.squares + earlier.squares) / freedom;
    double error = sqrt(variance * (1 / later.runs + 1 / earlier.runs));
    return later.mean - earlier.mean > student_t(freedom) * error;
}

bool surely_higher(const struct sample *later, const struct sample *earlier, double percent,
                   double margin)
{
    return beyond_sampling_error(later, earlier, percent, margin) &&
           beyond_spread(later->spread, earlier->spread);
}
