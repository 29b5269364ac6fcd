/* Asynchronous requests, from when the program submits one until it learns that it is done. */
#ifndef PRELOAD_PENDING_H
#define PRELOAD_PENDING_H

#include "shim.h"

#pragma GCC visibility push(hidden)

/* What tells one from the others in flight. */
struct request {
    uintptr_t context; /* libaio's; 0 for POSIX aio */
    const void *block;
    uint64_t data;
};

/* Call it before the request is submitted, since another thread can reap it at once. */
void pending_begin(struct request request, int fd, enum io_type io_type, int64_t offset);

/* These do nothing for a request that is not pending. result is bytes, or -errno. */
void pending_end(struct request request, int64_t result, iolat_time now);
void pending_cancel(struct request request);

/* For requests that are dropped with their context. */
void pending_drop_all(uintptr_t context);

/* The time, for pending_end. */
iolat_time pending_now(void);

#pragma GCC visibility pop

#endif
