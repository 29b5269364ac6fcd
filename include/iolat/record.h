/*
 * Recording into a registry.
 *
 *     iolat_op op = iolat_begin(registry, reads);
 *     ssize_t n = pread(fd, page, sizeof page, offset);
 *     iolat_end(op, n);
 *
 * Each thread has counters of its own. It claims them the first time it records a series or a new
 * doubling of latency, and again in a forked child. An error, and an operation that is among its
 * series' slowest, are noted with atomic instructions. Apart from that, recording makes no system
 * call and uses no locked instruction. It never calls malloc, waits or changes errno, and all of it
 * is safe in a signal handler, a thread's first operation included.
 *
 * A result is what the I/O returned. A count of bytes, 0 included, adds to the histogram and the
 * bytes. A negative one adds to the errors only: -1 stands for what errno holds, as in libc, and
 * any other is -errno, as in io_uring.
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

IOLAT_PRIVATE void iolat_private_prefetch(const void *near, intptr_t lines)
{
    __builtin_prefetch((const void *)((intptr_t)near + lines * IOLAT_PRIVATE_UNIT)); // NOLINT
}

IOLAT_PRIVATE iolat_op iolat_private_begin(iolat_registry *registry, int series, int fd)
{
    iolat_op op = {iolat_private_writer_for(registry, series), {0}, iolat_private_index(series)};
    if (IOLAT_UNLIKELY(!op.writer))
        return op;
    /* With many series their counters are not in the cache, and can come while the I/O runs. */
    if (op.writer->links_used > 64) {
        const struct iolat_private_link *link = &op.writer->links[op.series];
        iolat_private_prefetch(link->cell, 0);
        iolat_private_prefetch(link->cell, 1);
        iolat_private_prefetch(link->due, -1);
        iolat_private_prefetch(link->due, 0);
        iolat_private_prefetch(link->due, 1);
    }
    op.start = iolat_clock_read(op.writer->clock);
    if (IOLAT_LIKELY(op.writer->flight))
        iolat_private_show(op.writer->flight, op.series, fd, op.start);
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
    return iolat_private_begin(registry, series, -1);
}

/* Drops an operation without recording it. */
IOLAT_INLINE void iolat_cancel(iolat_op op)
{
    if (IOLAT_LIKELY(op.writer && op.writer->flight))
        __atomic_store_n(&op.writer->flight->start_ticks, 0, __ATOMIC_RELEASE);
}

/*
 * Records an operation, on the thread that began it. The offset (or -1) and the path (or NULL) are
 * looked at only if it is among the slowest.
 */
IOLAT_INLINE void iolat_end_at(iolat_op op, int64_t result, int64_t offset, const char *path)
{
    if (IOLAT_UNLIKELY(!op.writer))
        return;
    iolat_private_record(op.writer, op.series, iolat_private_age_ns(op), result, offset, path);
    iolat_cancel(op);
}

/* The same with neither. */
IOLAT_INLINE void iolat_end(iolat_op op, int64_t result)
{
    iolat_end_at(op, result, -1, NULL);
}

/* Records an operation that the caller timed. A negative latency is 0, and a backward step. */
IOLAT_INLINE void iolat_record(iolat_registry *registry, int series, int64_t latency_ns,
                               int64_t result)
{
    struct iolat_private_writer *writer = iolat_private_writer_for(registry, series);
    if (IOLAT_LIKELY(writer))
        iolat_private_record(writer, iolat_private_index(series), latency_ns, result, -1, NULL);
}

/* An operation that can end anywhere. The fields are private. */
typedef struct iolat_async {
    iolat_registry *registry; /* as the process that began it knows it; NULL if not being timed */
    uint64_t registry_id;
    uint64_t process;
    iolat_time start;
    int32_t series;
    uint32_t flight;
} iolat_async;

/*
 * Begins one. For each series, readers see how many a thread has begun that have not ended, and the
 * age of the oldest, for as long as its process runs.
 *
 * Any thread may end or cancel it, once, in any order. So may any process that has the registry
 * open for writing, if the struct is in shared memory or is sent to it. It counts for the one that
 * ends it. Ending the copy that a fork made of one of the parent's does nothing.
 */
IOLAT_API void iolat_async_begin(iolat_registry *registry, int series, iolat_async *async);
IOLAT_API void iolat_async_end(iolat_async *async, int64_t result);
IOLAT_API void iolat_async_end_at(iolat_async *async, int64_t result, int64_t offset,
                                  const char *path);
IOLAT_API void iolat_async_cancel(iolat_async *async);

/* The calls of the same names, recorded. They return what those do, with the same errno. */
#if defined(_GNU_SOURCE) || defined(_BSD_SOURCE) || _POSIX_C_SOURCE + 0 >= 200809L

IOLAT_INLINE ssize_t iolat_pread(iolat_registry *registry, int series, int fd, void *buffer,
                                 size_t size, int64_t offset)
{
    iolat_op op = iolat_private_begin(registry, series, fd);
    ssize_t result = pread(fd, buffer, size, offset);
    iolat_end_at(op, result, offset, NULL);
    return result;
}

IOLAT_INLINE ssize_t iolat_pwrite(iolat_registry *registry, int series, int fd, const void *buffer,
                                  size_t size, int64_t offset)
{
    iolat_op op = iolat_private_begin(registry, series, fd);
    ssize_t result = pwrite(fd, buffer, size, offset);
    iolat_end_at(op, result, offset, NULL);
    return result;
}

IOLAT_INLINE int iolat_fsync(iolat_registry *registry, int series, int fd)
{
    iolat_op op = iolat_private_begin(registry, series, fd);
    int result = fsync(fd);
    iolat_end(op, result);
    return result;
}

IOLAT_INLINE int iolat_fdatasync(iolat_registry *registry, int series, int fd)
{
    iolat_op op = iolat_private_begin(registry, series, fd);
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
