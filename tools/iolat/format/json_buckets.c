#include "format/json_buckets.h"

#include <inttypes.h>

static bool read_bucket(const struct place *bucket, iolat_range *range)
{
    if (json_array_size(bucket->value) != 3)
        return refuse(bucket, "it is not [low_ns, high_ns, count]");
    struct place low = item_of(bucket, 0);
    struct place high = item_of(bucket, 1);
    struct place count = item_of(bucket, 2);
    *range = (iolat_range){0, IOLAT_OPEN_END, 0};
    return (is_absent(&low) || require_count(&low, &range->low_ns)) &&
           (is_absent(&high) || require_count(&high, &range->high_ns)) &&
           require_count(&count, (int64_t *)&range->count);
}

static bool is_bucket_of(iolat_layout layout, iolat_range range)
{
    size_t index = iolat_layout_index(layout, range.low_ns);
    return iolat_layout_low_ns(layout, index) == range.low_ns &&
           iolat_layout_high_ns(layout, index) == range.high_ns;
}

/* The buckets have been read once already. */
static bool all_fit(const struct place *buckets, iolat_layout layout)
{
    bool fit = iolat_layout_valid(layout);
    for (size_t i = 0; fit && i < json_array_size(buckets->value); i++) {
        struct place bucket = item_of(buckets, i);
        iolat_range range = {0};
        fit = read_bucket(&bucket, &range) && is_bucket_of(layout, range);
    }
    return fit;
}

/* With no layout that fits, it gives the precise one, for read_histogram to name the misfit. */
static bool infer_layout(const struct place *buckets, iolat_layout *layout)
{
    iolat_layout implied = IOLAT_LAYOUT_PRECISE;
    for (size_t i = 0; i < json_array_size(buckets->value); i++) {
        struct place bucket = item_of(buckets, i);
        iolat_range range = {0};
        if (!read_bucket(&bucket, &range))
            return false;
        if (range.low_ns == 0)
            implied.floor_ns = range.high_ns;
        if (range.high_ns == IOLAT_OPEN_END)
            implied.ceiling_ns = range.low_ns;
    }
    *layout = IOLAT_LAYOUT_PRECISE;
    if (all_fit(buckets, *layout))
        return true;
    if (all_fit(buckets, IOLAT_LAYOUT_PG)) {
        *layout = IOLAT_LAYOUT_PG;
        return true;
    }
    for (implied.sub_bits = 0; implied.sub_bits <= IOLAT_MAX_SUB_BITS; implied.sub_bits++)
        if (all_fit(buckets, implied))
            *layout = implied;
    return true;
}

bool read_layout(const struct place *series, iolat_layout *layout)
{
    struct place stated = member_of(series, "layout");
    struct place buckets = member_of(series, "buckets");
    if (is_absent(&stated))
        return infer_layout(&buckets, layout);
    return require_member(&stated, "sub_bits", &layout->sub_bits) &&
           require_member(&stated, "floor_ns", &layout->floor_ns) &&
           require_member(&stated, "ceiling_ns", &layout->ceiling_ns) &&
           (iolat_layout_valid(*layout) ||
            refuse(&stated, "it needs at most %d sub_bits, and two rising powers of two",
                   IOLAT_MAX_SUB_BITS));
}

/* Also gives the edges and the total of all that is not empty. */
static bool read_buckets(const struct place *buckets, iolat_hist *hist, iolat_range *whole)
{
    iolat_layout layout = iolat_hist_layout(hist);
    int64_t reached_ns = 0;
    for (size_t i = 0; i < json_array_size(buckets->value); i++) {
        struct place bucket = item_of(buckets, i);
        iolat_range range = {0};
        if (!read_bucket(&bucket, &range))
            return false;
        if (!is_bucket_of(layout, range))
            return refuse(&bucket, "its edges are not those of a bucket of the layout");
        if (range.low_ns < reached_ns)
            return refuse(&bucket, "it is repeated, or out of order");
        if (range.count > INT64_MAX - whole->count)
            return refuse(&bucket, "the total passes 2^63");
        reached_ns = range.high_ns;
        if (range.count)
            *whole = (iolat_range){whole->count ? whole->low_ns : range.low_ns, range.high_ns,
                                   whole->count + range.count};
        iolat_hist_record_many(hist, range.low_ns, range.count);
    }
    return true;
}

static bool read_summary(const struct place *object, iolat_summary *saved)
{
    saved->sum_saturated = json_is_true(json_object_get(object->value, "sum_saturated"));
    saved->extremes_are_bounds =
        json_is_true(json_object_get(object->value, "extremes_are_bounds"));
    if (!require_member(object, "count", (int64_t *)&saved->count))
        return false;
    return saved->count == 0 ||
           (require_member(object, "sum_ns", &saved->sum_ns) &&
            require_member(object, "min_ns", &saved->min_ns) &&
            require_member(object, "max_ns", &saved->max_ns) &&
            allow_member(object, "backward_steps", (int64_t *)&saved->backward_steps));
}

static bool sum_is_possible(const iolat_summary *saved, iolat_range whole)
{
    __int128 count = whole.count;
    return saved->sum_saturated ||
           (saved->sum_ns >= count * whole.low_ns && saved->sum_ns <= count * whole.high_ns);
}

static bool fill(const struct place *object, iolat_hist *hist, bool was_live)
{
    struct place buckets = member_of(object, "buckets");
    iolat_range whole = {0};
    iolat_summary saved = {0};
    if (!require_type(&buckets, JSON_ARRAY) || !read_buckets(&buckets, hist, &whole) ||
        !read_summary(object, &saved))
        return false;
    if (saved.count != whole.count)
        return refuse(object, "count is %" PRIu64 ", but the buckets hold %" PRIu64, saved.count,
                      whole.count);
    if (iolat_hist_restore(hist, &saved) != 0)
        return refuse(object, "min_ns and max_ns do not lie in the first and last buckets");
    return was_live || sum_is_possible(&saved, whole) ||
           refuse(object, "sum_ns contradicts the buckets");
}

struct hist *read_histogram(const struct place *object, iolat_layout layout, bool was_live)
{
    iolat_hist *dense = dense_new(layout);
    struct hist *hist = fill(object, dense, was_live) ? hist_pack(dense) : NULL;
    iolat_hist_free(dense);
    return hist;
}

static bool read_bounds(const struct place *item, struct digest *digest)
{
    struct bounds bounds = {.percent = json_number_value(json_array_get(item->value, 0))};
    struct place low = item_of(item, 1);
    struct place high = item_of(item, 2);
    return require_count(&low, &bounds.low_ns) && require_count(&high, &bounds.high_ns) &&
           (digest_append(digest, bounds) || refuse(item, "it is out of order, or one too many"));
}

struct digest *read_digest(const struct place *series)
{
    struct place list = member_of(series, "percentile_bounds");
    struct digest digest = {0};
    const iolat_summary *saved = &digest.summary;
    bool good = require_type(&list, JSON_ARRAY) && read_summary(series, &digest.summary) &&
                ((saved->count && saved->min_ns <= saved->max_ns) ||
                 refuse(series, "count, min_ns and max_ns contradict each other"));
    for (size_t i = 0; good && i < json_array_size(list.value); i++) {
        struct place item = item_of(&list, i);
        good = read_bounds(&item, &digest);
    }
    return good ? digest_copy(&digest) : NULL;
}
