#include "util/cached_file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

int cached_file_open(struct cached_file *file)
{
    file->buffer = must(aligned_alloc(4 * KIB, CACHED_FILE_LARGEST_READ));
    memset(file->buffer, 0xa5, CACHED_FILE_LARGEST_READ);
    /* A memory file needs no writable directory, and cannot be evicted to a disk mid-run. */
    file->fd = memfd_create("iolat", MFD_CLOEXEC);
    if (file->fd < 0)
        return -errno;
    for (int64_t left = CACHED_FILE_BYTES; left > 0;) {
        ssize_t written =
            write(file->fd, file->buffer, (size_t)min64(left, CACHED_FILE_LARGEST_READ));
        if (written < 0)
            return -errno;
        left -= written;
    }
    return 0;
}

void cached_file_close(struct cached_file *file)
{
    if (file->fd >= 0)
        close(file->fd);
    free(file->buffer);
}
