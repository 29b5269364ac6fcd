/* One side of a comparison: its runs added up, and what must be known of each run apart. */
#ifndef ANALYSE_SIDE_H
#define ANALYSE_SIDE_H

#include "analyse/level.h"
#include "analyse/merge.h"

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

/* The runs in which one series held an operation. */
struct history {
    size_t runs;
    struct level *levels[MAX_GATES]; /* for each gate with a threshold, one for each run */
};

struct side {
    const char *name;
    const struct gates *gates;
    const struct selection *selection;
    struct merger *merger;
    struct result *sum; /* after side_finish */
    size_t runs;
    struct result *work; /* NULL, or the first run's command and workload: a sum can lose them */
    bool mixed_work;     /* a later run did other work */
    double paused_ns;    /* how long iolat itself was stopped, in all runs */
    struct histories LIST(struct history) histories; /* in the order of the sum's series */
};

/* Another engine does the same work, and iolat picks a size by the disk's speed and free space. */
static inline settings not_the_work(void)
{
    return setting_named("engine") | setting_named("size");
}

struct side side_new(const char *name, const struct gates *gates,
                     const struct selection *selection);
const char *side_add(struct side *side, const struct result *run); /* as merger_add */
void side_finish(struct side *side, settings shown);               /* as merger_finish */
void side_free(struct side *side);                                 /* finishes it too */

/* One series of a side, with all that judging it takes. */
struct sample {
    const struct side *side;
    const struct series *series;   /* all its runs together */
    const struct history *history; /* never NULL */
    iolat_hist *hist;              /* in the layout that it is compared in; the caller frees it */
};

/* The series must fold into the layout. It has a history if it is one of side->sum. */
struct sample side_sample(const struct side *side, const struct series *series,
                          iolat_layout layout);

#endif
