/* The parts of fio's JSON that all of its readers need. */
#ifndef FORMAT_FIO_JOB_H
#define FORMAT_FIO_JOB_H

#include "format/place.h"

#include <math.h>

/* A century: no sum of a few such times in nanoseconds can overflow. */
#define FIO_LONGEST_MS (INT64_C(100) * 365 * 86400 * 1000)

/* Logs give the place in this list. */
static const char *const fio_directions[] = {"read", "write", "trim", "sync"};

static inline bool is_fio_output(const json_t *document)
{
    return json_object_get(document, "fio version");
}

static inline const char *fio_jobs_name(const json_t *document)
{
    return json_object_get(document, "client_stats") ? "client_stats" : "jobs";
}

static inline int64_t fio_milliseconds(const json_t *object, const char *name)
{
    return (int64_t)fmax(0, fmin(get_number(object, name), (double)FIO_LONGEST_MS));
}

static inline int64_t fio_printed_ms(const json_t *document)
{
    int64_t exact_ms = fio_milliseconds(document, "timestamp_ms");
    return exact_ms ? exact_ms
                    : min64(fio_milliseconds(document, "timestamp") * 1000, FIO_LONGEST_MS);
}

static inline int64_t fio_runtime_ms(const json_t *job)
{
    int64_t longest_ms = 0;
    for (size_t i = 0; i < LENGTH(fio_directions); i++)
        longest_ms =
            max64(longest_ms, fio_milliseconds(json_object_get(job, fio_directions[i]), "runtime"));
    return longest_ms;
}

static inline bool fio_had_operations(const json_t *direction)
{
    return get_integer(direction, "total_ios") > 0 || get_integer(direction, "io_bytes") > 0 ||
           get_integer(json_object_get(direction, "lat_ns"), "max") > 0;
}

/* A client prints its servers' total as one more job, and group_reporting can leave a blank one. */
static inline bool fio_is_no_job(const json_t *job)
{
    const char *name = get_text(job, "jobname");
    return strcmp(name, "All clients") == 0 ||
           (json_is_object(job) && !name[0] && !fio_runtime_ms(job) && !get_integer(job, "error"));
}

#endif
