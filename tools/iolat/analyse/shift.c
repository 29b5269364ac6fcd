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

static double time_ns_of(struct timeline_sums all, struct stretch part)
{
    return all.items[part.to].time_ns - all.items[part.from].time_ns;
}

/* The mean of its intervals' levels; NAN if it is too short to be a side of a change. */
static double level_of(struct timeline_sums all, struct stretch part)
{
    struct sums first = all.items[part.from], last = all.items[part.to];
    bool is_long = part.to - part.from >= FEWEST_INTERVALS &&
                   time_ns_of(all, part) >= SHORTEST_NS &&
                   last.operations - first.operations >= FEWEST_OPERATIONS;
    return is_long ? (last.level - first.level) / time_ns_of(all, part) : NAN;
}

/* The variance that a level for each part explains; 0 unless each is a step from the one before. */
static double explained_by(struct timeline_sums all, struct stretch middle)
{
    size_t count = all.count - 1;
    const struct stretch parts[] = {{0, middle.from}, middle, {middle.to, count}};
    double mean = all.items[count].level / all.items[count].time_ns;
    double explained = 0, before = INFINITY;
    for (size_t i = 0; i < LENGTH(parts) && parts[i].from < count; i++) {
        double level = level_of(all, parts[i]);
        if (isnan(level) || (middle.to < count && fabs(level - before) < log(LEAST_RATIO)))
            return 0;
        explained += (level - mean) * (level - mean) * time_ns_of(all, parts[i]);
        before = level;
    }
    return explained;
}

/* The stretch after the first change: up to a second one, or to the end. All zeros for none. */
static struct stretch most_unlike(struct timeline_sums all, bool has_second)
{
    size_t count = all.count - 1;
    struct sums total = all.items[count];
    struct stretch found = {0};
    double best =
        LEAST_EXPLAINED * (total.square - total.level * total.level / fmax(1, total.time_ns));
    size_t stride = 1 + count / (MOST_INTERVALS + 1); /* a file from elsewhere can have more */
    for (size_t from = 1; from < count; from += stride) {
        for (size_t to = has_second ? from + 1 : count; to < count + !has_second; to += stride) {
            double explained = explained_by(all, (struct stretch){from, to});
            if (explained > fmax(best, 0)) {
                best = explained;
                found = (struct stretch){from, to};
            }
        }
    }
    return found;
}

/*
 * The median of the intervals of a stretch. Theirs are coarse buckets, so the
 * place within one is taken from the series' own histogram.
 */
static int64_t median_ns(const struct series *series, struct timeline_sums all,
                         struct stretch stretch)
{
    struct hist *side = hist_empty(INTERVAL_LAYOUT);
    for (size_t i = stretch.from; i < stretch.to; i++)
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

static bool is_step(int64_t from_ns, int64_t to_ns)
{
    return fabs(log((double)to_ns / (double)from_ns)) >= log(LEAST_RATIO);
}

static bool tell(const struct result *result, const struct series *series, struct timeline_sums all,
                 struct stretch middle, struct warnings *findings)
{
    if (!middle.to)
        return false;
    const struct interval *first = all.items[middle.from].next;
    const struct interval *second = all.items[middle.to].next;
    int64_t before_ns = median_ns(series, all, (struct stretch){0, middle.from});
    int64_t ns = median_ns(series, all, middle);
    int64_t after_ns =
        second ? median_ns(series, all, (struct stretch){middle.to, all.count - 1}) : 0;
    if (!is_step(before_ns, ns) || (second && !is_step(ns, after_ns)))
        return false;
    char *text = copy_text("A change during the run: at about ");
    add_moment(&text, result, first->start_ns, false);
    append_text(&text, ", the median of ");
    add_place(&text, series->labels, NULL);
    append_text(&text, " %s from about %s to %s", ns > before_ns ? "rose" : "fell",
                time_words(before_ns).text, time_words(ns).text);
    if (second)
        append_text(&text, ", and %s later it %s to %s",
                    time_words(second->start_ns - first->start_ns).text,
                    after_ns > ns ? "rose" : "fell", time_words(after_ns).text);
    append_text(&text, ".");
    add_finding(findings, "change", text);
    return true;
}

bool find_shift(const struct result *result, const struct series *series, struct warnings *findings)
{
    struct timeline_sums all = sums_of(series);
    bool found = series->hist->summary.count &&
                 (tell(result, series, all, most_unlike(all, true), findings) ||
                  tell(result, series, all, most_unlike(all, false), findings));
    free(all.items);
    return found;
}
