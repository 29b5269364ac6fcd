/*
 * Recording into a registry.
 *
 *     iolat_op op = iolat_begin(registry, reads);
 *     ssize_t n = pread(fd, page, sizeof page, offset);
 *     iolat_end(op, n);
 *
 * Each thread has counters of its own. It claims them the first time it records a series or a new
 * doubling of latency, and again in a forked child. Apart from that, recording allocates nothing,
 * makes no system call and uses no locked instruction. It never waits or changes errno, and all but
 * the iolat_async functions are safe in a signal handler.
 *
 * A result is what the I/O returned. A count of bytes, 0 included, adds to the histogram and the
 * bytes; a negative one adds to the errors only.
 */
#ifndef IOLAT_RECORD_H
#define IOLAT_RECORD_H

#include <iolat/registry_cell.h>

#include <sys/types.h>
#include <unistd.h>

/* An operation that has begun. The fields are private. */
typedef struct iolat_op {
    struct iolat_private_writer *writer; /* NULL if it is not being timed */
    iolat_time start;
    size_t series;
} iolat_op;

/* Starts the clock, and shows nothing to readers. */
IOLAT_PRIVATE iolat_op iolat_private_start(iolat_registry *registry, int series)
{
    iolat_op op = {iolat_private_writer_for(registry, series), {0}, iolat_private_index(series)};
    if (IOLAT_LIKELY(op.writer))
        op.start = iolat_clock_read(op.writer->clock);
    return op;
}

IOLAT_PRIVATE int64_t iolat_private_age_ns(iolat_op op)
{
    iolat_clock clock = op.writer->clock;
    return iolat_clock_between_ns(clock, op.start, iolat_clock_read(clock));
}

/*
 * Begins an operation, which readers see, with its age, until this thread ends or cancels it. If
 * pairs nest, all are recorded, but only the latest to begin is seen.
 */
IOLAT_INLINE iolat_op iolat_begin(iolat_registry *registry, int series)
{
    iolat_op op = iolat_private_start(registry, series);
    if (IOLAT_LIKELY(op.writer))
        iolat_private_show(op.writer, IOLAT_PRIVATE_SYNC, op.series, op.start);
    return op;
}

/* Drops an operation without recording it. */
IOLAT_INLINE void iolat_cancel(iolat_op op)
{
    iolat_time none = {0};
    if (IOLAT_LIKELY(op.writer))
        iolat_private_show(op.writer, IOLAT_PRIVATE_SYNC, SIZE_MAX, none);
}

/* Records an operation, on the thread that began it. */
IOLAT_INLINE void iolat_end(iolat_op op, int64_t result)
{
    if (IOLAT_UNLIKELY(!op.writer))
        return;
    iolat_private_record(op.writer, op.series, iolat_private_age_ns(op), result);
    iolat_cancel(op);
}

/* Records an operation that the caller timed. A negative latency is 0, and a backward step. */
IOLAT_INLINE void iolat_record(iolat_registry *registry, int series, int64_t latency_ns,
                               int64_t result)
{
    struct iolat_private_writer *writer = iolat_private_writer_for(registry, series);
    if (IOLAT_LIKELY(writer))
        iolat_private_record(writer, iolat_private_index(series), latency_ns, result);
}

/* One of many operations that a thread has in flight. The fields are private. */
typedef struct iolat_async {
    iolat_op op;
    struct iolat_async *older;
    struct iolat_async *newer;
    uint32_t forks;
} iolat_async;

/*
 * Begins one. It must stay in place until the same thread ends or cancels it, which may be in any
 * order. Readers see how many a thread has, and the age of the oldest.
 * In a forked child, ending one of the parent's does nothing.
 */
IOLAT_API void iolat_async_begin(iolat_registry *registry, int series, iolat_async *async);
IOLAT_API void iolat_async_end(iolat_async *async, int64_t result);
IOLAT_API void iolat_async_cancel(iolat_async *async);

/* The calls of the same names, recorded. They return what those do, with the same errno. */
#if defined(_GNU_SOURCE) || defined(_BSD_SOURCE) || _POSIX_C_SOURCE + 0 >= 200809L

IOLAT_INLINE ssize_t iolat_pread(iolat_registry *registry, int series, int fd, void *buffer,
                                 size_t size, int64_t offset)
{
    iolat_op op = iolat_begin(registry, series);
    ssize_t result = pread(fd, buffer, size, offset);
    iolat_end(op, result);
    return result;
}

IOLAT_INLINE ssize_t iolat_pwrite(iolat_registry *registry, int series, int fd, const void *buffer,
                                  size_t size, int64_t offset)
{
    iolat_op op = iolat_begin(registry, series);
    ssize_t result = pwrite(fd, buffer, size, offset);
    iolat_end(op, result);
    return result;
}

IOLAT_INLINE int iolat_fsync(iolat_registry *registry, int series, int fd)
{
    iolat_op op = iolat_begin(registry, series);
    int result = fsync(fd);
    iolat_end(op, result);
    return result;
}

IOLAT_INLINE int iolat_fdatasync(iolat_registry *registry, int series, int fd)
{
    iolat_op op = iolat_begin(registry, series);
    int result = fdatasync(fd);
    iolat_end(op, result);
    return result;
}

#else /* Strict ISO C hides the calls, so use the twins. */

IOLAT_API ssize_t iolat_pread(iolat_registry *, int series, int fd, void *, size_t, int64_t);
IOLAT_API ssize_t iolat_pwrite(iolat_registry *, int series, int fd, const void *, size_t, int64_t);
IOLAT_API int iolat_fsync(iolat_registry *, int series, int fd);
IOLAT_API int iolat_fdatasync(iolat_registry *, int series, int fd);

#endif

#endif
