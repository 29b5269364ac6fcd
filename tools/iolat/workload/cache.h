/* The page cache: emptying it, and telling afterwards whether I/O went past it. */
#ifndef WORKLOAD_CACHE_H
#define WORKLOAD_CACHE_H

#include "workload/target.h"

/* Drops the bytes [start, end) from the cache, and checks. False if pages stayed. */
bool cache_evict(const struct target *target, int64_t start, int64_t end);

/* Signs that this process's I/O left the kernel's memory. */
struct io_evidence {
    int64_t device_bytes; /* -1 if the kernel does not count them */
    int64_t sleeps;
};

struct io_evidence cache_evidence(void);

/* Warns if the operations made since before did not go where the workload says that they do. */
void cache_judge(struct result *result, const struct target *target,
                 const struct workload *workload, struct io_evidence before, int64_t reads,
                 int64_t writes, int64_t fastest_ns);

#endif
