/* A series: the operations that share some labels, in all and over time. */
#ifndef MODEL_SERIES_H
#define MODEL_SERIES_H

#include "model/digest.h"
#include "model/facts.h"
#include "model/labels.h"

/* Intervals are many, so each is coarse: four buckets a doubling. */
#define INTERVAL_LAYOUT iolat_layout_make(2, 128, INT64_C(1) << 37)

enum {
    MOST_INTERVALS = 240
};

struct interval {
    int64_t start_ns; /* since the result's started_unix_ns */
    int64_t elapsed_ns;
    uint64_t errors;
    struct hist *hist; /* in INTERVAL_LAYOUT */
};

struct errno_count {
    char *name; /* such as "EIO" */
    uint64_t count;
};

struct series {
    struct labels labels;
    struct texts description; /* the phrases of its heading, such as "4 KiB random" */
    struct hist *hist;
    struct digest *digest; /* NULL, unless it stands in for the histogram, which is then empty */
    int64_t elapsed_ns;
    uint64_t bytes;
    uint64_t errors;
    struct errno_counts LIST(struct errno_count) errors_by_errno;
    struct waits *waits; /* NULL if they are not known */
    struct intervals LIST(struct interval) intervals;

    /* From a live source, and never saved: the stretch of the result that it has counted. */
    int64_t from_ns;
    int64_t to_ns;
};

void series_free(struct series *series);

/* Whether it has a label with this value. */
static inline bool series_is(const struct series *series, const char *name, const char *value)
{
    return labels_hold(series->labels, name, value);
}

static inline iolat_summary series_summary(const struct series *series)
{
    return series->digest ? series->digest->summary : series->hist->summary;
}

/* To free. NULL if the series has no operations. */
static inline struct digest *series_digest(const struct series *series)
{
    return series->digest ? digest_copy(series->digest) : digest_of_hist(series->hist);
}

/* One figure from a histogram, or a digest's bounds. All zeros if the series is empty. */
struct bounds series_percentile(const struct series *series, double percent);

/* Each is 0 if it is not known. */
static inline double series_per_s(const struct series *series)
{
    double count = (double)series_summary(series).count;
    return series->elapsed_ns > 0 ? count * 1e9 / (double)series->elapsed_ns : 0;
}

static inline double series_bytes_per_s(const struct series *series)
{
    return series->elapsed_ns > 0 ? (double)series->bytes * 1e9 / (double)series->elapsed_ns : 0;
}

/* Adds to errors, and to the count of one errno name. */
void series_add_errors(struct series *series, const char *errno_name, uint64_t count);

/* It does nothing for NULL. */
void series_add_waits(struct series *series, const struct waits *waits);

/* Adds another's errors, bytes and waits. */
void series_add_tallies(struct series *sum, const struct series *series);

uint64_t series_errors_of(const struct series *series, const char *errno_name);

void intervals_clear(struct intervals *intervals);

#endif
