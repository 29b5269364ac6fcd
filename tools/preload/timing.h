/* Timing one call on a descriptor. */
#ifndef PRELOAD_TIMING_H
#define PRELOAD_TIMING_H

#include "shim.h"

enum {
    AT_POSITION = -1, /* the descriptor's own, as preadv2 takes it */
    NO_OFFSET = -2,
};

/* ELSEWHERE, or FIRST_SERIES plus the series' number. */
IOLAT_PRIVATE unsigned series_on(int fd, enum io_type io_type)
{
    if (io_type == IO_WRITE && wait_event && **wait_event == extend_event)
        io_type = IO_EXTEND;
    unsigned series = IOLAT_LIKELY((unsigned)fd < KNOWN_DESCRIPTORS)
                          ? __atomic_load_n(&known[fd][io_type], __ATOMIC_ACQUIRE)
                          : UNKNOWN;
    return IOLAT_LIKELY(series != UNKNOWN) ? series : look_up(fd, io_type);
}

IOLAT_PRIVATE iolat_op begin_on(int fd, unsigned series)
{
    return iolat_private_begin(registry, (int)series - FIRST_SERIES, fd);
}

/* Records what the inline path leaves: it finds the offset and the path of a slow one. */
__attribute__((visibility("hidden"), cold)) void record_on(struct iolat_private_writer *writer,
                                                           size_t series, int64_t ns,
                                                           int64_t result, int fd, int64_t offset);

IOLAT_PRIVATE void end_on(int fd, iolat_op op, int64_t result, int64_t offset)
{
    if (IOLAT_UNLIKELY(!op.writer))
        return;
    int64_t ns = iolat_private_age_ns(op);
    if (IOLAT_UNLIKELY(!iolat_private_record_quickly(op.writer, op.series, ns, result)))
        record_on(op.writer, op.series, ns, result, fd, offset);
    iolat_cancel(op);
}

/* Makes a call that returns as read does, in one way if it is on storage and in another if not. */
// NOLINTBEGIN(bugprone-macro-parentheses)
#define RETURN_TIMED_OR(type, io_type, fd, size, offset, on_storage, elsewhere) \
    unsigned series = series_on(fd, io_type);                                   \
    if (series == ELSEWHERE) {                                                  \
        expect_elsewhere(io_type, size);                                        \
        return (type)settle_elsewhere(io_type, size, elsewhere);                \
    }                                                                           \
    iolat_op op = begin_on(fd, series);                                         \
    type result = on_storage;                                                   \
    end_on(fd, op, result, offset);                                             \
    return result
// NOLINTEND(bugprone-macro-parentheses)

#define RETURN_TIMED(type, io_type, fd, offset, call) \
    RETURN_TIMED_OR(type, io_type, fd, LIKELY_MOST_BYTES, offset, call, call)

/* A copy counts once: for the file that it writes, or else for the one that it reads. */
struct copy {
    iolat_op op;
    int fd;
    bool is_counted; /* the kernel counts all but splice as a read and a write */
};

__attribute__((visibility("hidden"))) struct copy begin_copy(int from, int to, bool is_counted);
__attribute__((visibility("hidden"))) long end_copy(struct copy copy, long result);

#endif
