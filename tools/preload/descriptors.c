/*
 * The calls that give a descriptor's number a new meaning. Those that close one are all here. Those
 * that create one catch what was closed unseen, as by io_uring or inline assembly.
 */
#include "shim.h"
#include "wrap.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/socket.h>

static int stream_descriptor(FILE *stream)
{
    int saved_errno = errno;
    int fd = stream ? fileno(stream) : -1;
    errno = saved_errno;
    return fd;
}

// NOLINTBEGIN(bugprone-macro-parentheses): a list of arguments brings its own

/*
 * Before the call, because another thread may get the number as soon as it is free; and after it,
 * because one may have looked at it in between.
 */
#define CLOSES_RANGE(type, name, parameters, arguments, from, to) \
    WRAP(type, name, parameters)                                  \
    {                                                             \
        unsigned first_fd = (unsigned)(from);                     \
        unsigned last_fd = (unsigned)(to);                        \
        forget_range(first_fd, last_fd);                          \
        type result = NEXT(name) arguments;                       \
        forget_range(first_fd, last_fd);                          \
        return result;                                            \
    }

#define CLOSES(type, name, parameters, arguments, fd) \
    CLOSES_RANGE(type, name, parameters, arguments, fd, first_fd)

#define CREATES(name, parameters, arguments) \
    WRAP(int, name, parameters)              \
    {                                        \
        int created = NEXT(name) arguments;  \
        forget(created);                     \
        return created;                      \
    }

#define CREATES_PAIR(name, parameters, arguments) \
    WRAP(int, name, parameters)                   \
    {                                             \
        int result = NEXT(name) arguments;        \
        if (result == 0) {                        \
            forget(fds[0]);                       \
            forget(fds[1]);                       \
        }                                         \
        return result;                            \
    }

#define OPENS(name, parameters, folder_fd, ...)                                                  \
    WRAP(int, name, parameters)                                                                  \
    {                                                                                            \
        va_list rest;                                                                            \
        va_start(rest, flags);                                                                   \
        bool has_mode = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE;                     \
        mode_t mode = has_mode ? va_arg(rest, mode_t) : 0;                                       \
        va_end(rest);                                                                            \
        int created = NEXT_OR_RAW(name, (__VA_ARGS__, flags, mode), SYS_openat, folder_fd, path, \
                                  flags, mode);                                                  \
        forget(created);                                                                         \
        return created;                                                                          \
    }

#define OPENS_STREAM(name, parameters, arguments) \
    WRAP(FILE *, name, parameters)                \
    {                                             \
        FILE *stream = NEXT(name) arguments;      \
        forget(stream_descriptor(stream));        \
        return stream;                            \
    }

#define CONTROLS(name)                                                                     \
    WRAP(int, name, (int fd, int command, ...))                                            \
    {                                                                                      \
        va_list rest;                                                                      \
        va_start(rest, command);                                                           \
        long word = va_arg(rest, long);                                                    \
        va_end(rest);                                                                      \
        int result = NEXT_OR_RAW(name, (fd, command, word), SYS_fcntl, fd, command, word); \
        if (command == F_DUPFD || command == F_DUPFD_CLOEXEC)                              \
            forget(result);                                                                \
        return result;                                                                     \
    }

// NOLINTEND(bugprone-macro-parentheses)

WRAP(int, close, (int fd))
{
    forget(fd);
    int result = NEXT_OR_RAW(close, (fd), SYS_close, fd);
    forget(fd);
    return result;
}

CLOSES(int, dup2, (int old, int fd), (old, fd), fd)
CLOSES(int, dup3, (int old, int fd, int flags), (old, fd, flags), fd)
CLOSES(int, fclose, (FILE * stream), (stream), stream_descriptor(stream))
CLOSES(int, pclose, (FILE * stream), (stream), stream_descriptor(stream))
CLOSES(int, endmntent, (FILE * stream), (stream), stream_descriptor(stream))
CLOSES(int, closedir, (DIR * folder), (folder), folder ? dirfd(folder) : -1)
CLOSES(FILE *, freopen, (const char *path, const char *mode, FILE *stream), (path, mode, stream),
       stream_descriptor(stream))

/* These replace the standard streams. */
CLOSES_RANGE(int, daemon, (int stay, int keep), (stay, keep), 0, STDERR_FILENO)
CLOSES_RANGE(int, login_tty, (int fd), (fd), 0, UINT_MAX)
CLOSES_RANGE(int, forkpty, (int *master, char *name, const void *modes, const void *size),
             (master, name, modes, size), 0, UINT_MAX)

CREATES(dup, (int fd), (fd))
CREATES(socket, (int domain, int type, int protocol), (domain, type, protocol))
CREATES(accept, (int fd, void *address, socklen_t *size), (fd, address, size))
CREATES(accept4, (int fd, void *address, socklen_t *size, int flags), (fd, address, size, flags))
CREATES(eventfd, (unsigned count, int flags), (count, flags))
CREATES(timerfd_create, (int clock, int flags), (clock, flags))
CREATES(signalfd, (int fd, const void *signals, int flags), (fd, signals, flags))
CREATES(inotify_init, (void), ())
CREATES(inotify_init1, (int flags), (flags))
CREATES(memfd_create, (const char *name, unsigned flags), (name, flags))
CREATES(creat, (const char *path, mode_t mode), (path, mode))
CREATES(mkstemp, (char *path), (path))
CREATES(mkostemp, (char *path, int flags), (path, flags))
OPENS_STREAM(fopen, (const char *path, const char *mode), (path, mode))
OPENS_STREAM(tmpfile, (void), ())
CONTROLS(fcntl)
CREATES_PAIR(pipe, (int fds[2]), (fds))
CREATES_PAIR(pipe2, (int fds[2], int flags), (fds, flags))
CREATES_PAIR(socketpair, (int domain, int type, int protocol, int fds[2]),
             (domain, type, protocol, fds))
OPENS(open, (const char *path, int flags, ...), AT_FDCWD, path)
OPENS(openat, (int folder, const char *path, int flags, ...), folder, folder, path)

#ifdef __GLIBC__
CREATES(creat64, (const char *path, mode_t mode), (path, mode))
CREATES(mkstemp64, (char *path), (path))
CREATES(mkostemp64, (char *path, int flags), (path, flags))
CREATES(__open_2, (const char *path, int flags), (path, flags))
CREATES(__open64_2, (const char *path, int flags), (path, flags))
OPENS_STREAM(fopen64, (const char *path, const char *mode), (path, mode))
OPENS_STREAM(tmpfile64, (void), ())
CONTROLS(fcntl64)
OPENS(open64, (const char *path, int flags, ...), AT_FDCWD, path)
OPENS(openat64, (int folder, const char *path, int flags, ...), folder, folder, path)
CLOSES(FILE *, freopen64, (const char *path, const char *mode, FILE *stream), (path, mode, stream),
       stream_descriptor(stream))

/* glibc has these two from 2.34. A program can find them here on an older one, so they must work.
 */
static int close_by_kernel(unsigned first, unsigned last, int flags)
{
    enum {
        CLOSE_RANGE_NUMBER = 436 /* on every architecture but Alpha and MIPS */
    };
    return (int)RAW_CALL(CLOSE_RANGE_NUMBER, first, last, flags, 0, 0, 0);
}

static void close_all_from(int first)
{
    if (close_by_kernel((unsigned)first, UINT_MAX, 0) != 0)
        for (long fd = first, end = sysconf(_SC_OPEN_MAX); fd < end; fd++)
            RAW_CALL(SYS_close, fd, 0, 0, 0, 0, 0);
}

WRAP(int, close_range, (unsigned first, unsigned last, int flags))
{
    if (flags & 2) /* CLOSE_RANGE_UNSHARE */
        stop_remembering();
    forget_range(first, last);
    int result = (IOLAT_LOAD(next_close_range) ?: close_by_kernel)(first, last, flags);
    forget_range(first, last);
    return result;
}

WRAP(void, closefrom, (int first))
{
    unsigned first_fd = first < 0 ? 0 : (unsigned)first;
    forget_range(first_fd, UINT_MAX);
    (IOLAT_LOAD(next_closefrom) ?: close_all_from)((int)first_fd);
    forget_range(first_fd, UINT_MAX);
}
#endif

WRAP(int, unshare, (int flags))
{
    if (flags & CLONE_FILES)
        stop_remembering();
    return NEXT(unshare)(flags);
}
