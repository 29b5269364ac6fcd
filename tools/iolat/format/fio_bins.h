/* One of fio's latency distributions as a histogram. */
#ifndef FORMAT_FIO_BINS_H
#define FORMAT_FIO_BINS_H

#include "format/place.h"

enum {
    FIO_SUB_BITS = 6,
    FIO_BINS = 29 << FIO_SUB_BITS
};

#define FIO_LAYOUT iolat_layout_make(FIO_SUB_BITS, 1, INT64_C(1) << 41)

/* fio counts everything from 2^34 ns up in its last bin. */
#define FIO_CLAMP_NS (INT64_C(1) << 34)

/*
 * Of a job's "read", "write", "trim" or "sync", the distribution that has bins: from submission if
 * fio kept that, and else from issue. Its value is NULL if none has.
 */
struct place fio_distribution(const struct place *direction);

/* fio 2 counted in whole microseconds. */
bool fio_in_microseconds(const struct place *distribution);

/* NULL after saying what is wrong. */
struct hist *fio_read_bins(const struct place *distribution);

#endif
