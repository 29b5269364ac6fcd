#include "util/base.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

void *must(void *allocated)
{
    if (!allocated) {
        fputs("iolat: out of memory\n", stderr);
        exit(EXIT_ERROR);
    }
    return allocated;
}

char *format(const char *template, ...)
{
    char *text;
    va_list arguments;
    va_start(arguments, template);
    int length = vasprintf(&text, template, arguments);
    va_end(arguments);
    return must(length < 0 ? NULL : text);
}

int64_t wall_clock_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return now.tv_sec * SECOND + now.tv_nsec;
}
