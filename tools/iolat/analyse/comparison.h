/* Two sets of runs, series by series: what changed, and whether that is a regression. */
#ifndef ANALYSE_COMPARISON_H
#define ANALYSE_COMPARISON_H

#include "analyse/change.h"

#include <math.h>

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

static inline bool metric_is_in_ns(const struct metric *metric)
{
    return metric->kind == METRIC_LATENCY || metric->kind == METRIC_RESTED;
}

/* Whether it is in doubt because an input gives only a range for it. */
static inline bool metric_is_vague(const struct metric *metric)
{
    return metric->kind == METRIC_LATENCY && metric->outcome == OUTCOME_NOISE &&
           isnan(metric->value[0] + metric->value[1]);
}

struct pair {
    const struct series
        *series[2];      /* one can be empty, and stand for a rested one that is absent */
    iolat_layout layout; /* that both fold into */
    struct metrics LIST(struct metric) metrics;
};

static inline bool pair_has_histograms(const struct pair *pair)
{
    return !pair->series[0]->digest && !pair->series[1]->digest;
}

struct comparison {
    const struct side *sides[2];
    struct pairs LIST(struct pair) pairs;
    size_t matched;        /* the pairs whose series is on both sides */
    struct result *notes;  /* its findings, its warnings and its verdict */
    struct result *absent; /* holds those empty series */
    const char *breakdown; /* NULL, or how a run of B broke down where none of A did */
    const char *doubt;     /* NULL, or a sentence on why B cannot pass, whatever its metrics */
    enum outcome outcome;  /* the weightiest of any metric */
};

/* The sides must be finished, and outlive the comparison. */
struct comparison compare_sides(const struct side *before, const struct side *after);
void comparison_free(struct comparison *comparison);

/* The rows of a pair's two histograms together, with each side's part of them. */
struct shared_rows {
    iolat_range rows[IOLAT_MAX_ROWS];
    uint64_t counts[2][IOLAT_MAX_ROWS];
    size_t count;
};

void share_rows(const struct pair *pair, iolat_ranges ranges, struct shared_rows *shared);

/* The sentence that tells of the weightiest cause, or of the first among equals; to free. */
char *comparison_message(const struct comparison *comparison, enum decision decision);

/* Its verdict, each side's alarms, and the percentiles that regressed or improved. */
struct warnings comparison_findings(const struct comparison *comparison);

#endif
