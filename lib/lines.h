/* Reading the kernel's text files, from code that can run in a signal handler or an allocator. */
#ifndef LIB_LINES_H
#define LIB_LINES_H

#include <iolat/api.h>

#include <sys/types.h>

/*
 * Shows visit each line, without its newline and cut to 1 KiB, until it returns false. Returns
 * false if the file cannot be opened. It is no cancellation point, and may change errno.
 */
bool iolat_private_each_line(const char *path, bool (*visit)(void *context, char *line),
                             void *context);

/* A line of /proc/PID/maps. */
struct iolat_private_mapping {
    uintptr_t start;
    uintptr_t end;
    bool is_shared;
    uint64_t offset;
    dev_t device;
    const char *path; /* in the line; empty if it has none */
};

struct iolat_private_mapping iolat_private_parse_mapping(char *line);

/* The next number in some text, in base 10 or 16, which it moves past; 0 if there is none. */
uint64_t iolat_private_next_number(char **text, unsigned base);

#endif
