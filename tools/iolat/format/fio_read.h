/* fio's JSON output as a result. */
#ifndef FORMAT_FIO_READ_H
#define FORMAT_FIO_READ_H

#include "analyse/select.h"
#include "format/place.h"

/*
 * Jobs are added up, unless their options differ or the selection mentions "job": then their names
 * become that label. NULL after saying what is wrong.
 */
struct result *read_fio_output(const struct place *document, const struct selection *selection);

#endif
