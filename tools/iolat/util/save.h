/* Saving a file whole, or not at all. */
#ifndef UTIL_SAVE_H
#define UTIL_SAVE_H

#include "util/base.h"

#include <stdio.h>

struct save_check {
    const char *problem; /* NULL if save_file could write to the path now */
    bool is_stream;      /* a pipe, a character device or standard output: it is written in place */
};

struct save_check check_save(const char *path);

/*
 * Replaces path, in one step, with what write_to prints. If durably, that outlasts a power cut.
 * Returns NULL, or why it failed.
 */
const char *save_file(const char *path, bool durably, void (*write_to)(FILE *out, const void *data),
                      const void *data);

#endif
