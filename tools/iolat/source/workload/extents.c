#include "source/workload/extents.h"

#include <errno.h>
#include <linux/fiemap.h>
#include <linux/fs.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

void extents_add(struct extents *extents, int64_t start, int64_t end)
{
    int64_t offset = (start + extents->stride - 1) / extents->stride * extents->stride;
    if (offset + extents->block_size > end || extents->count == MOST_EXTENTS)
        return;
    APPEND(*extents, (struct extent){extents->blocks, offset});
    extents->blocks += (end - extents->block_size - offset) / extents->stride + 1;
}

int64_t extents_end(const struct extents *extents, size_t stretch)
{
    size_t next = stretch + 1;
    int64_t blocks = next < extents->count ? extents->items[next].first_block : extents->blocks;
    return extents_offset(extents, blocks - 1) + extents->block_size;
}

void extents_clear(struct extents *extents)
{
    free(extents->items);
    extents->items = NULL;
    extents->count = 0;
    extents->blocks = 0;
}

/* An encrypted extent is called encoded too, and is read block by block like any other. */
static bool is_packed(uint32_t flags)
{
    return (flags & FIEMAP_EXTENT_DATA_INLINE) ||
           ((flags & FIEMAP_EXTENT_ENCODED) && !(flags & FIEMAP_EXTENT_DATA_ENCRYPTED));
}

/* FIEMAP comes first, because SEEK_DATA calls an unwritten extent data once its zeros are cached.
 */
static bool map_by_fiemap(struct extents *extents, int fd, int64_t size)
{
    enum {
        BATCH = 512
    };
    struct fiemap *map = must(calloc(1, sizeof *map + BATCH * sizeof map->fm_extents[0]));
    int64_t start = 0;
    int64_t end = 0;
    int error = 0;
    for (int64_t next = 0; next < size && extents->count < MOST_EXTENTS;) {
        map->fm_start = next;
        map->fm_length = size - next;
        map->fm_flags = next ? 0 : FIEMAP_FLAG_SYNC;
        map->fm_extent_count = BATCH;
        error = ioctl(fd, FS_IOC_FIEMAP, map);
        if (error || map->fm_mapped_extents == 0)
            break;
        for (unsigned i = 0; i < map->fm_mapped_extents; i++) {
            const struct fiemap_extent *found = &map->fm_extents[i];
            next = min64((int64_t)(found->fe_logical + found->fe_length), size);
            bool packed = extents->plain_only && is_packed(found->fe_flags);
            extents->left_out_packed |= packed;
            if (packed || (found->fe_flags & FIEMAP_EXTENT_UNWRITTEN))
                continue;
            if ((int64_t)found->fe_logical > end) {
                extents_add(extents, start, end);
                start = (int64_t)found->fe_logical;
            }
            end = next;
        }
    }
    extents_add(extents, start, end);
    free(map);
    return !error;
}

static void map_by_seeking(struct extents *extents, int fd, int64_t size)
{
    for (int64_t end = 0; end < size && extents->count < MOST_EXTENTS;) {
        int64_t start = lseek(fd, end, SEEK_DATA);
        if (start < 0 && errno == ENXIO)
            return;
        start = max64(start, end);
        end = lseek(fd, start, SEEK_HOLE);
        end = end > start ? min64(end, size) : size;
        extents_add(extents, start, end);
    }
}

void extents_map(struct extents *extents, int fd, int64_t size)
{
    if (!map_by_fiemap(extents, fd, size)) {
        extents_clear(extents);
        map_by_seeking(extents, fd, size);
    }
}
