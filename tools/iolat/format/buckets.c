#include "format/buckets.h"

/* Each goes in at its top, as percentiles give it. The very first marks the bottom. */
bool fill_bucket(struct bucket_filler *filler, int64_t low_ns, int64_t high_ns, int64_t count)
{
    if (count > INT64_MAX - filler->count)
        return false;
    if (!count)
        return true;
    bool marks_bottom = !filler->count && count > 1;
    filler->low_ns = filler->count ? filler->low_ns : low_ns;
    filler->count += count;
    filler->sum_ns += ((double)low_ns + (double)high_ns) / 2 * (double)count;
    iolat_hist_record_many(filler->hist, low_ns, marks_bottom);
    iolat_hist_record_many(filler->hist, high_ns, (uint64_t)count - marks_bottom);
    return true;
}

void finish_buckets(const struct bucket_filler *filler)
{
    iolat_layout layout = iolat_hist_layout(filler->hist);
    iolat_summary summary = iolat_hist_summary(filler->hist);
    size_t first = iolat_layout_index(layout, summary.min_ns);
    summary.min_ns = max64(filler->low_ns, iolat_layout_low_ns(layout, first));
    summary.extremes_are_bounds = true;
    /* The tool's buckets can be wider than ours, which the sum must fit. */
    double least_ns = 0;
    iolat_range bucket;
    for (size_t cursor = 0; iolat_hist_next(filler->hist, &cursor, &bucket);)
        least_ns += (double)bucket.count * (double)max64(bucket.low_ns, summary.min_ns);
    if (summary.sum_ns < INT64_C(1) << 52)
        summary.sum_ns = min64(summary.sum_ns, max64((int64_t)filler->sum_ns, (int64_t)least_ns));
    iolat_hist_restore(filler->hist, &summary);
}
