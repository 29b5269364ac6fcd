/* Two sets of runs, series by series: what changed, and whether that is a regression. */
#ifndef RESULT_COMPARISON_H
#define RESULT_COMPARISON_H

#include "result/merge.h"

enum {
    MAX_GATES = 16
};

/* The percentiles to show, in rising order. Those with a threshold decide the verdict. */
struct gates {
    struct gate {
        double percent;
        double threshold_percent; /* NAN if it is only shown */
    } items[MAX_GATES];
    size_t count;
};

/* Adds a percentile, or replaces its threshold. False if there is no room. */
bool gates_set(struct gates *gates, struct gate gate);

/* One side: its runs added up, and the spread of each percentile between them. */
struct side {
    const char *name;
    const struct gates *gates;
    const struct selection *selection;
    struct merger *merger;
    struct result *sum; /* after side_finish */
    size_t runs;
    json_t *spreads; /* by the key of a series' labels */
};

struct side side_new(const char *name, const struct gates *gates,
                     const struct selection *selection);
const char *side_add(struct side *side, const struct result *run); /* as merger_add */
void side_finish(struct side *side);
void side_free(struct side *side); /* finishes it too */

/* In rising order of weight in the verdict, up to a regression. */
enum outcome {
    OUTCOME_SHOWN,   /* it has no threshold */
    OUTCOME_TOO_FEW, /* a side has under 10 samples beyond it */
    OUTCOME_OK,
    OUTCOME_IMPROVED,
    OUTCOME_NOISE, /* past the threshold, but chance could explain that */
    OUTCOME_REGRESSION,
};

struct metric {
    char name[24];
    bool is_rate;    /* operations a second; the others are nanoseconds */
    double value[2]; /* NAN if absent */
    double change_percent;
    double threshold_percent;
    enum outcome outcome;
};

struct pair {
    const struct series *series[2];
    iolat_hist *hist[2]; /* in one layout */
    struct metric metrics[MAX_GATES + 2];
    size_t metric_count;
};

struct comparison {
    const struct side *sides[2];
    struct pair *pairs;
    size_t pair_count;
    struct result *notes;  /* for its warnings */
    const char *breakdown; /* NULL, or how a run of B broke down where none of A did */
    enum outcome outcome;  /* the weightiest of any metric; a breakdown is a regression */
};

/* The sides must be finished, and outlive the comparison. */
struct comparison compare_sides(const struct side *before, const struct side *after);
void comparison_free(struct comparison *comparison);

#endif
