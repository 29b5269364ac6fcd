/* What lies under an open file: its file system and device, as far as the kernel tells. */
#ifndef WORKLOAD_STORAGE_H
#define WORKLOAD_STORAGE_H

#include "result/result.h"

#include <sys/stat.h>

struct storage {
    json_t *facts;     /* file_system, mount_options, device and write_cache, where known */
    int64_t alignment; /* of offsets and sizes in direct I/O */
    bool fuse;
    bool in_memory; /* tmpfs and ramfs */
    bool local; /* a device, ext4 or XFS: O_DIRECT works, and /proc/self/io counts what is read */
};

struct storage storage_inspect(int fd);

/* Whether a loop device has this file attached. */
bool backs_loop_device(const struct stat *file);

#endif
