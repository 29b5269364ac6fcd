/*
 * Latency histograms.
 *
 * One thread at a time may change a histogram, and any number may read it meanwhile. Such a reader
 * counts every latency that was recorded before it began, and none twice. Its sum and extremes are
 * read at another moment than its buckets, so to ask several questions, take a copy first.
 *
 * In shared memory, a writer that is killed at any instruction loses at most the latency that it
 * was recording, which the sum and the extremes may still hold. Another writer can then go on.
 */
#ifndef IOLAT_HIST_H
#define IOLAT_HIST_H

#include <iolat/layout.h>

/* The fields are private. The counts follow them; with no pointers, it can live in shared memory.
 */
typedef struct iolat_hist {
    /* Latencies in this window need no check: precise layout, and no new minimum or maximum. */
    uint64_t window_low_ns;
    uint64_t window_width_ns;
    int64_t owed_index; /* see iolat_private_count_one */
    uint64_t owed_count;
    int64_t sum_ns;
    int64_t min_ns; /* above max_ns while empty */
    int64_t max_ns;
    uint64_t backward_steps;
    uint64_t extremes_are_bounds;
    iolat_layout layout;
    uint64_t spare_count; /* bucket -1, which is owed the increment when no other is */
} iolat_hist;

typedef struct iolat_summary {
    uint64_t count;
    uint64_t backward_steps; /* negative latencies, which were counted as 0 */
    int64_t sum_ns;
    int64_t min_ns; /* min_ns and max_ns are 0, and mean nothing, when count is 0 */
    int64_t max_ns;
    bool sum_saturated;       /* the true sum is INT64_MAX or more */
    bool extremes_are_bounds; /* min_ns and max_ns are bucket bounds, not measured values */
} iolat_summary;

/* An empty histogram, or NULL if the layout is not valid or memory is short. */
IOLAT_API iolat_hist *iolat_hist_new(iolat_layout layout);
IOLAT_API void iolat_hist_free(iolat_hist *hist);

/* The bytes that a histogram takes; 0 if the layout is not valid. */
IOLAT_API size_t iolat_hist_size(iolat_layout layout);

/* Makes an empty histogram in iolat_hist_size bytes of the caller's, aligned to 8. NULL as above.
 */
IOLAT_API iolat_hist *iolat_hist_init(void *memory, iolat_layout layout);

/* Empties it. */
IOLAT_API void iolat_hist_reset(iolat_hist *hist);

IOLAT_PRIVATE uint64_t *iolat_private_counts(iolat_hist *hist)
{
    return (uint64_t *)(hist + 1);
}

/*
 * Where speculative store bypass is off, as in many virtual machines, a store whose address hangs
 * on the clock just read stalls every later load, for some 6 ns. So each bucket is incremented one
 * call late. Meanwhile the histogram names the bucket that is owed one, with its count, and readers
 * add one for as long as it still has that count: the latency is visible at once, and never twice.
 * The writer pays on the same condition, so that one who follows a killed writer does not pay
 * again.
 */
IOLAT_PRIVATE void iolat_private_count_one(iolat_hist *hist, int64_t index)
{
    uint64_t *counts = iolat_private_counts(hist);
    int64_t owed = hist->owed_index;
    uint64_t count = counts[owed];
    if (IOLAT_LIKELY(count == hist->owed_count))
        __atomic_store_n(&counts[owed], count + 1, __ATOMIC_RELEASE);
    __atomic_store_n(&hist->owed_index, index, __ATOMIC_RELEASE);
    __atomic_store_n(&hist->owed_count, counts[index], __ATOMIC_RELEASE);
}

/* Widens the extremes and the window to hold ns, and returns the value to count. */
IOLAT_PRIVATE int64_t iolat_private_admit(iolat_hist *hist, int64_t ns)
{
    if (IOLAT_LIKELY(ns >= hist->min_ns && ns <= hist->max_ns))
        return ns;
    if (ns < 0) {
        IOLAT_STORE(hist->backward_steps, hist->backward_steps + 1);
        ns = 0;
    }
    if (ns < hist->min_ns)
        IOLAT_STORE(hist->min_ns, ns);
    if (ns > hist->max_ns)
        IOLAT_STORE(hist->max_ns, ns);
    if (hist->layout.sub_bits == IOLAT_PRECISE_SUB_BITS && hist->layout.floor_ns == 1 &&
        hist->max_ns <= hist->layout.ceiling_ns) {
        hist->window_low_ns = (uint64_t)hist->min_ns;
        hist->window_width_ns = (uint64_t)(hist->max_ns - hist->min_ns) + 1;
    }
    return ns;
}

IOLAT_PRIVATE void iolat_private_add_to_sum(iolat_hist *hist, int64_t ns)
{
    int64_t sum_ns;
    if (IOLAT_UNLIKELY(__builtin_add_overflow(hist->sum_ns, ns, &sum_ns)))
        IOLAT_STORE(hist->sum_ns, INT64_MAX);
    else
        IOLAT_STORE(hist->sum_ns, sum_ns);
}

/* Adds one latency. A negative value counts as zero, and as a backward step. */
IOLAT_INLINE void iolat_hist_record(iolat_hist *hist, int64_t latency_ns)
{
    size_t index;
    if (IOLAT_LIKELY((uint64_t)latency_ns - hist->window_low_ns < hist->window_width_ns)) {
        index = iolat_private_log_linear((uint64_t)latency_ns, IOLAT_PRECISE_SUB_BITS);
    } else {
        latency_ns = iolat_private_admit(hist, latency_ns);
        index = iolat_layout_index(hist->layout, latency_ns);
    }
    iolat_private_add_to_sum(hist, latency_ns);
    iolat_private_count_one(hist, (int64_t)index);
}

/* Adds one latency count times. The caller keeps the total count within INT64_MAX. */
IOLAT_API void iolat_hist_record_many(iolat_hist *hist, int64_t latency_ns, uint64_t count);

/*
 * For a caller that means to start an operation every expected_interval_ns, and waits for each. It
 * adds the latency, and those of the operations that were held back meanwhile (coordinated
 * omission): one interval less, two less, and so on while at least an interval is left. With an
 * interval of 0 or less it adds only the latency. It takes time for each bucket, not each latency.
 */
IOLAT_API void iolat_hist_record_expected(iolat_hist *hist, int64_t latency_ns,
                                          int64_t expected_interval_ns);

/*
 * For a histogram rebuilt from saved buckets: replaces its sum, extremes and backward steps with
 * the saved ones. Returns 0, or -EINVAL, changing nothing, if the count or the extremes contradict
 * the buckets.
 */
IOLAT_API int iolat_hist_restore(iolat_hist *hist, const iolat_summary *saved);

/*
 * Adds src to dst, exactly. Returns 0; -EINVAL if dst has an edge that src lacks; or -EOVERFLOW if
 * the count would pass INT64_MAX. A failure changes nothing.
 */
IOLAT_API int iolat_hist_merge(iolat_hist *dst, const iolat_hist *src);

/*
 * Takes an earlier copy away from hist, leaving what was recorded since. The extremes become bucket
 * bounds. Returns 0, or -EINVAL, changing nothing, if earlier has another layout or is not part of
 * hist.
 */
IOLAT_API int iolat_hist_subtract(iolat_hist *hist, const iolat_hist *earlier);

/* A new histogram with the same latencies in a coarser layout. NULL where merge would fail. */
IOLAT_API iolat_hist *iolat_hist_fold(const iolat_hist *hist, iolat_layout layout);

/*
 * A new histogram with the same contents, or NULL if memory is short. Beside a writer, the copy
 * agrees with itself: its extremes lie in its outermost buckets, and its sum is one that its
 * buckets allow. So does a fold.
 */
IOLAT_API iolat_hist *iolat_hist_copy(const iolat_hist *hist);

IOLAT_API iolat_layout iolat_hist_layout(const iolat_hist *hist);

/* The sum of the buckets. */
IOLAT_API uint64_t iolat_hist_count(const iolat_hist *hist);

IOLAT_API iolat_summary iolat_hist_summary(const iolat_hist *hist);

/* The count in one bucket of the layout; 0 past the last. */
IOLAT_API uint64_t iolat_hist_bucket(const iolat_hist *hist, size_t index);

typedef struct iolat_range {
    int64_t low_ns;
    int64_t high_ns; /* exclusive, or IOLAT_OPEN_END */
    uint64_t count;
} iolat_range;

/* Steps through the non-empty buckets in order. Start with *cursor = 0; false at the end. */
IOLAT_API bool iolat_hist_next(const iolat_hist *hist, size_t *cursor, iolat_range *bucket);

/*
 * The highest value of the bucket that holds rank ceil(percent / 100 * count), clamped to the
 * extremes. Returns 0; -ENODATA for an empty histogram; -EINVAL unless 0 <= percent <= 100.
 */
IOLAT_API int iolat_hist_percentile(const iolat_hist *hist, double percent, int64_t *ns);

/*
 * The same for several, in one pass, and all of the same counts. The percents may come in any
 * order. A failure leaves ns alone.
 */
IOLAT_API int iolat_hist_percentiles(const iolat_hist *hist, const double *percents, size_t count,
                                     int64_t *ns);

/*
 * Writes a histogram as bytes that are the same on every machine, about three for each bucket in
 * use. Returns how many it takes, and like snprintf writes no more than size; or 0 if memory is
 * short. Beside a writer that number can grow between two calls.
 */
IOLAT_API size_t iolat_hist_encode(const iolat_hist *hist, void *bytes, size_t size);

/* A new histogram from exactly those bytes. NULL, with errno set to EBADMSG or ENOMEM, if not. */
IOLAT_API iolat_hist *iolat_hist_decode(const void *bytes, size_t size);

/* Whether at least 10 of count samples lie beyond the percentile, so that it is worth showing. */
IOLAT_API bool iolat_percentile_supported(uint64_t count, double percent);

#endif
