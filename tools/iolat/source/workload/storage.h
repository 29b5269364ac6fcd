/* What lies under an open file, as far as the kernel tells: down to the file of a loop device. */
#ifndef SOURCE_WORKLOAD_STORAGE_H
#define SOURCE_WORKLOAD_STORAGE_H

#include "source/disks.h"
#include "source/workload/mount.h"

#include <sys/stat.h>

/* Text is NULL where it is unknown, or does not apply. */
struct storage {
    struct mount mount;
    char *device;
    char *write_cache;
    char *beneath;     /* what the file system's and the device's names hide, for a heading */
    char *not_durable; /* why no sync here can be durable, as a clause */

    int64_t alignment;   /* of offsets and sizes in direct I/O; 0 if that goes through the cache */
    int64_t block_bytes; /* the least that the file system reads from its device */
    bool unseen_below;   /* it ends at a server, or at a layer that is hidden */
    bool fuse;
    bool in_memory;       /* the file system has no device: tmpfs or ramfs, also under an overlay */
    bool mapped;          /* DAX: the file is reached without the block layer */
    bool takes_direct;    /* O_DIRECT is known to work, without trying it */
    bool counts_reads;    /* /proc/self/io counts every byte that comes from the device */
    struct disks serving; /* where its requests go; none if that is not known for sure */
    struct disks keeping; /* the same, with each loop device replaced by the disks under its file */
};

/* A file that is only read can be in any layer of an overlay, and one that is written in the top.
 */
struct storage storage_inspect(int fd, bool written);
void storage_free(struct storage *storage);

/* Whether a loop device has this file attached. */
bool backs_loop_device(const struct stat *file);

#endif
