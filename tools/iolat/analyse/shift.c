#include "analyse/shift.h"

#include "analyse/wording.h"
#include "util/units.h"

#include <math.h>
#include <stdlib.h>

/* Each side of a change has this much, so that one stall is none. */
#define SHORTEST_NS (400 * MS)
enum {
    FEWEST_INTERVALS = 3,
    FEWEST_OPERATIONS = 10
};

#define LEAST_RATIO 1.9
#define LEAST_EXPLAINED 0.6 /* of the variance of the intervals' medians, on a log scale */

/* Running sums, each up to some interval that has operations. */
struct sums {
    const struct interval *next;
    double operations, time_ns, level, square;
};

struct timeline_sums LIST(struct sums);

/* Each interval's median weighs as much as the interval is long. */
static struct timeline_sums sums_of(const struct series *series)
{
    struct timeline_sums all = {0};
    struct sums sums = {0};
    EACH(interval, series->intervals) {
        if (!interval->hist->summary.count || interval->elapsed_ns <= 0)
            continue;
        sums.next = interval;
        APPEND(all, sums);
        double level = log((double)max64(1, hist_percentile(interval->hist, 50)));
        sums.operations += (double)interval->hist->summary.count;
        sums.time_ns += (double)interval->elapsed_ns;
        sums.level += level * (double)interval->elapsed_ns;
        sums.square += level * level * (double)interval->elapsed_ns;
    }
    sums.next = NULL;
    APPEND(all, sums);
    return all;
}

struct stretch {
    size_t from, to;
};

/* One that begins the run is found as the stretch that follows it. All zeros for none. */
static struct stretch most_unlike(struct timeline_sums all)
{
    size_t count = all.count - 1;
    struct sums total = all.items[count];
    struct stretch found = {0};
    double best =
        LEAST_EXPLAINED * (total.square - total.level * total.level / fmax(1, total.time_ns));
    size_t stride = 1 + count / (MOST_INTERVALS + 1); /* a file from elsewhere can have more */
    for (size_t from = 1; from < count; from += stride) {
        for (size_t to = count; to >= from + FEWEST_INTERVALS; to -= to > stride ? stride : to) {
            double inside_ns = all.items[to].time_ns - all.items[from].time_ns;
            double outside_ns = total.time_ns - inside_ns;
            double operations = all.items[to].operations - all.items[from].operations;
            if (count - (to - from) < FEWEST_INTERVALS ||
                fmin(inside_ns, outside_ns) < SHORTEST_NS ||
                fmin(operations, total.operations - operations) < FEWEST_OPERATIONS)
                continue;
            double level = all.items[to].level - all.items[from].level;
            double step = level / inside_ns - (total.level - level) / outside_ns;
            double explained = step * step * inside_ns * outside_ns / total.time_ns;
            if (explained > best) {
                best = explained;
                found = (struct stretch){from, to};
            }
        }
    }
    return found;
}

/*
 * The median of the intervals inside a stretch, or outside it. Theirs are coarse buckets, so the
 * place within one is taken from the series' own histogram.
 */
static int64_t median_ns(const struct series *series, struct timeline_sums all,
                         struct stretch stretch, bool inside)
{
    struct hist *side = hist_empty(INTERVAL_LAYOUT);
    for (size_t i = 0; i + 1 < all.count; i++)
        if ((i >= stretch.from && i < stretch.to) == inside)
            hist_add(&side, all.items[i].next->hist, INTERVAL_LAYOUT);
    double left = (double)side->summary.count / 2;
    struct hist_walk middle = {0};
    while (hist_next(side, &middle) && left > (double)middle.bucket.count)
        left -= (double)middle.bucket.count;
    double below = 0, within = 0;
    for (struct hist_walk walk = {0};
         hist_next(series->hist, &walk) && walk.bucket.low_ns < middle.bucket.high_ns;)
        *(walk.bucket.low_ns < middle.bucket.low_ns ? &below : &within) +=
            (double)walk.bucket.count;
    double rank = below + within * left / fmax(1, (double)middle.bucket.count);
    int64_t ns =
        hist_percentile(series->hist, fmin(100, 100 * rank / (double)series->hist->summary.count));
    ns = max64(side->summary.min_ns, min64(ns, side->summary.max_ns));
    free(side);
    return max64(1, ns);
}

bool find_shift(const struct result *result, const struct series *series, struct warnings *findings)
{
    struct timeline_sums all = sums_of(series);
    struct stretch stretch = series->hist->summary.count ? most_unlike(all) : (struct stretch){0};
    int64_t before_ns = stretch.to ? median_ns(series, all, stretch, false) : 1;
    int64_t after_ns = stretch.to ? median_ns(series, all, stretch, true) : 1;
    bool found = fabs(log((double)after_ns / (double)before_ns)) >= log(LEAST_RATIO);
    if (found) {
        char *text = copy_text("A change during the run: at about ");
        add_moment(&text, result, all.items[stretch.from].next->start_ns);
        append_text(&text, ", the median of ");
        add_place(&text, series->labels, NULL);
        append_text(&text, " %s from about %s to %s", after_ns > before_ns ? "rose" : "fell",
                    time_words(before_ns).text, time_words(after_ns).text);
        const struct interval *back = all.items[stretch.to].next;
        if (back)
            append_text(&text, ", and %s later it went back",
                        time_words(back->start_ns - all.items[stretch.from].next->start_ns).text);
        append_text(&text, ".");
        add_finding(findings, "change", text);
    }
    free(all.items);
    return found;
}
