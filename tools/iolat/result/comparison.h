/* Two sets of runs, series by series: what changed, and whether that is a regression. */
#ifndef RESULT_COMPARISON_H
#define RESULT_COMPARISON_H

#include "result/change.h"

enum metric_kind {
    METRIC_RATE,    /* operations a second */
    METRIC_LATENCY, /* nanoseconds: a percentile, or the maximum */
    METRIC_STALLED, /* percent of the time */
    METRIC_FAILED,  /* percent of the operations */
    METRIC_RESTED,  /* nanoseconds: A's slowest and B's fastest */
};

struct metric {
    char name[24];
    enum metric_kind kind;
    double value[2]; /* NAN if absent */
    double change_percent;
    double threshold_percent; /* NAN unless it is a gated percentile */
    enum outcome outcome;
};

struct pair {
    json_t *labels;      /* a side's own */
    iolat_hist *hist[2]; /* in one layout */
    struct metric metrics[MAX_GATES + 4];
    size_t metric_count;
};

enum comparison_verdict {
    COMPARISON_PASS,
    COMPARISON_UNDECIDED,
    COMPARISON_FAIL
};

struct comparison {
    const struct side *sides[2];
    struct pair *pairs;
    size_t pair_count;
    size_t matched;        /* the pairs whose series is on both sides */
    struct result *notes;  /* for its warnings */
    const char *breakdown; /* NULL, or how a run of B broke down where none of A did */
    const char *doubt;     /* NULL, or a sentence on why B cannot pass, whatever its metrics */
    enum outcome outcome;  /* the weightiest of any metric */
    enum comparison_verdict verdict;
};

/* The sides must be finished, and outlive the comparison. */
struct comparison compare_sides(const struct side *before, const struct side *after);
void comparison_free(struct comparison *comparison);

#endif
