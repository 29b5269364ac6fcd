/* Memory for I/O, and data that storage can neither compress nor deduplicate. */
#ifndef SOURCE_WORKLOAD_BUFFER_H
#define SOURCE_WORKLOAD_BUFFER_H

#include "util/base.h"

struct buffer {
    char *bytes; /* aligned for O_DIRECT, and faulted in */
    int64_t size;
    void *mapping;
    size_t mapped;
    uint64_t keys;
};

/* Rounds up to whole pages. */
int64_t whole_pages(int64_t bytes);

/* The room that a block takes in a buffer: aligned for O_DIRECT, and whole for buffer_refresh. */
int64_t buffer_block_bytes(int64_t block_size);

/* Zeroed memory, to free, that shares no cache line with what another thread writes. */
void *own_cache_lines(size_t size);

/* A buffer of random bytes, which differ from run to run whatever the seed. */
struct buffer buffer_new(int64_t size, int64_t transfer_bytes);
void buffer_free(struct buffer *buffer);

/*
 * Turns a block of a buffer into data never written before, by an XOR with a new 64-bit key.
 * That runs at the speed of memcpy, and leaves no repeated string for a compressor to find.
 */
void buffer_refresh(uint64_t *keys, char *block, int64_t bytes);

#endif
