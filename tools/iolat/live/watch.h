/* A registry over time: what each group of series counted in the last interval, and in all. */
#ifndef LIVE_WATCH_H
#define LIVE_WATCH_H

#include "result/select.h"

#include <sys/types.h>

#define SORT_CHOICES "rate|p50|p99|max|total|name"

enum sort_order {
    SORT_RATE,
    SORT_P50,
    SORT_P99,
    SORT_MAX,
    SORT_TOTAL,
    SORT_NAME,
    SORT_ORDERS
};

struct row {
    char *key; /* labels_key of the labels */
    const struct series *total;
    const struct series *recent; /* NULL if nothing happened in the interval */
    int64_t figures[SORT_NAME];  /* the rate's is the interval's count; -1 where there is none */
};

struct watch {
    /* Set these, and call watch_sample; after changing the last two, call watch_arrange. */
    const char *path;
    int64_t stuck_ns;
    struct selection selection;
    enum sort_order order;

    struct row *rows;
    size_t row_count;
    json_t *stuck;       /* the selected operations that have been in flight for stuck_ns or more */
    int64_t interval_ns; /* 0 until there are two samples */
    bool removed;        /* the file is gone, as when a recording has ended */
    struct result *whole;

    iolat_registry *registry;
    ino_t inode;
    bool by_process;
    int64_t sampled_ns;
    struct result *change;
    struct result *selected_whole;
    struct result *selected_change;
};

static inline int64_t monotonic_ns(void)
{
    return iolat_clock_read((iolat_clock){IOLAT_SCALE_MONOTONIC}).ticks;
}

/* Ends an interval. Follows the path to a registry that replaced the last. Returns 0 or an errno.
 */
int watch_sample(struct watch *watch);

/* Makes the rows anew. It starts over if that takes another kind of snapshot. Returns as above. */
int watch_arrange(struct watch *watch);

/* Resets the registry, for every reader. Returns as above. */
int watch_reset(struct watch *watch);

/* Moves on to the next grouping: none, each label in turn, the process, and io_type alone. */
void watch_next_grouping(struct watch *watch);

void watch_free(struct watch *watch);

#endif
