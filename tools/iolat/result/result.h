/*
 * The result: what every source of numbers yields, and all that any output reads.
 *
 * Histograms are typed. Everything else is kept as the JSON that it is saved as, so that it
 * survives saving and reading back. That JSON can come from a file: read it with the getters below,
 * which accept any shape. Text in it may be users' text. docs/format.md describes the fields.
 */
#ifndef RESULT_RESULT_H
#define RESULT_RESULT_H

#include "util/base.h"

#include <iolat/iolat.h>
#include <jansson.h>

enum {
    RESULT_VERSION = 1
};

/* In rising order of trouble. */
enum result_status {
    RESULT_COMPLETE,
    RESULT_INTERRUPTED,
    RESULT_FAILED
};

extern const char *const result_status_names[3];

/* Intervals are many, so each is coarse: four buckets a doubling, in 1 KB. */
#define INTERVAL_LAYOUT iolat_layout_make(2, 128, INT64_C(1) << 37)

struct interval {
    int64_t start_ns; /* since the result's started_unix_ns */
    int64_t elapsed_ns;
    uint64_t errors;
    iolat_hist *hist; /* in INTERVAL_LAYOUT */
};

struct series {
    json_t *labels;      /* an object of strings; no two series of a result have equal labels */
    json_t *description; /* an array of strings for the heading, such as "4 KiB random" */
    iolat_hist *hist;
    int64_t elapsed_ns;
    uint64_t bytes;
    uint64_t errors;
    json_t *errors_by_errno; /* an object of counts, by names such as "EIO" */
    struct interval *intervals;
    size_t interval_count;
};

struct result {
    enum result_status status;
    int64_t started_unix_ns; /* 0 if unknown */
    struct series **series;
    size_t series_count;
    json_t *warnings; /* an array of {code, message} */
    json_t *sections; /* the other top-level members: command, environment, workload, slowest... */
};

/* A complete, empty result. */
struct result *result_new(void);
void result_free(struct result *result);

/* Appends a series, which takes over labels and hist. It stays in place as more are added. */
struct series *result_add_series(struct result *result, json_t *labels, iolat_hist *hist);

/* Appends an interval, and takes over its histogram. */
void series_add_interval(struct series *series, struct interval interval);

/* Adds to errors, and to the count of one errno name. */
void series_add_errors(struct series *series, const char *errno_name, uint64_t count);

/* Adds a warning, unless the same one is there. The message is one ASCII sentence or two. */
PRINTF(3) void result_warn(struct result *result, const char *code, const char *template, ...);

/* Sets a section, and takes over its value. */
void result_set(struct result *result, const char *name, json_t *value);

/* Where an operation belongs in a list that has the slowest first: after any that are as slow. It
 * is most if the list has no room for it. */
size_t place_by_latency(const json_t *operations, size_t most, const json_t *operation);

/* A JSON string of any bytes: text that is not UTF-8 gets \xNN for each byte outside ASCII. */
json_t *json_text(const char *bytes);

/* Sets a member to text from an allocator, and frees that; for NULL it does nothing. */
void json_take_text(json_t *object, const char *name, char *text);

/* A member of an object: "" or 0 if it is missing or of another type. */
const char *get_text(const json_t *object, const char *name);
int64_t get_integer(const json_t *object, const char *name);
double get_number(const json_t *object, const char *name);

/* Prefer these to the library's own calls where the input is known to be good. */
iolat_hist *hist_new(iolat_layout layout);
int64_t hist_percentile(const iolat_hist *hist, double percent); /* 0 for an empty histogram */

#endif
