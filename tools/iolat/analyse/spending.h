/* Where a result's time went, or for a workload, how long its operations took. */
#ifndef ANALYSE_SPENDING_H
#define ANALYSE_SPENDING_H

#include "analyse/order.h"

/* Adds the finding "time", or one for each part of a run. */
void find_time(const struct result *result, struct order order, struct warnings *findings);

/* Adds "slow-after-rest", for a disk that is quick only while it is busy. */
void find_slow_start(const struct result *result, struct warnings *findings);

/* Adds "cost", for what `iolat bench` measured. */
void find_cost(const struct result *result, struct warnings *findings);

#endif
