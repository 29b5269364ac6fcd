/* Emptying the page cache. */
#ifndef SOURCE_WORKLOAD_CACHE_H
#define SOURCE_WORKLOAD_CACHE_H

#include "source/workload/target.h"

/*
 * Drops the bytes [start, end) from the cache, and returns the share of them that is seen to stay.
 * With by_page, they were read a page at a time, and what lies around them is spared if it can be.
 */
double cache_evict(const struct target *target, int64_t start, int64_t end, bool by_page);

#endif
