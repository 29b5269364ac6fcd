/* POSIX aio. A request ends when a call first tells the program that it is done. */
#include "pending.h"
#include "timing.h"
#include "wrap.h"

#include <aio.h>

/* On a 64-bit system, struct aiocb64 is the same. */
static struct request request_of(const struct aiocb *block)
{
    return (struct request){.block = block};
}

static void begin(const struct aiocb *block, enum io_type io_type)
{
    pending_begin(request_of(block), block->aio_fildes, io_type,
                  io_type == IO_FSYNC ? NO_OFFSET : block->aio_offset);
}

static int after_submitting(const struct aiocb *block, int result)
{
    if (result != 0)
        pending_cancel(request_of(block));
    return result;
}

static int status_of(const struct aiocb *block);
static ssize_t result_of(const struct aiocb *block);

static void end_if_done(const struct aiocb *block, int status)
{
    if (status == ECANCELED)
        pending_cancel(request_of(block));
    else if (status >= 0 && status != EINPROGRESS)
        pending_end(request_of(block), status ? -status : result_of(block), pending_now());
}

static int after_waiting(const struct aiocb *const blocks[], int count, int result)
{
    int saved_errno = errno;
    for (int i = 0; i < count; i++)
        if (blocks[i])
            end_if_done(blocks[i], status_of(blocks[i]));
    errno = saved_errno;
    return result;
}

static void begin_list(struct aiocb *const blocks[], int count)
{
    for (int i = 0; i < count; i++)
        if (blocks[i] &&
            (blocks[i]->aio_lio_opcode == LIO_READ || blocks[i]->aio_lio_opcode == LIO_WRITE))
            begin(blocks[i], blocks[i]->aio_lio_opcode == LIO_READ ? IO_READ : IO_WRITE);
}

/* With a mode that it refuses, nothing was submitted. */
static int after_list(struct aiocb *const blocks[], int count, int result)
{
    bool refused = result != 0 && errno == EINVAL;
    for (int i = 0; refused && i < count; i++)
        if (blocks[i])
            pending_cancel(request_of(blocks[i]));
    return after_waiting((const struct aiocb *const *)blocks, count, result);
}

#define SUBMITS(name, io_type)                             \
    WRAP(int, name, (struct aiocb * block))                \
    {                                                      \
        begin(block, io_type);                             \
        return after_submitting(block, NEXT(name)(block)); \
    }

#define SYNCS(name)                                              \
    WRAP(int, name, (int kind, struct aiocb *block))             \
    {                                                            \
        begin(block, IO_FSYNC);                                  \
        return after_submitting(block, NEXT(name)(kind, block)); \
    }

#define SUBMITS_LIST(name)                                                            \
    WRAP(int, name, (int mode, struct aiocb *const blocks[], int count, void *event)) \
    {                                                                                 \
        begin_list(blocks, count);                                                    \
        return after_list(blocks, count, NEXT(name)(mode, blocks, count, event));     \
    }

#define WAITS(name)                                                                       \
    WRAP(int, name, (const struct aiocb *const blocks[], int count, const void *timeout)) \
    {                                                                                     \
        return after_waiting(blocks, count, NEXT(name)(blocks, count, timeout));          \
    }

#define TELLS_STATUS(name)                       \
    WRAP(int, name, (const struct aiocb *block)) \
    {                                            \
        int status = NEXT(name)(block);          \
        end_if_done(block, status);              \
        return status;                           \
    }

#define TELLS_RESULT(name)                           \
    WRAP(ssize_t, name, (const struct aiocb *block)) \
    {                                                \
        end_if_done(block, status_of(block));        \
        return NEXT(name)(block);                    \
    }

#define CANCELS(name)                                           \
    WRAP(int, name, (int fd, const struct aiocb *block))        \
    {                                                           \
        return after_waiting(&block, 1, NEXT(name)(fd, block)); \
    }

#define WRAP_ALL(suffix)                 \
    SUBMITS(aio_read##suffix, IO_READ)   \
    SUBMITS(aio_write##suffix, IO_WRITE) \
    SYNCS(aio_fsync##suffix)             \
    SUBMITS_LIST(lio_listio##suffix)     \
    WAITS(aio_suspend##suffix)           \
    TELLS_STATUS(aio_error##suffix)      \
    TELLS_RESULT(aio_return##suffix)     \
    CANCELS(aio_cancel##suffix)

WRAP_ALL()
#ifdef __GLIBC__
WRAP_ALL(64)
#endif

static int status_of(const struct aiocb *block)
{
    return NEXT(aio_error)(block);
}

/* POSIX allows one call for each request, but in glibc and musl it only reads a field. */
static ssize_t result_of(const struct aiocb *block)
{
    return NEXT(aio_return)(block);
}
