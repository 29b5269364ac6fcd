/*
 * Debian builds Jansson, liburing, zlib and cmocka for glibc only. These few glibc names, given in
 * terms of standard C, let those builds link with musl, so that iolat's own code can run on it.
 */
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#pragma GCC diagnostic ignored "-Wmissing-prototypes"
#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters) */

#define FORWARD(call, last)    \
    va_list arguments;         \
    va_start(arguments, last); \
    int length = call;         \
    va_end(arguments);         \
    return length

int __snprintf_chk(char *text, size_t size, int flag, size_t room, const char *format, ...)
{
    FORWARD(vsnprintf(text, size, format, arguments), format);
}

int __fprintf_chk(FILE *out, int flag, const char *format, ...)
{
    FORWARD(vfprintf(out, format, arguments), format);
}

int __printf_chk(int flag, const char *format, ...)
{
    FORWARD(vprintf(format, arguments), format);
}

int __vsnprintf_chk(char *text, size_t size, int flag, size_t room, const char *format,
                    va_list arguments)
{
    return vsnprintf(text, size, format, arguments);
}

void *__memcpy_chk(void *to, const void *from, size_t size, size_t room)
{
    return memcpy(to, from, size);
}

char *__strncpy_chk(char *to, const char *from, size_t size, size_t room)
{
    return strncpy(to, from, size);
}

void __longjmp_chk(jmp_buf target, int value)
{
    longjmp(target, value);
}

/* NOLINTEND(misc-unused-parameters) */
