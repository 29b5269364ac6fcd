/*
 * The blocks of a target that are worth timing. A hole or an unwritten extent never reaches the
 * device. A compressed extent is read whole, and then serves its other blocks from the cache.
 */
#ifndef SOURCE_WORKLOAD_EXTENTS_H
#define SOURCE_WORKLOAD_EXTENTS_H

#include "util/base.h"

/* Past this many separate stretches of data, the rest of a file is left out. */
enum {
    MOST_EXTENTS = 65536
};

struct extent {
    int64_t first_block; /* counting the usable blocks only */
    int64_t offset;
};

struct extents {
    int64_t block_size;
    int64_t stride;  /* blocks start at multiples of this */
    bool plain_only; /* leave out what is compressed, or is stored with the metadata */
    bool left_out_packed;
    int64_t blocks;
    struct extent *items;
    size_t count;
};

/* Appends the whole blocks within the bytes [start, end). */
void extents_add(struct extents *extents, int64_t start, int64_t end);

/* Appends those that hold data, in the first size bytes of a regular file. */
void extents_map(struct extents *extents, int fd, int64_t size);

/* The byte after the last block of one stretch. */
int64_t extents_end(const struct extents *extents, size_t stretch);

void extents_clear(struct extents *extents);

static inline int64_t extents_offset(const struct extents *extents, int64_t block)
{
    const struct extent *extent = extents->items;
    for (size_t left = extents->count; left > 1; left -= left / 2)
        extent += extent[left / 2].first_block <= block ? left / 2 : 0;
    return extent->offset + (block - extent->first_block) * extents->stride;
}

#endif
