/* The ways to move the bytes. */
#ifndef SOURCE_WORKLOAD_ENGINE_H
#define SOURCE_WORKLOAD_ENGINE_H

#include "util/base.h"

struct job;

struct engine {
    const char *name;
    const char *calls[2]; /* for headings: how it reads, and how it writes */
    bool queues;          /* it can have several operations in flight */

    /* These three may be NULL. */
    const char *(*obstacle)(
        int64_t depth);           /* NULL if this process can use it; otherwise the cause */
    int (*open)(struct job *job); /* returns 0 or an errno */
    void (*close)(struct job *job);

    void (*run)(struct job *job); /* until job_continues is false, and nothing is in flight */
};

extern const struct engine sync_engine;
extern const struct engine uring_engine;

/* All of them, the default first, and then NULL. */
extern const struct engine *const engines[];

#endif
