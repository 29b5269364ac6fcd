/* What every file of the command needs: exit statuses, time units and allocation. */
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

/* Nanoseconds since 1970. */
int64_t wall_clock_ns(void);

#endif
