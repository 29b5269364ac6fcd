/*
 * fio's bins are our layout with 6 sub-bucket bits, each keyed by a value in its middle, so they
 * import exactly. Up to fio 2.19 the keys were indexes, beside three named constants.
 */
#include "format/fio_bins.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* In fio's own unit. */
struct bins {
    int64_t counts[FIO_BINS];
    int64_t total;
    size_t first;
    size_t last;
};

struct place fio_distribution(const struct place *direction)
{
    static const char *const names[] = {"lat_ns", "clat_ns", "clat"};
    for (size_t i = 0; i < LENGTH(names); i++) {
        struct place distribution = member_of(direction, names[i]);
        if (json_object_size(json_object_get(distribution.value, "bins")))
            return distribution;
    }
    return (struct place){0};
}

bool fio_in_microseconds(const struct place *distribution)
{
    return strcmp(distribution->name, "clat") == 0;
}

static size_t bin_of(int64_t value)
{
    return (size_t)min64((int64_t)iolat_layout_index(FIO_LAYOUT, value), FIO_BINS - 1);
}

static int64_t middle_of(size_t bin)
{
    return (iolat_layout_low_ns(FIO_LAYOUT, bin) + iolat_layout_high_ns(FIO_LAYOUT, bin)) / 2;
}

static bool add_bin(const struct place *place, bool key_is_index, struct bins *bins)
{
    char *end;
    long long key = strtoll(place->name, &end, 10);
    int64_t count = 0;
    if (end == place->name || *end || key < 0 || key >= (key_is_index ? FIO_BINS : FIO_CLAMP_NS))
        return refuse(place, "fio has no such bin");
    if (!require_count(place, &count))
        return false;
    if (count == 0)
        return true;
    size_t bin = key_is_index ? (size_t)key : bin_of(key);
    if (__builtin_add_overflow(bins->total, count, &bins->total))
        return refuse(place, "the total passes 2^63");
    bins->counts[bin] += count;
    bins->first = bin < bins->first ? bin : bins->first;
    bins->last = bin > bins->last ? bin : bins->last;
    return true;
}

static bool read_counts(const struct place *distribution, struct bins *bins)
{
    struct place list = member_of(distribution, "bins");
    bool key_is_index = json_object_get(list.value, "FIO_IO_U_PLAT_BITS");
    const char *key;
    json_t *value;
    json_object_foreach(list.value, key, value)
        if (strncmp(key, "FIO_", 4) != 0 &&
            !add_bin(&(struct place){value, &list, key, 0}, key_is_index, bins))
            return false;
    return true;
}

/* The figures beside the bins, in fio's unit. */
static bool read_figures(const struct place *distribution, const struct bins *bins,
                         iolat_summary *figures)
{
    int64_t samples = bins->total;
    if (!allow_member(distribution, "N", &samples) ||
        !require_member(distribution, "min", &figures->min_ns) ||
        !require_member(distribution, "max", &figures->max_ns))
        return false;
    if (samples != bins->total)
        return refuse(distribution, "N is %" PRId64 ", but the bins hold %" PRId64, samples,
                      bins->total);

    bool exact = bin_of(figures->min_ns) == bins->first && bin_of(figures->max_ns) == bins->last;
    bool beyond = bin_of(figures->min_ns) <= bins->first && bin_of(figures->max_ns) >= bins->last;
    if (figures->min_ns > figures->max_ns || !beyond ||
        (fio_in_microseconds(distribution) && figures->max_ns > INT64_MAX / US))
        return refuse(distribution, "min and max contradict the bins");
    figures->count = (uint64_t)bins->total;
    figures->extremes_are_bounds = !exact;
    figures->min_ns = max64(figures->min_ns, iolat_layout_low_ns(FIO_LAYOUT, bins->first));
    if (bins->last < FIO_BINS - 1)
        figures->max_ns = min64(figures->max_ns, iolat_layout_high_ns(FIO_LAYOUT, bins->last) - 1);
    return true;
}

/* The extremes stand for one sample each, so that they lie in the end buckets in any unit. */
static void fill(iolat_hist *hist, struct bins *bins, const iolat_summary *figures, int64_t unit_ns)
{
    iolat_hist_record(hist, figures->min_ns * unit_ns);
    bins->counts[bins->first]--;
    if (bins->counts[bins->last]) {
        iolat_hist_record(hist, figures->max_ns * unit_ns);
        bins->counts[bins->last]--;
    }
    for (size_t bin = bins->first; bin <= bins->last; bin++) {
        int64_t value = bin == FIO_BINS - 1 ? FIO_CLAMP_NS : middle_of(bin);
        iolat_hist_record_many(hist,
                               max64(figures->min_ns, min64(value, figures->max_ns)) * unit_ns,
                               (uint64_t)bins->counts[bin]);
    }
}

struct hist *fio_read_bins(const struct place *distribution)
{
    struct bins bins = {.first = FIO_BINS};
    iolat_summary figures = {0};
    if (!read_counts(distribution, &bins) ||
        (bins.total && !read_figures(distribution, &bins, &figures)))
        return NULL;

    int64_t unit_ns = fio_in_microseconds(distribution) ? US : 1;
    iolat_layout layout = FIO_LAYOUT;
    /* Where the last bin was overrun, only an open bucket tells the truth about it. */
    if (figures.max_ns >= FIO_CLAMP_NS)
        layout.ceiling_ns = FIO_CLAMP_NS;
    if (!bins.total)
        return hist_empty(layout);
    iolat_hist *hist = dense_new(layout);
    fill(hist, &bins, &figures, unit_ns);

    iolat_summary summary = iolat_hist_summary(hist);
    double sum_ns = get_number(distribution->value, "mean") * (double)unit_ns * (double)bins.total;
    double mean_ns = sum_ns / (double)bins.total;
    /* A mean outside the extremes is no mean of these bins. */
    if (!figures.extremes_are_bounds && mean_ns >= (double)summary.min_ns &&
        mean_ns <= (double)summary.max_ns && sum_ns < 0x1p53)
        summary.sum_ns = (int64_t)(sum_ns + 0.5);
    summary.extremes_are_bounds = figures.extremes_are_bounds;
    iolat_hist_restore(hist, &summary);
    struct hist *packed = hist_pack(hist);
    iolat_hist_free(hist);
    return packed;
}
