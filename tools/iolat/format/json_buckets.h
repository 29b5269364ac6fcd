/* A histogram from its saved form: the part that a series and an interval have in common. */
#ifndef FORMAT_JSON_BUCKETS_H
#define FORMAT_JSON_BUCKETS_H

#include "format/place.h"

/* A series' layout: the one it states, or else one that its buckets fit. */
bool read_layout(const struct place *series, iolat_layout *layout);

/*
 * From buckets, count, sum_ns and the extremes, which must agree; NULL if they do not. In what was
 * copied while it was being recorded into, the sum can be some operations ahead or behind.
 */
struct hist *read_histogram(const struct place *object, iolat_layout layout, bool was_live);

/* Of a series that has percentile_bounds in place of buckets. NULL if its figures disagree. */
struct digest *read_digest(const struct place *series);

#endif
