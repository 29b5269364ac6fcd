/* fio's running totals, as --status-interval prints them. Only the last of them counts. */
#ifndef FORMAT_FIO_TOTALS_H
#define FORMAT_FIO_TOTALS_H

#include "format/fio_job.h"

/* Whether both are outputs of one run. */
bool fio_supersedes(const json_t *later, const json_t *earlier);

/* A client puts every report of every server in one list. Returns a new list of the last ones. */
json_t *fio_last_reports(const json_t *jobs);

#endif
