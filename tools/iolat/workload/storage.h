/* What lies under an open file: its file system and device, as far as the kernel tells. */
#ifndef WORKLOAD_STORAGE_H
#define WORKLOAD_STORAGE_H

#include "result/result.h"

#include <sys/stat.h>

struct storage {
    json_t *facts;     /* file_system, mount_options, device and write_cache, where known */
    int64_t alignment; /* of offsets and sizes in direct I/O */
    bool in_memory;    /* tmpfs and ramfs */
    bool counts_reads; /* each byte read from the device shows in /proc/self/io */
};

struct storage storage_inspect(int fd);

/* Whether a loop device has this file attached. */
bool backs_loop_device(const struct stat *file);

#endif
