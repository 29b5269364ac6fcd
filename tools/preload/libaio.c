/* Linux's own asynchronous I/O, through libaio or through libc's syscall. */
#include "pending.h"
#include "timing.h"
#include "wrap.h"

#include <linux/aio_abi.h>

#ifndef SYS_io_pgetevents
#define SYS_io_pgetevents (-1)
#endif

// NOLINTBEGIN(performance-no-int-to-ptr): a system call's arguments are words

static struct request request_of(long context, const struct iocb *block)
{
    return (struct request){(uintptr_t)context, block, block->aio_data};
}

/* IO_TYPES for what is no I/O, such as a poll. */
static enum io_type io_type_of(const struct iocb *block)
{
    switch (block->aio_lio_opcode) {
    case IOCB_CMD_PREAD:
    case IOCB_CMD_PREADV:
        return IO_READ;
    case IOCB_CMD_PWRITE:
    case IOCB_CMD_PWRITEV:
        return IO_WRITE;
    case IOCB_CMD_FSYNC:
    case IOCB_CMD_FDSYNC:
        return IO_FSYNC;
    default:
        return IO_TYPES;
    }
}

long timed_io_submit(const long words[6])
{
    const struct iocb *const *blocks = (const struct iocb *const *)words[2];
    long count = words[0] && blocks ? words[1] : 0;
    for (long i = 0; i < count; i++) {
        enum io_type io_type = blocks[i] ? io_type_of(blocks[i]) : IO_TYPES;
        if (io_type != IO_TYPES)
            pending_begin(request_of(words[0], blocks[i]), (int)blocks[i]->aio_fildes, io_type,
                          io_type == IO_FSYNC ? NO_OFFSET : blocks[i]->aio_offset);
    }
    long submitted = raw_call(SYS_io_submit, words);
    for (long i = submitted < 0 ? 0 : submitted; i < count; i++)
        if (blocks[i])
            pending_cancel(request_of(words[0], blocks[i]));
    return submitted;
}

long timed_io_getevents(long number, const long words[6])
{
    const struct io_event *events = (const struct io_event *)words[3];
    long count = raw_call(number, words);
    iolat_time now = pending_now();
    for (long i = 0; i < count; i++)
        pending_end(
            (struct request){(uintptr_t)words[0], (void *)(uintptr_t)events[i].obj, events[i].data},
            events[i].res, now);
    return count;
}

long timed_io_destroy(const long words[6])
{
    if (words[0])
        pending_drop_all((uintptr_t)words[0]);
    return raw_call(SYS_io_destroy, words);
}

// NOLINTEND(performance-no-int-to-ptr)

/* libaio's functions are the system calls, but return -errno and leave errno alone. */
#define AS_LIBAIO(call)                    \
    int saved_errno = errno;               \
    long result = (call);                  \
    result = result < 0 ? -errno : result; \
    errno = saved_errno;                   \
    return (int)result

WRAP_VERSION(int, io_submit, "LIBAIO_0.1", (long context, long count, long blocks))
{
    AS_LIBAIO(timed_io_submit((const long[6]){context, count, blocks}));
}

WRAP_VERSION(int, io_getevents, "LIBAIO_0.4",
             (long context, long least, long most, long events, long timeout))
{
    AS_LIBAIO(timed_io_getevents(SYS_io_getevents,
                                 (const long[6]){context, least, most, events, timeout}));
}

WRAP_VERSION(int, io_pgetevents, "LIBAIO_0.5",
             (long context, long least, long most, long events, long timeout, long signals))
{
    const long mask[] = {signals, 64 / 8}; /* struct __aio_sigset */
    AS_LIBAIO(timed_io_getevents(
        SYS_io_pgetevents, (const long[6]){context, least, most, events, timeout, (long)mask}));
}

WRAP_VERSION(int, io_destroy, "LIBAIO_0.4", (long context))
{
    AS_LIBAIO(timed_io_destroy((const long[6]){context}));
}
