#include "source/bench/variants.h"

#define INLINE static inline __attribute__((always_inline))

/* Hides a value from the optimiser, so that it neither drops a loop nor swaps it for another. */
#define OPAQUE(value) __asm__ __volatile__("" : "+r"(value))

/* Not constant, because a Prometheus client is given its edges at run time. */
static double edges_s[PROPOSAL_BUCKETS - 1] = {8192e-9,     16384e-9,    32768e-9,    65536e-9,
                                               131072e-9,   262144e-9,   524288e-9,   1048576e-9,
                                               2097152e-9,  4194304e-9,  8388608e-9,  16777216e-9,
                                               33554432e-9, 67108864e-9, 134217728e-9};

INLINE size_t nothing(int64_t ns)
{
    OPAQUE(ns);
    return (size_t)ns;
}

INLINE size_t shift_loop(int64_t ns)
{
    size_t index = 0;
    for (ns >>= PROPOSAL_FIRST_EDGE_BITS; ns && index < PROPOSAL_BUCKETS - 1; index++) {
        ns >>= 1;
        OPAQUE(ns);
    }
    return index;
}

INLINE size_t clz32(uint32_t value, unsigned first_edge_bits)
{
    return proposal_clamp(31U ^ (unsigned)__builtin_clz(value >> (first_edge_bits - 1) | 1));
}

INLINE size_t clz32_us(int64_t ns)
{
    return clz32((uint32_t)(ns / US), 3);
}

INLINE size_t clz32_ns(int64_t ns)
{
    return clz32((uint32_t)ns, PROPOSAL_FIRST_EDGE_BITS);
}

INLINE size_t clz64_ns(int64_t ns)
{
    return proposal_bucket(ns);
}

INLINE size_t linear_search(int64_t ns)
{
    const double *edges = edges_s;
    double seconds = (double)ns / 1e9;
    size_t index = 0;
    OPAQUE(edges);
    while (index < LENGTH(edges_s) && seconds >= edges[index])
        index++;
    return index;
}

INLINE size_t binary_search(int64_t ns)
{
    const double *edges = edges_s;
    double seconds = (double)ns / 1e9;
    size_t low = 0;
    OPAQUE(edges);
    for (size_t high = LENGTH(edges_s); low < high;) {
        size_t middle = (low + high) / 2;
        if (seconds >= edges[middle])
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

INLINE size_t library_pg(int64_t ns)
{
    return iolat_layout_index(IOLAT_LAYOUT_PG, ns);
}

INLINE size_t library_precise(int64_t ns)
{
    return iolat_layout_index(IOLAT_LAYOUT_PRECISE, ns);
}

/* Each loop starts on a cache line, so that code added elsewhere does not move its figures. */
#define LOOP static __attribute__((aligned(64)))

#define CHAIN(bucket)                                                                \
    LOOP uint64_t chain_##bucket(const int64_t *values, size_t count, uint64_t link) \
    {                                                                                \
        uint64_t sum = 0;                                                            \
        for (size_t i = 0, index = 0; i < count; i++) {                              \
            index = bucket(values[i] + (int64_t)(index & link));                     \
            sum += index;                                                            \
        }                                                                            \
        return sum;                                                                  \
    }

#define RECORD_AND_CHAIN(bucket)                                                        \
    LOOP void record_##bucket(struct tally *tally, const int64_t *values, size_t count) \
    {                                                                                   \
        for (size_t i = 0; i < count; i++)                                              \
            tally->counts[bucket(values[i])]++;                                         \
    }                                                                                   \
    CHAIN(bucket)

RECORD_AND_CHAIN(shift_loop)
RECORD_AND_CHAIN(clz32_us)
RECORD_AND_CHAIN(clz32_ns)
RECORD_AND_CHAIN(clz64_ns)
RECORD_AND_CHAIN(linear_search)
RECORD_AND_CHAIN(binary_search)
CHAIN(nothing)
CHAIN(library_pg)
CHAIN(library_precise)

LOOP void record_nothing(struct tally *tally, const int64_t *values, size_t count)
{
    (void)tally;
    for (size_t i = 0; i < count; i++)
        nothing(values[i]);
}

LOOP void record_in_library(struct tally *tally, const int64_t *values, size_t count)
{
    iolat_hist *hist = tally->hist;
    for (size_t i = 0; i < count; i++)
        iolat_hist_record(hist, values[i]);
}

#define LOOPS(function) .bucket = (function), .record = record_##function, .chain = chain_##function

const struct variant variants[VARIANTS] = {
    {"empty loop", LOOPS(nothing)},
    {"shift loop", LOOPS(shift_loop)},
    {"clz32 on us", LOOPS(clz32_us), .microseconds = true},
    {"clz32 on ns", LOOPS(clz32_ns)},
    {"clz64 on ns", LOOPS(clz64_ns)},
    {"linear search", LOOPS(linear_search)},
    {"binary search", LOOPS(binary_search)},
    {"iolat PG", library_pg, record_in_library, chain_library_pg, .in_library = true},
    {"iolat precise", library_precise, record_in_library, chain_library_precise, .precise = true,
     .in_library = true},
};

iolat_layout variant_layout(const struct variant *variant)
{
    return variant->precise ? IOLAT_LAYOUT_PRECISE : IOLAT_LAYOUT_PG;
}

uint64_t variant_count(const struct variant *variant, const struct tally *tally, size_t bucket)
{
    return variant->in_library ? iolat_hist_bucket(tally->hist, bucket) : tally->counts[bucket];
}

static int64_t low_edge_ns(const struct variant *variant, size_t bucket)
{
    int64_t edge_ns = iolat_layout_low_ns(variant_layout(variant), bucket);
    return variant->microseconds ? edge_ns / 1024 * US : edge_ns;
}

static bool is_right(const struct variant *variant, int64_t ns)
{
    size_t buckets = iolat_layout_buckets(variant_layout(variant));
    size_t bucket = variant->bucket(ns);
    return bucket < buckets && ns >= low_edge_ns(variant, bucket) &&
           (bucket + 1 == buckets || ns < low_edge_ns(variant, bucket + 1));
}

static void try_around(const struct variant *variant, int64_t edge_ns, int64_t *mistake_ns)
{
    for (int64_t ns = max64(0, edge_ns - 1); ns <= edge_ns + 1; ns++)
        if (!is_right(variant, ns) && (*mistake_ns < 0 || ns < *mistake_ns))
            *mistake_ns = ns;
}

int64_t variant_first_mistake_ns(const struct variant *variant)
{
    int64_t mistake_ns = is_right(variant, INT64_MAX) ? -1 : INT64_MAX;
    for (size_t i = 0; i < iolat_layout_buckets(variant_layout(variant)); i++)
        try_around(variant, low_edge_ns(variant, i), &mistake_ns);
    /* Narrow integers wrap at a power of two, in one unit or the other. */
    for (int bit = 0; bit < 63; bit++) {
        int64_t power = INT64_C(1) << bit;
        try_around(variant, power, &mistake_ns);
        if (power < INT64_MAX / US)
            try_around(variant, power * US, &mistake_ns);
    }
    return mistake_ns;
}
