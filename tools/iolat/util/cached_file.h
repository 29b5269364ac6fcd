/* A file that is all in the page cache: the cheapest I/O there is, and so the dearest to time. */
#ifndef UTIL_CACHED_FILE_H
#define UTIL_CACHED_FILE_H

#include "util/base.h"

#define CACHED_FILE_BYTES (4 * MIB)
#define CACHED_FILE_LARGEST_READ (128 * KIB)

struct cached_file {
    int fd;
    void *buffer; /* page-aligned, for the largest read */
};

/* Returns 0 or -errno. Close it either way. */
int cached_file_open(struct cached_file *file);
void cached_file_close(struct cached_file *file);

#endif
