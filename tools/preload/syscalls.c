/* libc's syscall, through which libuv closes descriptors, and some programs do their I/O. */
#include "timing.h"
#include "wrap.h"

#include <stdarg.h>

static long pass_on(long number, const long words[6]);

static long timed(long number, const long words[6], enum io_type io_type, int64_t offset)
{
    RETURN_TIMED(long, io_type, (int)words[0], offset, pass_on(number, words));
}

static long copied(long number, const long words[6], long from, long to)
{
    struct copy copy = begin_copy((int)from, (int)to, number != SYS_splice);
    return end_copy(copy, pass_on(number, words));
}

static long closing(long number, const long words[6], long first, long last)
{
    forget_range((unsigned)first, (unsigned)last);
    long result = pass_on(number, words);
    forget_range((unsigned)first, (unsigned)last);
    return result;
}

static long creating(long number, const long words[6])
{
    long created = pass_on(number, words);
    forget((int)created);
    return created;
}

static long dispatch(long number, const long words[6])
{
    switch (number) {
    case SYS_read:
    case SYS_readv:
        return timed(number, words, IO_READ, AT_POSITION);
    case SYS_pread64:
    case SYS_preadv:
    case SYS_preadv2:
        return timed(number, words, IO_READ, words[3]);
    case SYS_write:
    case SYS_writev:
        return timed(number, words, IO_WRITE, AT_POSITION);
    case SYS_pwrite64:
    case SYS_pwritev:
    case SYS_pwritev2:
        return timed(number, words, IO_WRITE, words[3]);
    case SYS_fsync:
    case SYS_fdatasync:
    case SYS_syncfs:
        return timed(number, words, IO_FSYNC, NO_OFFSET);
#ifdef SYS_sync_file_range
    case SYS_sync_file_range:
        return timed(number, words, IO_WRITEBACK, words[1]);
#endif
    case SYS_fallocate:
        return timed(number, words, IO_ALLOCATE, words[2]);
    case SYS_copy_file_range:
    case SYS_splice:
        return copied(number, words, words[0], words[2]);
    case SYS_sendfile:
        return copied(number, words, words[1], words[0]);
    case SYS_io_submit:
        return timed_io_submit(words);
    case SYS_io_getevents:
#ifdef SYS_io_pgetevents
    case SYS_io_pgetevents:
#endif
        return timed_io_getevents(number, words);
    case SYS_io_destroy:
        return timed_io_destroy(words);
    case SYS_close:
        return closing(number, words, words[0], words[0]);
#ifdef SYS_dup2
    case SYS_dup2:
#endif
    case SYS_dup3:
        return closing(number, words, words[1], words[1]);
#ifdef SYS_close_range
    case SYS_close_range:
        return closing(number, words, words[0], words[1]);
#endif
#ifdef SYS_io_uring_enter
    case SYS_io_uring_enter:
        return note_submitted(pass_on(number, words));
#endif
#ifdef SYS_open
    case SYS_open:
#endif
#ifdef SYS_openat2
    case SYS_openat2:
#endif
    case SYS_openat:
    case SYS_memfd_create:
    case SYS_timerfd_create:
    case SYS_eventfd2:
    case SYS_signalfd4:
    case SYS_inotify_init1:
    case SYS_perf_event_open:
    case SYS_socket:
    case SYS_accept4:
        return creating(number, words);
    default:
        return pass_on(number, words);
    }
}

/* Like libc's own, it takes six words whatever was passed. */
WRAP(long, syscall, (long number, ...))
{
    long words[6];
    va_list rest;
    va_start(rest, number);
    for (size_t i = 0; i < 6; i++)
        words[i] = va_arg(rest, long);
    va_end(rest);
    return dispatch(number, words);
}

static long pass_on(long number, const long words[6])
{
    if (!IOLAT_LOAD(next_syscall))
        return raw_call(number, words);
    return next_syscall(number, words[0], words[1], words[2], words[3], words[4], words[5]);
}
