/* Emptying the page cache. */
#ifndef WORKLOAD_CACHE_H
#define WORKLOAD_CACHE_H

#include "workload/target.h"

/* Drops the bytes [start, end) from the cache. Returns the share of them that is seen to stay. */
double cache_evict(const struct target *target, int64_t start, int64_t end);

#endif
