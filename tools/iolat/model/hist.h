/*
 * A histogram at rest, in about three bytes for each bucket that it uses.
 *
 * The library's histograms have room for every bucket, 35 KB, so that recording is quick. A result
 * can have 40,000 series. So it keeps them packed, and unpacks one for the library's arithmetic.
 */
#ifndef MODEL_HIST_H
#define MODEL_HIST_H

#include "util/base.h"

#include <iolat/iolat.h>

/* It is one block of memory, to free, and never changes. */
struct hist {
    iolat_summary summary;
    uint32_t size; /* of what follows */
    uint8_t sub_bits;
    uint8_t floor_bits;
    uint8_t ceiling_bits;
    uint8_t bytes[];
};

/* No thread may be recording into dense meanwhile. */
struct hist *hist_pack(const iolat_hist *dense);
struct hist *hist_empty(iolat_layout layout);
struct hist *hist_copy(const struct hist *hist);

iolat_layout hist_layout(const struct hist *hist);

/* One of the library's, to free: in its own layout, or in a coarser one that it folds into. */
iolat_hist *hist_unpack(const struct hist *hist);
iolat_hist *hist_unpack_into(const struct hist *hist, iolat_layout layout);

/* Steps through the non-empty buckets in order. Start with all zeros. */
struct hist_walk {
    iolat_range bucket;
    size_t index;
    size_t offset;
};

bool hist_next(const struct hist *hist, struct hist_walk *walk);

/* As iolat_hist_rows. */
size_t hist_rows(const struct hist *hist, iolat_ranges ranges, iolat_range rows[IOLAT_MAX_ROWS]);

/* 0 if it is empty. For several, unpack it once. */
int64_t hist_percentile(const struct hist *hist, double percent);

/* Replaces *hist with the sum, in a layout that both fold into. False if it would pass 2^63. */
bool hist_add(struct hist **hist, const struct hist *other, iolat_layout layout);

/* Replaces *hist with what is left. False, changing nothing, if earlier is not part of it. */
bool hist_subtract(struct hist **hist, const struct hist *earlier);

/* The library's own calls, where the input is known to be good. */
iolat_hist *dense_new(iolat_layout layout);
int64_t dense_percentile(const iolat_hist *dense, double percent); /* 0 if it is empty */

#endif
