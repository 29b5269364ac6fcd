/* Getting a target ready, untimed: filling a blank file, and warming the cache. */
#ifndef WORKLOAD_PREPARE_H
#define WORKLOAD_PREPARE_H

#include "workload/target.h"
#include "workload/watchdog.h"

/* Prepares for the watchdog's workload. False if that failed or was interrupted: the result says.
 */
bool prepare_target(struct target *target, struct watchdog *dog);

/* Makes the file empty but allocated, as etcd does with a new log segment. Returns 0 or an errno.
 */
int prepare_segment(const struct target *target);

#endif
