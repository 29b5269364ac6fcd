/* The rows of `top`: what each series counted in the last interval, and in all. */
#ifndef ANALYSE_WATCH_H
#define ANALYSE_WATCH_H

#include "analyse/select.h"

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
    const struct series *total;
    const struct series *recent; /* NULL if nothing happened in the interval */
    int64_t figures[SORT_NAME];  /* the rate's is the interval's count; -1 where there is none */
};

struct watch {
    const struct result *result;
    struct result *change; /* NULL until there has been an interval */
    enum sort_order order;
    int64_t stuck_ns;
    struct rows LIST(struct row) rows;
    struct stuck LIST(const struct operation *) stuck; /* in flight for stuck_ns or more */
};

/* Makes the rows anew, after any of the members above them has changed. */
void watch_arrange(struct watch *watch);

/* Operations a second in the last interval. */
double row_rate(const struct row *row);

/* Moves on to the next grouping: none, each label in turn, the process, and io_type alone. */
void next_grouping(struct selection *selection, const struct sightings *seen, bool has_processes);

void watch_clear(struct watch *watch);

#endif
