/* A histogram from its saved form: the part that a series and an interval have in common. */
#ifndef FORMATS_JSON_BUCKETS_H
#define FORMATS_JSON_BUCKETS_H

#include "formats/place.h"

/* A series' layout: the one it states, or else one that its buckets fit. */
bool read_layout(const struct place *series, iolat_layout *layout);

/* Fills an empty histogram from buckets, count, sum_ns and the extremes, which must agree. */
bool read_histogram(const struct place *object, iolat_hist *hist);

#endif
