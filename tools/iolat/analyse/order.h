/* The order in which people are shown a result's series, and which of them are folded away. */
#ifndef ANALYSE_ORDER_H
#define ANALYSE_ORDER_H

#include "model/result.h"

struct order {
    struct series_list series; /* all of the result's, borrowed */
    size_t major;              /* so many come first, and are open; the others are folded away */
};

/*
 * The series that were waited for longest come first. Calls come before devices, and the parts of
 * a run stay in their turn: there the time waited is only the duration that was asked for.
 */
struct order order_of(const struct result *result);
struct order order_unfolded(const struct result *result);
void order_clear(struct order *order);

/* Sorts any list so. A result that owns the list then needs a new index. */
void order_by_time(struct series_list list);

/* Whether two series are of the same part of a run, and of the same layer. */
bool are_of_one_turn(const struct series *a, const struct series *b);

/* Whether it is a trace or a recording: what some program did, and no workload of iolat's. */
bool is_of_a_program(const struct result *result);

/* "call" or "device". All of a recording's are calls. */
const char *layer_of(const struct series *series);

/* Whether a series is of a layer, and times operations that no other series of it does. */
bool is_in_layer(const struct series *series, const char *layer);

/* The time in all those. */
int64_t time_in_layer(const struct result *result, const char *layer);

/* "call", unless the result has only devices. */
const char *main_layer(const struct result *result);

#endif
