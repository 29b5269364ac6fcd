/* What fio says of one direction's latency, apart from its bins. */
#ifndef FORMAT_FIO_DIGEST_H
#define FORMAT_FIO_DIGEST_H

#include "format/fio_job.h"

/* The part of the latency that passed in submission, which clat leaves out: from 0 to 1. */
double fio_submission_share(const struct place *direction);

/*
 * The figures that have percentiles, or else any that were timed. With whole, they are those from
 * submission on, if fio kept any. Their value is NULL if nothing was timed.
 */
struct place fio_figures(const struct place *direction, bool whole);

/* NULL after saying what is wrong. */
struct digest *fio_read_digest(const struct place *figures);

#endif
