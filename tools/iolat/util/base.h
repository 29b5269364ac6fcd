/* What every file of the command needs: exit statuses, units, text and lists. */
#ifndef UTIL_BASE_H
#define UTIL_BASE_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum exit_status {
    EXIT_DONE = 0,
    EXIT_VERDICT = 1,  /* a failed verdict, or a regression */
    EXIT_REFUSED = 2,  /* wrong usage, or a refused target or input */
    EXIT_ERROR = 3,    /* the run met an error */
    EXIT_TOO_FEW = 4,  /* too little evidence for a verdict */
    EXIT_SIGNAL = 256, /* plus a signal, which is to end the process */
};

#define US INT64_C(1000)
#define MS INT64_C(1000000)
#define SECOND INT64_C(1000000000)
#define YEAR (365 * (86400 * SECOND))
#define FOREVER INT64_MAX
#define KIB INT64_C(1024)
#define MIB (KIB * KIB)
#define GIB (KIB * MIB)

#define LENGTH(array) (sizeof(array) / sizeof(array)[0])
#define PRINTF(format_index) __attribute__((format(printf, (format_index), (format_index) + 1)))

static inline int64_t min64(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t max64(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

/* Returns what an allocator returned; if that is NULL, says so and exits with EXIT_ERROR. */
__attribute__((returns_nonnull)) void *must(void *allocated);

/* A formatted string, for the caller to free. */
PRINTF(1) char *format(const char *template, ...);
char *vformat(const char *template, va_list arguments);

/* Adds to the end of a string from an allocator, which may be NULL. */
PRINTF(2) void append_text(char **text, const char *template, ...);

/* These take NULL, for text that is not known. */
char *copy_text(const char *text);
bool same_text(const char *a, const char *b);

static inline const char *or_empty(const char *text)
{
    return text ? text : "";
}

/* A copy to free of any bytes. If they are not UTF-8, each byte outside ASCII becomes \xNN. */
char *as_utf8(const char *bytes);
bool is_utf8(const char *bytes, size_t size);

/* A list that grows. All zeros is an empty one. */
#define LIST(type)                                            \
    {                                                         \
        type *items; /* NOLINT(bugprone-macro-parentheses) */ \
        size_t count;                                         \
    }

/* Makes room for one more item. */
void *grown(void *items, size_t count, size_t item_size);

#define APPEND(list, ...)                                                                 \
    ((list).items = grown((list).items, (list).count, sizeof(__typeof__(*(list).items))), \
     (list).items[(list).count] = (__VA_ARGS__), (list).count++)

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define EACH(item, list)                                   \
    for (__typeof__((list).items[0]) *item = (list).items; \
         (list).count && item < (list).items + (list).count; item++)
/* NOLINTEND(bugprone-macro-parentheses) */

struct texts LIST(char *);
void texts_clear(struct texts *texts);
bool texts_hold(struct texts texts, const char *text);

/* Nanoseconds since 1970. */
int64_t wall_clock_ns(void);

int64_t monotonic_ns(void);

/* The CPU time that this thread has used. */
int64_t thread_cpu_ns(void);

#endif
