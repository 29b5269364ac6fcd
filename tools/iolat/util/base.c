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

char *vformat(const char *template, va_list arguments)
{
    char *text;
    return must(vasprintf(&text, template, arguments) < 0 ? NULL : text);
}

char *format(const char *template, ...)
{
    va_list arguments;
    va_start(arguments, template);
    char *text = vformat(template, arguments);
    va_end(arguments);
    return text;
}

int64_t wall_clock_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return now.tv_sec * SECOND + now.tv_nsec;
}
