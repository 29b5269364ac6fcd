/* The ways to move the bytes. */
#ifndef WORKLOAD_ENGINE_H
#define WORKLOAD_ENGINE_H

#include "workload/job.h"

extern const struct engine sync_engine;
extern const struct engine uring_engine;

/* NULL if this process can have a ring of that depth; otherwise the cause. */
const char *uring_obstacle(int64_t depth);

#endif
