/* Each bucket is two numbers in LEB128: how far its index is past the last one's, and its count. */
#include "model/hist.h"

#include <stdlib.h>
#include <string.h>

enum {
    LONGEST_BUCKET = 3 + 9
};

static uint8_t *put(uint8_t *to, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *to++ = (uint8_t)(value | 0x80);
    *to++ = (uint8_t)value;
    return to;
}

static uint64_t take(const struct hist *hist, size_t *offset)
{
    uint64_t value = 0;
    for (unsigned shift = 0;; shift += 7) {
        uint8_t byte = hist->bytes[(*offset)++];
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return value;
    }
}

static struct hist *allocate(iolat_layout layout, size_t bytes)
{
    struct hist *hist = must(malloc(sizeof *hist + bytes));
    *hist = (struct hist){.sub_bits = (uint8_t)layout.sub_bits,
                          .floor_bits = (uint8_t)__builtin_ctzll((uint64_t)layout.floor_ns),
                          .ceiling_bits = (uint8_t)__builtin_ctzll((uint64_t)layout.ceiling_ns)};
    return hist;
}

struct hist *hist_empty(iolat_layout layout)
{
    return allocate(layout, 0);
}

struct hist *hist_copy(const struct hist *hist)
{
    return memcpy(must(malloc(sizeof *hist + hist->size)), hist, sizeof *hist + hist->size);
}

struct hist *hist_pack(const iolat_hist *dense)
{
    iolat_layout layout = iolat_hist_layout(dense);
    iolat_summary summary = iolat_hist_summary(dense);
    size_t span =
        iolat_layout_index(layout, summary.max_ns) - iolat_layout_index(layout, summary.min_ns) + 1;
    struct hist *roomy = allocate(layout, span * LONGEST_BUCKET);
    uint8_t *end = roomy->bytes;
    iolat_range bucket;
    for (size_t cursor = 0, last = 0; iolat_hist_next(dense, &cursor, &bucket); last = cursor - 1)
        end = put(put(end, cursor - 1 - last), bucket.count);
    roomy->summary = summary;
    roomy->size = (uint32_t)(end - roomy->bytes);
    /* Shrinking it in place would leave the heap in slivers. */
    struct hist *hist = hist_copy(roomy);
    free(roomy);
    return hist;
}

iolat_layout hist_layout(const struct hist *hist)
{
    return iolat_layout_make(hist->sub_bits, INT64_C(1) << hist->floor_bits,
                             INT64_C(1) << hist->ceiling_bits);
}

bool hist_next(const struct hist *hist, struct hist_walk *walk)
{
    if (walk->offset == hist->size)
        return false;
    iolat_layout layout = hist_layout(hist);
    walk->index += take(hist, &walk->offset);
    walk->bucket =
        (iolat_range){iolat_layout_low_ns(layout, walk->index),
                      iolat_layout_high_ns(layout, walk->index), take(hist, &walk->offset)};
    return true;
}

iolat_hist *hist_unpack_into(const struct hist *hist, iolat_layout layout)
{
    iolat_layout own = hist_layout(hist);
    iolat_hist *dense = dense_new(layout);
    for (size_t offset = 0, index = 0; offset < hist->size;) {
        index += take(hist, &offset);
        iolat_hist_record_many(dense, iolat_layout_low_ns(own, index), take(hist, &offset));
    }
    iolat_hist_restore(dense, &hist->summary);
    return dense;
}

iolat_hist *hist_unpack(const struct hist *hist)
{
    return hist_unpack_into(hist, hist_layout(hist));
}

size_t hist_rows(const struct hist *hist, iolat_ranges ranges, iolat_range rows[IOLAT_MAX_ROWS])
{
    iolat_hist *dense = hist_unpack(hist);
    size_t count = iolat_hist_rows(dense, ranges, rows);
    iolat_hist_free(dense);
    return count;
}

int64_t hist_percentile(const struct hist *hist, double percent)
{
    iolat_hist *dense = hist_unpack(hist);
    int64_t ns = dense_percentile(dense, percent);
    iolat_hist_free(dense);
    return ns;
}

static bool combine(struct hist **hist, const struct hist *other, iolat_layout layout,
                    int (*operation)(iolat_hist *ours, const iolat_hist *theirs))
{
    iolat_hist *ours = hist_unpack_into(*hist, layout);
    iolat_hist *theirs = hist_unpack_into(other, layout);
    bool done = operation(ours, theirs) == 0;
    if (done) {
        free(*hist);
        *hist = hist_pack(ours);
    }
    iolat_hist_free(ours);
    iolat_hist_free(theirs);
    return done;
}

bool hist_add(struct hist **hist, const struct hist *other, iolat_layout layout)
{
    if ((*hist)->summary.count || !iolat_layout_equal(hist_layout(other), layout))
        return combine(hist, other, layout, iolat_hist_merge);
    free(*hist);
    *hist = hist_copy(other);
    return true;
}

bool hist_subtract(struct hist **hist, const struct hist *earlier)
{
    iolat_layout layout = hist_layout(*hist);
    return iolat_layout_equal(layout, hist_layout(earlier)) &&
           combine(hist, earlier, layout, iolat_hist_subtract);
}

iolat_hist *dense_new(iolat_layout layout)
{
    return must(iolat_hist_new(layout));
}

int64_t dense_percentile(const iolat_hist *dense, double percent)
{
    int64_t ns = 0;
    iolat_hist_percentile(dense, percent, &ns);
    return ns;
}
