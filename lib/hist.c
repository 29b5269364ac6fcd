/* Histograms: their life, their arithmetic and their statistics. */
#include "edges.h"

#include <iolat/hist.h>

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Only the buckets between the extremes can be non-empty, which spares most of the 35 KB. */
struct span {
    size_t first;
    size_t end;
    int64_t min_ns;
    int64_t max_ns;
};

#define ACQUIRE(place) __atomic_load_n(&(place), __ATOMIC_ACQUIRE)

enum {
    NONE_OWED = -1
};

static const uint64_t *counts_of(const iolat_hist *hist)
{
    return (const uint64_t *)(hist + 1);
}

/* A bucket's count, without the increment that it may be owed. */
static uint64_t stored_at(const iolat_hist *hist, size_t index)
{
    return IOLAT_LOAD(counts_of(hist)[index]);
}

/*
 * Beside a writer, the order matters. A count that was stored before its bucket was owed one is
 * never too high with one added; and if the debt is paid meanwhile, the last load sees it.
 */
IOLAT_PRIVATE uint64_t count_at(const iolat_hist *hist, size_t index)
{
    uint64_t before = ACQUIRE(counts_of(hist)[index]);
    uint64_t owed_count = ACQUIRE(hist->owed_count);
    bool owed = ACQUIRE(hist->owed_index) == (int64_t)index && owed_count == before;
    uint64_t after = stored_at(hist, index);
    return after + (owed && after == before);
}

/* The one bucket of a span for which stored_at will not do; its end if there is none. */
static size_t owed_in(const iolat_hist *hist, struct span span)
{
    size_t index = (size_t)ACQUIRE(hist->owed_index);
    return index >= span.first && index < span.end ? index : span.end;
}

/* The buckets, with nothing owed to them, for a writer to change. */
IOLAT_PRIVATE uint64_t *settled_counts(iolat_hist *hist)
{
    if (hist->owed_index != NONE_OWED)
        iolat_private_count_one(hist, NONE_OWED);
    return iolat_private_counts(hist);
}

static int64_t highest_value(iolat_layout layout, size_t index)
{
    int64_t high_ns = high_edge_ns(layout, index);
    return high_ns == IOLAT_OPEN_END ? INT64_MAX : high_ns - 1;
}

static int64_t clamp(int64_t value, int64_t low, int64_t high)
{
    value = value > high ? high : value;
    return value < low ? low : value;
}

/* The first and last non-empty buckets, and extremes that lie in them. */
static struct span occupied(const iolat_hist *hist)
{
    struct span span = {.min_ns = IOLAT_LOAD(hist->min_ns), .max_ns = IOLAT_LOAD(hist->max_ns)};
    span.first = iolat_layout_index(hist->layout, span.min_ns);
    span.end = iolat_layout_index(hist->layout, span.max_ns) + 1;
    while (span.first < span.end && !count_at(hist, span.first))
        span.first++;
    while (span.first < span.end && !count_at(hist, span.end - 1))
        span.end--;
    if (span.first >= span.end || span.min_ns > span.max_ns)
        return (struct span){0};
    span.min_ns = clamp(span.min_ns, low_edge_ns(hist->layout, span.first), INT64_MAX);
    span.max_ns = clamp(span.max_ns, 0, highest_value(hist->layout, span.end - 1));
    return span;
}

static uint64_t stored_in(const iolat_hist *hist, size_t first, size_t end)
{
    uint64_t count = 0;
#pragma GCC unroll 8
    for (size_t i = first; i < end; i++)
        count += stored_at(hist, i);
    return count;
}

static uint64_t count_in(const iolat_hist *hist, struct span span)
{
    size_t owed = owed_in(hist, span);
    uint64_t count = stored_in(hist, span.first, owed);
    if (owed < span.end)
        count += count_at(hist, owed) + stored_in(hist, owed + 1, span.end);
    return count;
}

static void add_stored(uint64_t *counts, const iolat_hist *src, size_t first, size_t end)
{
#pragma GCC unroll 4
    for (size_t i = first; i < end; i++)
        IOLAT_STORE(counts[i], counts[i] + stored_at(src, i));
}

static void set_extremes(iolat_hist *hist, int64_t min_ns, int64_t max_ns)
{
    hist->window_width_ns = 0;
    IOLAT_STORE(hist->min_ns, INT64_MAX);
    IOLAT_STORE(hist->max_ns, -1);
    if (min_ns <= max_ns) {
        iolat_private_admit(hist, min_ns);
        iolat_private_admit(hist, max_ns);
    }
}

size_t iolat_hist_size(iolat_layout layout)
{
    if (!iolat_layout_valid(layout))
        return 0;
    return sizeof(iolat_hist) + iolat_layout_buckets(layout) * sizeof(uint64_t);
}

static iolat_hist *init_zeroed(iolat_hist *hist, iolat_layout layout)
{
    if (hist)
        *hist = (iolat_hist){
            .min_ns = INT64_MAX, .max_ns = -1, .owed_index = NONE_OWED, .layout = layout};
    return hist;
}

iolat_hist *iolat_hist_init(void *memory, iolat_layout layout)
{
    size_t size = iolat_hist_size(layout);
    return size ? init_zeroed(memset(memory, 0, size), layout) : NULL;
}

iolat_hist *iolat_hist_new(iolat_layout layout)
{
    size_t size = iolat_hist_size(layout);
    return size ? init_zeroed(calloc(1, size), layout) : NULL;
}

void iolat_hist_free(iolat_hist *hist)
{
    free(hist);
}

void iolat_hist_reset(iolat_hist *hist)
{
    struct span span = occupied(hist);
    uint64_t *counts = settled_counts(hist);
    set_extremes(hist, INT64_MAX, -1);
    for (size_t i = span.first; i < span.end; i++)
        IOLAT_STORE(counts[i], 0);
    IOLAT_STORE(hist->sum_ns, 0);
    IOLAT_STORE(hist->backward_steps, 0);
    IOLAT_STORE(hist->extremes_are_bounds, false);
}

void iolat_hist_record_many(iolat_hist *hist, int64_t latency_ns, uint64_t count)
{
    if (count == 0)
        return;
    if (latency_ns < 0) {
        IOLAT_STORE(hist->backward_steps, hist->backward_steps + count);
        latency_ns = 0;
    }
    int64_t total_ns;
    if (__builtin_mul_overflow(latency_ns, count, &total_ns))
        total_ns = INT64_MAX;
    iolat_private_admit(hist, latency_ns);
    iolat_private_add_to_sum(hist, total_ns);
    uint64_t *cell = settled_counts(hist) + iolat_layout_index(hist->layout, latency_ns);
    IOLAT_STORE(*cell, *cell + count);
}

void iolat_hist_record_expected(iolat_hist *hist, int64_t latency_ns, int64_t expected_interval_ns)
{
    int64_t step_ns = expected_interval_ns;
    iolat_hist_record(hist, latency_ns);
    if (step_ns <= 0 || latency_ns < step_ns)
        return;
    for (int64_t high_ns = latency_ns - step_ns; high_ns >= step_ns;) {
        /* From here down, few buckets get more than one. */
        if (high_ns >> hist->layout.sub_bits < step_ns) {
            for (; high_ns >= step_ns; high_ns -= step_ns)
                iolat_hist_record(hist, high_ns);
            return;
        }
        size_t index = iolat_layout_index(hist->layout, high_ns);
        int64_t floor_ns = clamp(low_edge_ns(hist->layout, index), step_ns, INT64_MAX);
        int64_t count = (high_ns - floor_ns) / step_ns + 1;
        int64_t low_ns = high_ns - (count - 1) * step_ns;
        iolat_private_int128 above_low_ns = (iolat_private_int128)(high_ns - low_ns) * count / 2;
        iolat_private_admit(hist, high_ns);
        iolat_private_add_to_sum(hist,
                                 above_low_ns > INT64_MAX ? INT64_MAX : (int64_t)above_low_ns);
        iolat_hist_record_many(hist, low_ns, (uint64_t)count);
        high_ns = low_ns - step_ns;
    }
}

int iolat_hist_restore(iolat_hist *hist, const iolat_summary *saved)
{
    struct span span = occupied(hist);
    if (saved->count != count_in(hist, span) || saved->sum_ns < 0)
        return -EINVAL;
    if (saved->count == 0)
        return 0;
    if (saved->min_ns < 0 || saved->min_ns > saved->max_ns ||
        iolat_layout_index(hist->layout, saved->min_ns) != span.first ||
        iolat_layout_index(hist->layout, saved->max_ns) != span.end - 1)
        return -EINVAL;
    settled_counts(hist);
    set_extremes(hist, saved->min_ns, saved->max_ns);
    IOLAT_STORE(hist->sum_ns, saved->sum_saturated ? INT64_MAX : saved->sum_ns);
    IOLAT_STORE(hist->backward_steps, saved->backward_steps);
    IOLAT_STORE(hist->extremes_are_bounds, saved->extremes_are_bounds);
    return 0;
}

int iolat_hist_merge(iolat_hist *dst, const iolat_hist *src)
{
    iolat_layout from = src->layout;
    iolat_layout into = dst->layout;
    if (!iolat_layout_equal(iolat_layout_common(from, into), into))
        return -EINVAL;
    struct span span = occupied(src);
    int64_t total;
    if (__builtin_add_overflow(count_in(src, span), iolat_hist_count(dst), &total))
        return -EOVERFLOW;
    if (span.first == span.end)
        return 0;

    iolat_private_admit(dst, span.min_ns);
    iolat_private_admit(dst, span.max_ns);
    iolat_private_add_to_sum(dst, IOLAT_LOAD(src->sum_ns));
    IOLAT_STORE(dst->backward_steps, dst->backward_steps + IOLAT_LOAD(src->backward_steps));
    if (IOLAT_LOAD(src->extremes_are_bounds))
        IOLAT_STORE(dst->extremes_are_bounds, true);

    uint64_t *counts = settled_counts(dst);
    if (iolat_layout_equal(from, into)) {
        size_t owed = owed_in(src, span);
        add_stored(counts, src, span.first, owed);
        if (owed < span.end)
            IOLAT_STORE(counts[owed], counts[owed] + count_at(src, owed));
        add_stored(counts, src, owed + 1, span.end);
        return 0;
    }
    for (size_t i = span.first; i < span.end; i++) {
        uint64_t count = count_at(src, i);
        if (count) {
            size_t index = iolat_layout_index(into, low_edge_ns(from, i));
            IOLAT_STORE(counts[index], counts[index] + count);
        }
    }
    return 0;
}

int iolat_hist_subtract(iolat_hist *hist, const iolat_hist *earlier)
{
    if (!iolat_layout_equal(hist->layout, earlier->layout))
        return -EINVAL;
    uint64_t *counts = settled_counts(hist);
    struct span gone = occupied(earlier);
    for (size_t i = gone.first; i < gone.end; i++)
        if (counts[i] < count_at(earlier, i))
            return -EINVAL;
    if (gone.first == gone.end)
        return 0;

    for (size_t i = gone.first; i < gone.end; i++)
        IOLAT_STORE(counts[i], counts[i] - count_at(earlier, i));
    struct span left = occupied(hist);
    if (left.first == left.end) {
        iolat_hist_reset(hist);
        return 0;
    }
    set_extremes(hist, left.min_ns, left.max_ns);
    IOLAT_STORE(hist->extremes_are_bounds, true);
    if (hist->sum_ns != INT64_MAX)
        IOLAT_STORE(hist->sum_ns, hist->sum_ns - clamp(earlier->sum_ns, 0, hist->sum_ns));
    if (hist->backward_steps >= earlier->backward_steps)
        IOLAT_STORE(hist->backward_steps, hist->backward_steps - earlier->backward_steps);
    return 0;
}

/* For a copy of one that moved while it was read, and whose buckets are thus of many moments. */
static void reconcile(iolat_hist *copy, const iolat_hist *original)
{
    struct span span = occupied(copy);
    if (span.first == span.end)
        return;
    iolat_private_admit(copy, clamp(IOLAT_LOAD(original->min_ns),
                                    low_edge_ns(copy->layout, span.first), span.min_ns));
    iolat_private_admit(copy, clamp(IOLAT_LOAD(original->max_ns), span.max_ns,
                                    highest_value(copy->layout, span.end - 1)));
    iolat_private_int128 bounds_ns[2] = {0, 0};
    iolat_range bucket;
    for (size_t cursor = 0; iolat_hist_next(copy, &cursor, &bucket);)
        for (size_t i = 0; i < 2; i++)
            bounds_ns[i] +=
                (iolat_private_int128)bucket.count *
                clamp(i ? bucket.high_ns - 1 : bucket.low_ns, copy->min_ns, copy->max_ns);
    for (size_t i = 0; i < 2; i++)
        bounds_ns[i] = bounds_ns[i] > INT64_MAX ? INT64_MAX : bounds_ns[i];
    copy->sum_ns = clamp(copy->sum_ns, (int64_t)bounds_ns[0], (int64_t)bounds_ns[1]);
}

iolat_hist *iolat_hist_fold(const iolat_hist *hist, iolat_layout layout)
{
    int64_t sum_ns = ACQUIRE(hist->sum_ns);
    iolat_hist *folded = iolat_hist_new(layout);
    if (folded && iolat_hist_merge(folded, hist) != 0) {
        free(folded);
        return NULL;
    }
    /* Only a histogram that was recorded into is owed anything; a restored one keeps its sum. */
    if (folded && (ACQUIRE(hist->owed_index) != NONE_OWED || ACQUIRE(hist->sum_ns) != sum_ns))
        reconcile(folded, hist);
    return folded;
}

iolat_hist *iolat_hist_copy(const iolat_hist *hist)
{
    return iolat_hist_fold(hist, hist->layout);
}

iolat_layout iolat_hist_layout(const iolat_hist *hist)
{
    return hist->layout;
}

uint64_t iolat_hist_count(const iolat_hist *hist)
{
    return count_in(hist, occupied(hist));
}

iolat_summary iolat_hist_summary(const iolat_hist *hist)
{
    struct span span = occupied(hist);
    int64_t sum_ns = span.first < span.end ? IOLAT_LOAD(hist->sum_ns) : 0;
    return (iolat_summary){
        .count = count_in(hist, span),
        .backward_steps = IOLAT_LOAD(hist->backward_steps),
        .sum_ns = sum_ns,
        .min_ns = span.min_ns,
        .max_ns = span.max_ns,
        .sum_saturated = sum_ns == INT64_MAX,
        .extremes_are_bounds = IOLAT_LOAD(hist->extremes_are_bounds),
    };
}

uint64_t iolat_hist_bucket(const iolat_hist *hist, size_t index)
{
    return index < iolat_layout_buckets(hist->layout) ? count_at(hist, index) : 0;
}

bool iolat_hist_next(const iolat_hist *hist, size_t *cursor, iolat_range *bucket)
{
    size_t index = *cursor ? *cursor : iolat_layout_index(hist->layout, IOLAT_LOAD(hist->min_ns));
    size_t last = iolat_layout_index(hist->layout, IOLAT_LOAD(hist->max_ns));
    for (; index <= last; index++) {
        uint64_t count = count_at(hist, index);
        if (count) {
            *bucket = (iolat_range){low_edge_ns(hist->layout, index),
                                    high_edge_ns(hist->layout, index), count};
            *cursor = index + 1;
            return true;
        }
    }
    return false;
}

/* ceil(percent / 100 * count) in integers: in doubles, 99.9% of 1000 comes to more than 999. */
static uint64_t rank_of(double percent, uint64_t count)
{
    const int64_t whole = INT64_C(1000000000000);
    iolat_private_int128 parts = (int64_t)(percent * 1e10 + 0.5);
    return (uint64_t)((parts * count + whole - 1) / whole);
}

/* A place in the buckets, and the count of those before it. */
struct climb {
    size_t index;
    uint64_t seen;
};

static void climb_to(const iolat_hist *hist, struct span span, struct climb *climb, uint64_t rank)
{
    for (size_t stride = 64; stride; stride /= 8) {
        for (; climb->index + stride < span.end; climb->index += stride) {
            struct span next = {.first = climb->index, .end = climb->index + stride};
            uint64_t more = count_in(hist, next);
            if (climb->seen + more >= rank)
                break;
            climb->seen += more;
        }
    }
}

int iolat_hist_percentiles(const iolat_hist *hist, const double *percents, size_t count,
                           int64_t *ns)
{
    bool ascends = true;
    for (size_t i = 0; i < count; i++) {
        if (!(percents[i] >= 0 && percents[i] <= 100))
            return -EINVAL;
        ascends &= !i || percents[i] >= percents[i - 1];
    }
    struct span span = occupied(hist);
    uint64_t total = count_in(hist, span);
    if (total == 0)
        return -ENODATA;

    /* They are taken in rising order. Those that are done are marked in ns, which is never -1. */
    for (size_t i = 0; i < count; i++)
        ns[i] = -1;
    struct climb climb = {span.first, 0};
    for (size_t done = 0; done < count; done++) {
        size_t next = ascends ? done : count;
        for (size_t i = 0; !ascends && i < count; i++)
            if (ns[i] < 0 && (next == count || percents[i] < percents[next]))
                next = i;
        climb_to(hist, span, &climb, rank_of(percents[next], total));
        ns[next] = clamp(highest_value(hist->layout, climb.index), span.min_ns, span.max_ns);
    }
    return 0;
}

int iolat_hist_percentile(const iolat_hist *hist, double percent, int64_t *ns)
{
    return iolat_hist_percentiles(hist, &percent, 1, ns);
}

bool iolat_percentile_supported(uint64_t count, double percent)
{
    return percent >= 0 && percent <= 100 && count - rank_of(percent, count) >= 10;
}
