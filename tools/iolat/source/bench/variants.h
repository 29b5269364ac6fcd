/* The bucket functions that `iolat bench buckets` compares, each inlined into its two loops. */
#ifndef SOURCE_BENCH_VARIANTS_H
#define SOURCE_BENCH_VARIANTS_H

#include "source/bench/proposal.h"
#include "util/base.h"

#include <iolat/hist.h>

/* Where a variant counts: the library's in a histogram, the others in an array. */
struct tally {
    uint64_t counts[PROPOSAL_BUCKETS];
    iolat_hist *hist;
};

struct variant {
    const char *name;
    size_t (*bucket)(int64_t ns);

    /* Counts each value. No value waits for another, so this shows throughput. */
    void (*record)(struct tally *tally, const int64_t *values, size_t count);

    /*
     * Finds the bucket of each value plus (the bucket before it & link), and returns their sum.
     * With a link of 0 the answers are unchanged, but the CPU must wait for each: this shows
     * latency.
     */
    uint64_t (*chain)(const int64_t *values, size_t count, uint64_t link);

    bool precise;      /* its edges are the precise layout's, and not 8192 * 2^n ns... */
    bool microseconds; /* ...or they are 8 * 2^n us */
    bool in_library;
};

enum {
    EMPTY_LOOP = 0, /* the first variant buckets nothing; its chain sums the values */
    VARIANTS = 9
};

extern const struct variant variants[VARIANTS];

iolat_layout variant_layout(const struct variant *variant);

/* The count in one bucket of a tally. */
uint64_t variant_count(const struct variant *variant, const struct tally *tally, size_t bucket);

/* The lowest value that it puts in the wrong bucket, of those around every edge; -1 if none. */
int64_t variant_first_mistake_ns(const struct variant *variant);

#endif
