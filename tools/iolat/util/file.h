/* Small files: reading what the kernel publishes, and saving whole or not at all. */
#ifndef UTIL_FILE_H
#define UTIL_FILE_H

#include "util/base.h"

#include <stdio.h>

/* The first line of a file, without trailing white space, to free; NULL if it cannot be read. */
PRINTF(1) char *read_first_line(const char *path_template, ...);

/* The same for the first line that begins with start. */
char *read_line_starting(const char *path, const char *start);

/* What follows the colon on the first line that starts with key, to free; NULL if none does. */
char *read_field(const char *path, const char *key);

/* That field as a number; -1 if there is none. */
int64_t read_number(const char *path, const char *key);

/* Returns EXIT_DONE if save_file could write to path now, or else says why not: EXIT_REFUSED. */
int check_can_save(const char *path);

/*
 * Replaces path, in one step and durably, with what write_to prints. A pipe or a character device
 * is written in place. Returns EXIT_DONE, or says what failed and returns EXIT_ERROR.
 */
int save_file(const char *path, void (*write_to)(FILE *out, const void *data), const void *data);

#endif
