/* The calls that are timed. */
#include "direct.h"
#include "shim.h"
#include "wrap.h"

#include <sys/uio.h>

#ifdef __GLIBC__
typedef long plain_offset; /* off_t as it is without large-file support */
#else
typedef off_t plain_offset;
#endif

IOLAT_PRIVATE bool find_series(int fd, enum io_type io_type, int *series)
{
    if (io_type == IO_WRITE && wait_event && **wait_event == extend_event)
        io_type = IO_EXTEND;
    if (IOLAT_LIKELY((unsigned)fd < KNOWN_DESCRIPTORS)) {
        unsigned kind = IOLAT_LOAD(known_kinds[fd]);
        uint16_t *known = &known_series[*backend_type % BACKEND_TYPES][kind][io_type];
        *series = __atomic_load_n(known, __ATOMIC_ACQUIRE) - 1;
        if (IOLAT_LIKELY(*series >= 0))
            return true;
        if (kind == KIND_IGNORED)
            return false;
    }
    int found = -1;
    bool recorded = look_up_series(fd, io_type, &found);
    *series = found;
    return recorded;
}

// NOLINTBEGIN(bugprone-macro-parentheses): a list of arguments brings its own
#define TIMED_AS(call, io_type, type, name, parameters, arguments) \
    WRAP(type, name, parameters)                                   \
    {                                                              \
        int series;                                                \
        __typeof__(wrap_##name) *next = NEXT(name);                \
        if (!find_series(fd, io_type, &series))                    \
            return next arguments;                                 \
        iolat_op op = iolat_begin(registry, series);               \
        type result = call;                                        \
        iolat_end(op, result);                                     \
        return result;                                             \
    }

#define TIMED(io_type, type, name, parameters, arguments) \
    TIMED_AS(next arguments, io_type, type, name, parameters, arguments)
// NOLINTEND(bugprone-macro-parentheses)

#define PLAIN(io_type, name, number, data)                                          \
    TIMED_AS(DIRECT_OR(next(fd, buffer, count), number, 0), io_type, ssize_t, name, \
             (int fd, data buffer, size_t count), (fd, buffer, count))

#define POSITIONAL(io_type, name, number, data, offset_type)                                     \
    TIMED_AS(DIRECT_OR(next(fd, buffer, count, offset), number, offset), io_type, ssize_t, name, \
             (int fd, data buffer, size_t count, offset_type offset), (fd, buffer, count, offset))

#define VECTORED(io_type, name)                                                   \
    TIMED(io_type, ssize_t, name, (int fd, const struct iovec *parts, int count), \
          (fd, parts, count))

#define VECTORED_AT(io_type, name, offset_type)                               \
    TIMED(io_type, ssize_t, name,                                             \
          (int fd, const struct iovec *parts, int count, offset_type offset), \
          (fd, parts, count, offset))

#define FLAGGED(io_type, name, offset_type)                                              \
    TIMED(io_type, ssize_t, name,                                                        \
          (int fd, const struct iovec *parts, int count, offset_type offset, int flags), \
          (fd, parts, count, offset, flags))

#define FORTIFIED(name, offset_type)                                                    \
    TIMED(IO_READ, ssize_t, name,                                                       \
          (int fd, void *buffer, size_t count, offset_type offset, size_t buffer_size), \
          (fd, buffer, count, offset, buffer_size))

PLAIN(IO_READ, read, SYS_read, void *)
VECTORED(IO_READ, readv)
POSITIONAL(IO_READ, pread, SYS_pread64, void *, plain_offset)
VECTORED_AT(IO_READ, preadv, plain_offset)

PLAIN(IO_WRITE, write, SYS_write, const void *)
VECTORED(IO_WRITE, writev)
POSITIONAL(IO_WRITE, pwrite, SYS_pwrite64, const void *, plain_offset)
VECTORED_AT(IO_WRITE, pwritev, plain_offset)

TIMED(IO_FSYNC, int, fsync, (int fd), (fd))
TIMED(IO_FSYNC, int, fdatasync, (int fd), (fd))
TIMED(IO_WRITEBACK, int, sync_file_range, (int fd, int64_t offset, int64_t count, unsigned flags),
      (fd, offset, count, flags))

#ifdef RWF_NOWAIT /* musl has these from 1.2.5 */
FLAGGED(IO_READ, preadv2, plain_offset)
FLAGGED(IO_WRITE, pwritev2, plain_offset)
#endif

#ifdef __GLIBC__
POSITIONAL(IO_READ, pread64, SYS_pread64, void *, int64_t)
VECTORED_AT(IO_READ, preadv64, int64_t)
FLAGGED(IO_READ, preadv64v2, int64_t)
FORTIFIED(__pread_chk, plain_offset)
FORTIFIED(__pread64_chk, int64_t)
TIMED(IO_READ, ssize_t, __read_chk, (int fd, void *buffer, size_t count, size_t buffer_size),
      (fd, buffer, count, buffer_size))

POSITIONAL(IO_WRITE, pwrite64, SYS_pwrite64, const void *, int64_t)
VECTORED_AT(IO_WRITE, pwritev64, int64_t)
FLAGGED(IO_WRITE, pwritev64v2, int64_t)
#endif
