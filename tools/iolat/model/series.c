#include "model/series.h"

#include <stdlib.h>

void intervals_clear(struct intervals *intervals)
{
    EACH(interval, *intervals)
        free(interval->hist);
    free(intervals->items);
    *intervals = (struct intervals){0};
}

void series_free(struct series *series)
{
    EACH(error, series->errors_by_errno)
        free(error->name);
    free(series->errors_by_errno.items);
    intervals_clear(&series->intervals);
    texts_clear(&series->description);
    labels_clear(&series->labels);
    free(series->waits);
    free(series->digest);
    free(series->hist);
    free(series);
}

static struct errno_count *find_errno(const struct series *series, const char *name)
{
    EACH(error, series->errors_by_errno)
        if (strcmp(error->name, name) == 0)
            return error;
    return NULL;
}

void series_add_errors(struct series *series, const char *errno_name, uint64_t count)
{
    struct errno_count *error = find_errno(series, errno_name);
    if (error)
        error->count += count;
    else
        APPEND(series->errors_by_errno, (struct errno_count){copy_text(errno_name), count});
    series->errors += count;
}

void series_add_waits(struct series *series, const struct waits *waits)
{
    if (waits && !series->waits)
        series->waits = must(calloc(1, sizeof *waits));
    for (size_t i = 0; waits && i < CAUSES; i++)
        series->waits->ns[i] = whole_sum(series->waits->ns[i], waits->ns[i]);
}

void series_add_tallies(struct series *sum, const struct series *series)
{
    uint64_t errors = sum->errors + series->errors;
    EACH(error, series->errors_by_errno)
        series_add_errors(sum, error->name, error->count);
    sum->errors = errors;
    sum->bytes += series->bytes;
    series_add_waits(sum, series->waits);
}

uint64_t series_errors_of(const struct series *series, const char *errno_name)
{
    const struct errno_count *error = find_errno(series, errno_name);
    return error ? error->count : 0;
}

struct bounds series_percentile(const struct series *series, double percent)
{
    iolat_hist *dense = hist_unpack(series->hist);
    struct bounds bounds = percentile_bounds(dense, series->digest, percent);
    iolat_hist_free(dense);
    return bounds;
}
