/* The calls on descriptors that are timed. */
#include "direct.h"
#include "timing.h"
#include "wrap.h"

#include <sys/uio.h>

// NOLINTBEGIN(bugprone-macro-parentheses): a list of arguments brings its own
#define TIMED(io_type, type, name, parameters, arguments, offset) \
    WRAP(type, name, parameters)                                  \
    {                                                             \
        __typeof__(wrap_##name) *next = NEXT(name);               \
        RETURN_TIMED(type, io_type, fd, offset, next arguments);  \
    }

/* For a function that is no more than a system call on fd, data, count and perhaps offset. */
#define BARE(io_type, name, number, parameters, arguments, size, offset)                     \
    WRAP(ssize_t, name, parameters)                                                          \
    {                                                                                        \
        RETURN_TIMED_OR(ssize_t, io_type, fd, size, offset,                                  \
                        IOLAT_LIKELY(IOLAT_LOAD(libc_adds_nothing))                          \
                            ? RAW_CALL(number, fd, data, count, offset, 0, 0, 0)             \
                            : NEXT_OR_RAW(name, arguments, number, fd, data, count, offset), \
                        NEXT_OR_RAW(name, arguments, number, fd, data, count, offset));      \
    }

#define PLAIN(io_type, name, number, data_type)                                                   \
    BARE(io_type, name, number, (int fd, data_type data, size_t count), (fd, data, count), count, \
         AT_POSITION)

#define POSITIONAL(io_type, name, number, data_type, offset_type)                           \
    BARE(io_type, name, number, (int fd, data_type data, size_t count, offset_type offset), \
         (fd, data, count, offset), count, offset)
// NOLINTEND(bugprone-macro-parentheses)

#define VECTORED(io_type, name)                                                   \
    TIMED(io_type, ssize_t, name, (int fd, const struct iovec *parts, int count), \
          (fd, parts, count), AT_POSITION)

#define VECTORED_AT(io_type, name, number, offset_type)                                            \
    BARE(io_type, name, number, (int fd, const struct iovec *data, int count, offset_type offset), \
         (fd, data, count, offset), LIKELY_MOST_BYTES, offset)

#define FLAGGED(io_type, name, offset_type)                                              \
    TIMED(io_type, ssize_t, name,                                                        \
          (int fd, const struct iovec *parts, int count, offset_type offset, int flags), \
          (fd, parts, count, offset, flags), offset)

#define FORTIFIED(name, offset_type)                                                    \
    TIMED(IO_READ, ssize_t, name,                                                       \
          (int fd, void *buffer, size_t count, offset_type offset, size_t buffer_size), \
          (fd, buffer, count, offset, buffer_size), offset)

#define ALLOCATES(name, offset_type)                                                        \
    TIMED(IO_ALLOCATE, int, name, (int fd, int mode, offset_type offset, offset_type size), \
          (fd, mode, offset, size), offset)

/* It returns its error, and may be many calls. */
#define ALLOCATES_FOR_POSIX(name, offset_type)                                    \
    WRAP(int, name, (int fd, offset_type offset, offset_type size))               \
    {                                                                             \
        unsigned series = series_on(fd, IO_ALLOCATE);                             \
        iolat_op op = series == ELSEWHERE ? (iolat_op){0} : begin_on(fd, series); \
        int error = NEXT(name)(fd, offset, size);                                 \
        int saved_errno = errno;                                                  \
        errno = error;                                                            \
        end_on(fd, op, -!!error, offset);                                         \
        errno = saved_errno;                                                      \
        return error;                                                             \
    }

#define SENDS(name, offset_type)                                                            \
    WRAP(ssize_t, name, (int to, int from, offset_type *offset, size_t count)) /* NOLINT */ \
    {                                                                                       \
        struct copy copy = begin_copy(from, to, true);                                      \
        return end_copy(copy, NEXT(name)(to, from, offset, count));                         \
    }

#define COPIES(name, is_counted)                                                           \
    WRAP(ssize_t, name,                                                                    \
         (int from, int64_t *from_offset, int to, int64_t *to_offset, size_t count,        \
          unsigned flags))                                                                 \
    {                                                                                      \
        struct copy copy = begin_copy(from, to, is_counted);                               \
        return end_copy(copy, NEXT(name)(from, from_offset, to, to_offset, count, flags)); \
    }

PLAIN(IO_READ, read, SYS_read, void *)
VECTORED(IO_READ, readv)
POSITIONAL(IO_READ, pread, SYS_pread64, void *, plain_offset)
VECTORED_AT(IO_READ, preadv, SYS_preadv, plain_offset)

PLAIN(IO_WRITE, write, SYS_write, const void *)
VECTORED(IO_WRITE, writev)
POSITIONAL(IO_WRITE, pwrite, SYS_pwrite64, const void *, plain_offset)
VECTORED_AT(IO_WRITE, pwritev, SYS_pwritev, plain_offset)

TIMED(IO_FSYNC, int, fsync, (int fd), (fd), NO_OFFSET)
TIMED(IO_FSYNC, int, fdatasync, (int fd), (fd), NO_OFFSET)
TIMED(IO_FSYNC, int, syncfs, (int fd), (fd), NO_OFFSET)
TIMED(IO_WRITEBACK, int, sync_file_range, (int fd, int64_t offset, int64_t count, unsigned flags),
      (fd, offset, count, flags), offset)

ALLOCATES(fallocate, plain_offset)
ALLOCATES_FOR_POSIX(posix_fallocate, plain_offset)
SENDS(sendfile, plain_offset)
COPIES(copy_file_range, true)
COPIES(splice, false)

#ifdef RWF_NOWAIT /* musl has these from 1.2.5 */
FLAGGED(IO_READ, preadv2, plain_offset)
FLAGGED(IO_WRITE, pwritev2, plain_offset)
#endif

#ifdef __GLIBC__
POSITIONAL(IO_READ, pread64, SYS_pread64, void *, int64_t)
VECTORED_AT(IO_READ, preadv64, SYS_preadv, int64_t)
FLAGGED(IO_READ, preadv64v2, int64_t)
FORTIFIED(__pread_chk, plain_offset)
FORTIFIED(__pread64_chk, int64_t)
TIMED(IO_READ, ssize_t, __read_chk, (int fd, void *buffer, size_t count, size_t buffer_size),
      (fd, buffer, count, buffer_size), AT_POSITION)

POSITIONAL(IO_WRITE, pwrite64, SYS_pwrite64, const void *, int64_t)
VECTORED_AT(IO_WRITE, pwritev64, SYS_pwritev, int64_t)
FLAGGED(IO_WRITE, pwritev64v2, int64_t)

ALLOCATES(fallocate64, int64_t)
ALLOCATES_FOR_POSIX(posix_fallocate64, int64_t)
SENDS(sendfile64, int64_t)
#endif

WRAP(void, sync, (void))
{
    int saved_errno = errno;
    iolat_op op = start_recording() ? begin_on(-1, series_of((struct place){.fd = -1}, IO_FSYNC))
                                    : (iolat_op){0};
    errno = saved_errno;
    NEXT(sync)();
    iolat_end(op, 0);
}
