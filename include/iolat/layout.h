/*
 * Bucket layouts: which bucket a latency falls in.
 *
 * Each power of two is split into 2^sub_bits equal buckets, so a bucket is at most 2^-sub_bits of
 * its lower edge wide. One more bucket takes everything under the floor, and one everything from
 * the ceiling up: no int64 is out of range. Buckets are half-open, [low, high).
 */
#ifndef IOLAT_LAYOUT_H
#define IOLAT_LAYOUT_H

#include <iolat/api.h>

typedef struct iolat_layout {
    int64_t sub_bits;   /* 0 to IOLAT_MAX_SUB_BITS */
    int64_t floor_ns;   /* a power of two */
    int64_t ceiling_ns; /* a larger power of two */
} iolat_layout;

enum {
    IOLAT_MAX_SUB_BITS = 10,
    IOLAT_PRECISE_SUB_BITS = 7
};

/* The high edge of the last bucket, which has none. */
#define IOLAT_OPEN_END INT64_MAX

/* Under 0.8% wide from 1 ns to 36 minutes, in 35 KB. Every 1000 * 2^n ns is an edge. */
#define IOLAT_LAYOUT_PRECISE iolat_layout_make(IOLAT_PRECISE_SUB_BITS, 1, INT64_C(1) << 41)

/* The 16 buckets of the pg_stat_io_histogram proposal, with edges at 8192 * 2^n ns. */
#define IOLAT_LAYOUT_PG iolat_layout_make(0, 8192, INT64_C(1) << 27)

IOLAT_INLINE iolat_layout iolat_layout_make(int sub_bits, int64_t floor_ns, int64_t ceiling_ns)
{
    iolat_layout layout = {sub_bits, floor_ns, ceiling_ns};
    return layout;
}

/* The clz bucketer, without a floor or a ceiling. */
IOLAT_PRIVATE size_t iolat_private_log_linear(uint64_t ns, unsigned sub_bits)
{
    unsigned exponent = (63U ^ (unsigned)__builtin_clzll(ns | UINT64_C(1) << sub_bits)) - sub_bits;
    return ((size_t)exponent << sub_bits) + (size_t)(ns >> exponent);
}

/* The bucket that holds ns. This and the functions below it need a valid layout. */
IOLAT_INLINE size_t iolat_layout_index(iolat_layout layout, int64_t ns)
{
    int64_t under_floor_ns = layout.floor_ns - 1;
    ns = ns < under_floor_ns ? under_floor_ns : ns;
    ns = ns > layout.ceiling_ns ? layout.ceiling_ns : ns;
    /* Keeps the clamps from becoming branches, which latencies around the floor would defeat. */
    __asm__("" : "+r"(ns));
    return iolat_private_log_linear((uint64_t)ns, (unsigned)layout.sub_bits) -
           iolat_private_log_linear((uint64_t)under_floor_ns, (unsigned)layout.sub_bits);
}

/* The number of buckets, the two at the ends included. */
IOLAT_API size_t iolat_layout_buckets(iolat_layout layout);

/* A bucket's lowest value; 0 for the first. */
IOLAT_API int64_t iolat_layout_low_ns(iolat_layout layout, size_t index);

/* The lowest value above a bucket; IOLAT_OPEN_END for the last. */
IOLAT_API int64_t iolat_layout_high_ns(iolat_layout layout, size_t index);

IOLAT_API bool iolat_layout_valid(iolat_layout layout);
IOLAT_API bool iolat_layout_equal(iolat_layout a, iolat_layout b);

/* The finest layout that both fold into without error; not valid if their spans do not overlap. */
IOLAT_API iolat_layout iolat_layout_common(iolat_layout a, iolat_layout b);

#endif
