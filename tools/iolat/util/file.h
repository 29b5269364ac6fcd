/* Reading the small files in which the kernel publishes what it knows. */
#ifndef UTIL_FILE_H
#define UTIL_FILE_H

#include "util/base.h"

/* The first line of a file, without trailing white space, to free; NULL if it cannot be read. */
PRINTF(1) char *read_first_line(const char *path_template, ...);

/* The same for the first line that begins with start. */
char *read_line_starting(const char *path, const char *start);

/* What follows the colon on the first line that starts with key, to free; NULL if none does. */
char *read_field(const char *path, const char *key);

/* That field as a number; -1 if there is none. */
int64_t read_number(const char *path, const char *key);

/* The memory that the kernel can hand out without swapping. */
int64_t available_memory(void);

#endif
