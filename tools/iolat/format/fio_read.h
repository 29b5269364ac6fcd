/* fio's json+ output as a result. */
#ifndef FORMAT_FIO_READ_H
#define FORMAT_FIO_READ_H

#include "analyse/select.h"
#include "format/place.h"

bool is_fio_output(const json_t *document);

/* Whether both are running totals of one run, as --status-interval prints them. */
bool fio_supersedes(const json_t *later, const json_t *earlier);

/*
 * Jobs are added up, unless their options differ or the selection mentions "job": then their names
 * become that label. NULL after saying what is wrong.
 */
struct result *read_fio_output(const struct place *document, const struct selection *selection);

#endif
