/*
 * A histogram as bytes. It is a list of numbers, each in LEB128: seven bits a byte, the lowest
 * first, and the top bit set in all but the last byte.
 *
 *     MAGIC, then the head below, then for each bucket in use: its step from the last, and its
 * count
 */
#include "edges.h"

#include <iolat/hist.h>

#include <errno.h>

/* Its bytes are c9 cc c8 01: "ILH" with the top bits set, and the version. */
#define MAGIC UINT64_C(0x322649)

enum head {
    SUB_BITS,
    FLOOR_NS,
    CEILING_NS,
    COUNT,
    SUM_NS,
    MIN_NS,
    MAX_NS,
    BACKWARD_STEPS,
    EXTREMES_ARE_BOUNDS,
    HEAD_NUMBERS
};

struct output {
    uint8_t *bytes;
    size_t size;
    size_t needed;
};

static void put(struct output *out, uint64_t number)
{
    do {
        if (out->needed < out->size)
            out->bytes[out->needed] = (uint8_t)(number % 128 + (number >= 128 ? 128 : 0));
        out->needed++;
    } while (number /= 128);
}

size_t iolat_hist_encode(const iolat_hist *hist, void *bytes, size_t size)
{
    iolat_hist *still = iolat_hist_copy(hist);
    if (!still)
        return 0;
    iolat_layout layout = iolat_hist_layout(still);
    iolat_summary summary = iolat_hist_summary(still);
    const uint64_t head[HEAD_NUMBERS] = {
        [SUB_BITS] = (uint64_t)layout.sub_bits,
        [FLOOR_NS] = (uint64_t)layout.floor_ns,
        [CEILING_NS] = (uint64_t)layout.ceiling_ns,
        [COUNT] = summary.count,
        [SUM_NS] = (uint64_t)summary.sum_ns,
        [MIN_NS] = (uint64_t)summary.min_ns,
        [MAX_NS] = (uint64_t)summary.max_ns,
        [BACKWARD_STEPS] = summary.backward_steps,
        [EXTREMES_ARE_BOUNDS] = summary.extremes_are_bounds,
    };
    struct output out = {bytes, size, 0};
    put(&out, MAGIC);
    for (size_t i = 0; i < HEAD_NUMBERS; i++)
        put(&out, head[i]);
    iolat_range bucket;
    for (size_t cursor = 0, last = 0; iolat_hist_next(still, &cursor, &bucket); last = cursor) {
        put(&out, cursor - last);
        put(&out, bucket.count);
    }
    iolat_hist_free(still);
    return out.needed;
}

struct input {
    const uint8_t *bytes;
    size_t left;
};

/* -1 if the bytes end first, or the number takes more than 63 bits. */
static int64_t get(struct input *in)
{
    uint64_t number = 0;
    for (unsigned shift = 0; in->left && shift < 63; shift += 7) {
        uint8_t byte = *in->bytes++;
        in->left--;
        number |= (uint64_t)(byte % 128) << shift;
        if (byte < 128)
            return (int64_t)number;
    }
    return -1;
}

static bool fill(iolat_hist *hist, struct input *in, const int64_t head[HEAD_NUMBERS])
{
    iolat_layout layout = iolat_hist_layout(hist);
    int64_t buckets = (int64_t)iolat_layout_buckets(layout);
    for (int64_t index = -1, left = head[COUNT]; left;) {
        int64_t step = get(in);
        int64_t count = get(in);
        if (step <= 0 || step >= buckets - index || count <= 0 || count > left)
            return false;
        index += step;
        left -= count;
        iolat_hist_record_many(hist, low_edge_ns(layout, (size_t)index), (uint64_t)count);
    }
    iolat_summary saved = {
        .count = (uint64_t)head[COUNT],
        .backward_steps = (uint64_t)head[BACKWARD_STEPS],
        .sum_ns = head[SUM_NS],
        .min_ns = head[MIN_NS],
        .max_ns = head[MAX_NS],
        .extremes_are_bounds = head[EXTREMES_ARE_BOUNDS],
    };
    return !in->left && iolat_hist_restore(hist, &saved) == 0;
}

iolat_hist *iolat_hist_decode(const void *bytes, size_t size)
{
    struct input in = {bytes, size};
    int64_t head[HEAD_NUMBERS];
    bool sound = get(&in) == (int64_t)MAGIC;
    for (size_t i = 0; i < HEAD_NUMBERS; i++)
        sound &= (head[i] = get(&in)) >= 0;
    iolat_layout layout = {head[SUB_BITS], head[FLOOR_NS], head[CEILING_NS]};
    sound = sound && iolat_layout_valid(layout);
    iolat_hist *hist = sound ? iolat_hist_new(layout) : NULL;
    if (hist && fill(hist, &in, head))
        return hist;
    errno = sound && !hist ? ENOMEM : EBADMSG;
    iolat_hist_free(hist);
    return NULL;
}
