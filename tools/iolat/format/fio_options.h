/* What a fio job's options say about its workload. */
#ifndef FORMAT_FIO_OPTIONS_H
#define FORMAT_FIO_OPTIONS_H

#include "format/json.h"

/*
 * The job's options over the global ones, without its name, as a new object. NULL if there are
 * none, or they are not those of all its operations; the calls below take that too. If is_group
 * is not NULL, it tells the second case from the first.
 */
json_t *fio_options(const json_t *document, const json_t *job, bool *is_group);

/* Whether operations that were meant for a device, with this mean latency, cannot have reached one.
 */
bool fio_missed_the_disk(const json_t *options, double mean_ns);

/* The options in the terms of the "workload" section, as a new object. */
json_t *fio_workload(const json_t *options);

/* The io_type of the job's syncs. */
const char *fio_sync_type(const json_t *options);

/* Appends the parts of a heading for the job. */
void fio_describe(const json_t *options, struct texts *description);

#endif
