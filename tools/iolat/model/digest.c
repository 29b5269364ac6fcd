#include "model/digest.h"

#include <stdlib.h>

struct digest *digest_new(iolat_summary summary)
{
    return digest_copy(&(struct digest){.summary = summary});
}

struct digest *digest_copy(const struct digest *digest)
{
    struct digest *copy = digest ? must(malloc(sizeof *copy)) : NULL;
    if (copy)
        *copy = *digest;
    return copy;
}

struct digest *digest_of_hist(const struct hist *hist)
{
    static const double percents[] = {1,  5,  10, 20, 30,   40,   50,    60,   70,
                                      80, 90, 95, 99, 99.5, 99.9, 99.95, 99.99};
    if (!hist->summary.count)
        return NULL;
    struct digest *digest = digest_new(hist->summary);
    iolat_layout layout = hist_layout(hist);
    iolat_hist *dense = hist_unpack(hist);
    for (size_t i = 0; i < LENGTH(percents); i++) {
        int64_t high_ns = dense_percentile(dense, percents[i]);
        int64_t low_ns = iolat_layout_low_ns(layout, iolat_layout_index(layout, high_ns));
        digest_append(digest, (struct bounds){percents[i], low_ns, high_ns});
    }
    iolat_hist_free(dense);
    return digest;
}

bool digest_append(struct digest *digest, struct bounds bounds)
{
    const iolat_summary *summary = &digest->summary;
    struct bounds last =
        digest->count ? digest->percentiles[digest->count - 1] : (struct bounds){0};
    bounds.low_ns = min64(max64(bounds.low_ns, summary->min_ns), summary->max_ns);
    bounds.high_ns = min64(max64(bounds.high_ns, summary->min_ns), summary->max_ns);
    if (digest->count == MOST_DIGEST_PERCENTILES || !(bounds.percent > last.percent) ||
        bounds.percent > 100 || bounds.low_ns > bounds.high_ns || bounds.low_ns < last.low_ns ||
        bounds.high_ns < last.high_ns)
        return false;
    digest->percentiles[digest->count++] = bounds;
    return true;
}

struct bounds digest_percentile(const struct digest *digest, double percent)
{
    struct bounds bounds = {percent, digest->summary.min_ns, digest->summary.max_ns};
    for (size_t i = 0; i < digest->count; i++) {
        const struct bounds *stated = &digest->percentiles[i];
        if (stated->percent <= percent)
            bounds.low_ns = stated->low_ns;
        if (stated->percent >= percent)
            bounds.high_ns = min64(bounds.high_ns, stated->high_ns);
    }
    return bounds;
}

struct bounds percentile_bounds(const iolat_hist *dense, const struct digest *digest,
                                double percent)
{
    if (digest)
        return digest_percentile(digest, percent);
    iolat_layout layout = iolat_hist_layout(dense);
    int64_t ns = dense_percentile(dense, percent);
    int64_t low_ns = iolat_layout_low_ns(layout, iolat_layout_index(layout, ns));
    if (ns - low_ns > ns / WIDEST_BUCKET)
        low_ns = max64(low_ns, iolat_hist_summary(dense).min_ns);
    return (struct bounds){percent, ns - low_ns > ns / WIDEST_BUCKET ? low_ns : ns, ns};
}

bool digest_add(struct digest *sum, const struct digest *other)
{
    iolat_summary *summary = &sum->summary;
    if (other->summary.count > INT64_MAX - summary->count)
        return false;
    for (size_t i = 0; i < sum->count; i++) {
        struct bounds *ours = &sum->percentiles[i];
        struct bounds theirs = digest_percentile(other, ours->percent);
        ours->low_ns = min64(ours->low_ns, theirs.low_ns);
        ours->high_ns = max64(ours->high_ns, theirs.high_ns);
    }
    summary->count += other->summary.count;
    if (__builtin_add_overflow(summary->sum_ns, other->summary.sum_ns, &summary->sum_ns))
        summary->sum_ns = INT64_MAX;
    summary->min_ns = min64(summary->min_ns, other->summary.min_ns);
    summary->max_ns = max64(summary->max_ns, other->summary.max_ns);
    summary->extremes_are_bounds |= other->summary.extremes_are_bounds;
    return true;
}
