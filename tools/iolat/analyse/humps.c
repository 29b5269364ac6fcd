#include "analyse/humps.h"

#include "analyse/wording.h"
#include "util/units.h"

#include <math.h>

/*
 * Counts are taken over windows of a whole doubling. So the comb that a coarse clock or a coarse
 * layout leaves in a histogram has no valleys.
 */
enum {
    WINDOW = 4, /* bins a doubling */
    BINS = 64 * WINDOW,
    FEWEST = 10,     /* operations at a hump's peak */
    VALLEY_DEPTH = 4 /* the lower peak is so many times the valley */
};

#define LEAST_SHARE 0.02 /* of the operations; or for the slow hump, */
#define LEAST_TIME 0.25  /* of the time */

struct bins {
    double counts[BINS];
    double times_ns[BINS];
};

/* Another tool's zero means "below my unit", which is no place on a logarithmic scale. */
static void fill(struct bins *bins, const struct hist *hist)
{
    for (struct hist_walk walk = {0}; hist_next(hist, &walk);) {
        if (walk.bucket.low_ns <= 0)
            continue;
        int bin = (int)(log2((double)walk.bucket.low_ns) * WINDOW);
        bins->counts[bin] += (double)walk.bucket.count;
        bins->times_ns[bin] += (double)walk.bucket.count * (double)walk.bucket.low_ns;
    }
}

static double sum_of(const double *values, int from, int to)
{
    double sum = 0;
    for (int i = from; i < to; i++)
        sum += values[i];
    return sum;
}

/* The bin in the middle of the valley that parts the most operations; 0 if there is none. */
static int valley_of(const struct bins *bins)
{
    double windows[BINS - WINDOW], peaks_above[BINS - WINDOW + 1] = {0};
    for (int i = BINS - WINDOW - 1; i >= 0; i--) {
        windows[i] = sum_of(bins->counts, i, i + WINDOW);
        peaks_above[i] = fmax(windows[i], peaks_above[i + 1]);
    }
    double count = sum_of(bins->counts, 0, BINS);
    double time_ns = sum_of(bins->times_ns, 0, BINS);
    double peak_below = 0, best = 0;
    int found = 0;
    for (int i = 0; i < BINS - WINDOW; i++) {
        double peak = fmin(peak_below, peaks_above[i + 1]);
        double depth = peak - windows[i];
        peak_below = fmax(peak_below, windows[i]);
        if (depth <= best || peak < FEWEST || peak < VALLEY_DEPTH * windows[i] ||
            depth < 3 * sqrt(peak + windows[i]))
            continue;
        int middle = i + WINDOW / 2;
        double quick = sum_of(bins->counts, 0, middle) / count;
        bool slow_matters = 1 - quick >= LEAST_SHARE ||
                            sum_of(bins->times_ns, middle, BINS) >= LEAST_TIME * time_ns;
        if (quick >= LEAST_SHARE && slow_matters) {
            best = depth;
            found = middle;
        }
    }
    return found;
}

bool find_humps(const struct series *series, struct warnings *findings)
{
    struct bins bins = {0};
    fill(&bins, series->hist);
    int valley = valley_of(&bins);
    if (!valley)
        return false;
    double slow = 100 * sum_of(bins.counts, valley, BINS) / (double)series->hist->summary.count;
    double slow_ns = sum_of(bins.times_ns, valley, BINS);
    double slow_time = slow_ns / sum_of(bins.times_ns, 0, BINS);
    int64_t usual_ns = hist_percentile(series->hist, 100 - slow / 2);
    int decimals = slow < 1 ? 2 : slow < 10;
    char *text = copy_text("Two humps in ");
    add_place(&text, series->labels, NULL);
    append_text(&text,
                ": the quick operations take about %s, and the slow ones about %s. The slow ones "
                "are %.*f%% of the operations",
                time_words(hist_percentile(series->hist, (100 - slow) / 2)).text,
                time_words(usual_ns).text, decimals, slow);
    /* Otherwise that time is not the hump's, but that of a tail or a stall beyond it. */
    if (slow_ns <= 2 * (double)usual_ns * sum_of(bins.counts, valley, BINS))
        append_text(&text, ", and %s%.0f%% of the time", slow_time > 0.99 ? "over " : "",
                    fmin(99, 100 * slow_time));
    append_text(&text, ".");
    add_finding(findings, "two-humps", text);
    return true;
}
