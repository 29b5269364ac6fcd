/* Getting a target ready, untimed: filling a blank file, and warming the cache. */
#ifndef SOURCE_WORKLOAD_PREPARE_H
#define SOURCE_WORKLOAD_PREPARE_H

#include "source/workload/target.h"
#include "source/workload/watchdog.h"

/* False if that failed or was interrupted: the result says.
 */
bool prepare_target(struct target *target, const struct workload *workload, struct watchdog *dog);

/* Makes the file empty but allocated, as etcd does with a new log segment. Returns 0 or an errno.
 */
int prepare_segment(const struct target *target);

#endif
