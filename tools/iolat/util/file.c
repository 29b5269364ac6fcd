#include "util/file.h"

#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

char *read_line_starting(const char *path, const char *start)
{
    FILE *in = fopen(path, "re");
    if (!in)
        return NULL;
    char *line = NULL;
    size_t size = 0;
    ssize_t length;
    do
        length = getline(&line, &size, in);
    while (length >= 0 && strncmp(line, start, strlen(start)) != 0);
    fclose(in);
    if (length < 0) {
        free(line);
        return NULL;
    }
    while (length > 0 && isspace((unsigned char)line[length - 1]))
        line[--length] = '\0';
    return line;
}

char *read_first_line(const char *path_template, ...)
{
    char path[PATH_MAX];
    va_list arguments;
    va_start(arguments, path_template);
    vsnprintf(path, sizeof path, path_template, arguments);
    va_end(arguments);
    return read_line_starting(path, "");
}

char *read_field(const char *path, const char *key)
{
    char *line = read_line_starting(path, key);
    const char *colon = line ? strchr(line, ':') : NULL;
    char *value = colon ? format("%s", colon + 1 + strspn(colon + 1, " \t")) : NULL;
    free(line);
    return value;
}

int64_t read_number(const char *path, const char *key)
{
    char *field = read_field(path, key);
    int64_t number = field ? strtoll(field, NULL, 10) : -1;
    free(field);
    return number;
}

int64_t available_memory(void)
{
    int64_t kib = read_number("/proc/meminfo", "MemAvailable");
    int64_t bytes = kib >= 0 ? kib * KIB : sysconf(_SC_AVPHYS_PAGES) * sysconf(_SC_PAGESIZE);
    /* In a container, this is the limit of its own control group. "max" reads as 0. */
    char *line = read_first_line("/sys/fs/cgroup/memory.max");
    int64_t limit = line ? strtoll(line, NULL, 10) : 0;
    free(line);
    return limit > 0 ? min64(bytes, limit) : bytes;
}
