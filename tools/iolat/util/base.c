#include "util/base.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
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

void append_text(char **text, const char *template, ...)
{
    va_list arguments;
    va_start(arguments, template);
    char *more = vformat(template, arguments);
    va_end(arguments);
    char *longer = format("%s%s", or_empty(*text), more);
    free(more);
    free(*text);
    *text = longer;
}

char *copy_text(const char *text)
{
    return text ? must(strdup(text)) : NULL;
}

bool same_text(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

/* As RFC 3629 has it: the shortest form, no surrogates, and nothing past U+10FFFF. */
bool is_utf8(const char *bytes, size_t size)
{
    static const uint32_t least[] = {0, 0x80, 0x800, 0x10000};
    for (size_t i = 0; i < size;) {
        uint32_t code = bytes[i++] & 0xff;
        size_t more = code < 0x80 ? 0 : code < 0xe0 ? 1 : code < 0xf0 ? 2 : 3;
        if ((code & 0xc0) == 0x80 || code >= 0xf8 || more > size - i)
            return false;
        code &= more ? 0x3fU >> more : 0x7f;
        for (size_t end = i + more; i < end; i++) {
            if ((bytes[i] & 0xc0) != 0x80)
                return false;
            code = code << 6 | (bytes[i] & 0x3f);
        }
        if (code < least[more] || code > 0x10ffff || (code >= 0xd800 && code < 0xe000))
            return false;
    }
    return true;
}

char *as_utf8(const char *bytes)
{
    if (is_utf8(bytes, strlen(bytes)))
        return copy_text(bytes);
    char *escaped = must(malloc(strlen(bytes) * 4 + 1));
    for (char *end = escaped; *bytes; bytes++)
        end += sprintf(end, *bytes & 0x80 ? "\\x%02x" : "%c", *bytes & 0xff);
    return escaped;
}

/* The room doubles whenever the count is a power of two. */
void *grown(void *items, size_t count, size_t item_size)
{
    if (items && (count & (count - 1)))
        return items;
    return must(reallocarray(items, count ? count * 2 : 1, item_size));
}

void texts_clear(struct texts *texts)
{
    EACH(text, *texts)
        free(*text);
    free(texts->items);
    *texts = (struct texts){0};
}

bool texts_hold(struct texts texts, const char *text)
{
    EACH(item, texts)
        if (strcmp(*item, text) == 0)
            return true;
    return false;
}

static int64_t clock_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * SECOND + now.tv_nsec;
}

int64_t wall_clock_ns(void)
{
    return clock_ns(CLOCK_REALTIME);
}

int64_t monotonic_ns(void)
{
    return clock_ns(CLOCK_MONOTONIC);
}

int64_t thread_cpu_ns(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return time.tv_sec * SECOND + time.tv_nsec;
}
