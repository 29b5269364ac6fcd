/*
 * `ways FOLDER WAY...`: for each way of doing cached I/O, prints the nanoseconds of one operation,
 * as the median of some batches. The folder holds files of 4 KiB, named 0 to 1999.
 */
#include "../measure.h"

#include <aio.h>
#include <err.h>
#include <fcntl.h>
#include <liburing.h>
#include <linux/aio_abi.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    BLOCK = 4096,
    FILES = 2000,
    DEEP = 256,
    BATCHES = 21,
    BATCH_NS = 2000000
};

static _Alignas(BLOCK) char block[BLOCK];
static int fd;
static FILE *stream;
static char *mapped;
static aio_context_t context;
static struct io_uring ring;

static void check(bool done)
{
    if (!done)
        err(1, "an operation failed");
}

/* Each way does a number of operations. */

static void by_pread(int count)
{
    while (count--)
        check(pread(fd, block, BLOCK, 0) == BLOCK);
}

static void by_stream(int count)
{
    while (count--)
        check(fseek(stream, 0, SEEK_SET) == 0 && fread(block, BLOCK, 1, stream) == 1);
}

static void by_libaio(int count)
{
    static struct iocb requests[DEEP];
    struct iocb *list[DEEP];
    struct io_event events[DEEP];
    for (int i = 0; i < count; i++) {
        requests[i] = (struct iocb){
            .aio_fildes = (unsigned)fd, .aio_buf = (uintptr_t)block, .aio_nbytes = BLOCK};
        list[i] = &requests[i];
    }
    check(syscall(SYS_io_submit, context, (long)count, list) == count &&
          syscall(SYS_io_getevents, context, (long)count, (long)count, events, NULL) == count);
}

static void by_posix_aio(int count)
{
    static struct aiocb requests[DEEP];
    static struct aiocb *list[DEEP];
    for (int i = 0; i < count; i++) {
        requests[i] = (struct aiocb){
            .aio_fildes = fd, .aio_buf = block, .aio_nbytes = BLOCK, .aio_lio_opcode = LIO_READ};
        list[i] = &requests[i];
    }
    check(lio_listio(LIO_WAIT, list, count, NULL) == 0);
    for (int i = 0; i < count; i++)
        check(aio_return(list[i]) == BLOCK);
}

static void by_io_uring(int count)
{
    for (int i = 0; i < count; i++)
        io_uring_prep_read(io_uring_get_sqe(&ring), fd, block, BLOCK, 0);
    check(io_uring_submit_and_wait(&ring, (unsigned)count) == count);
    io_uring_cq_advance(&ring, (unsigned)count);
}

static void by_fsync(int count)
{
    while (count--)
        check(fsync(fd) == 0);
}

static void by_fault(int count)
{
    while (count--)
        check(*(volatile char *)mapped == 0 && madvise(mapped, BLOCK, MADV_DONTNEED) == 0);
}

static void by_opening(int count)
{
    for (int i = 0; i < count; i++) {
        char name[16];
        snprintf(name, sizeof name, "%d", i);
        int opened = open(name, O_RDONLY);
        check(pread(opened, block, BLOCK, 0) == BLOCK && close(opened) == 0);
    }
}

static void by_exec(int count)
{
    for (pid_t child; count--;)
        check(posix_spawn(&child, "/bin/true", NULL, NULL, (char *[]){"true", NULL}, environ) ==
                  0 &&
              wait(NULL) == child);
}

static const struct way {
    const char *name;
    void (*run)(int count);
    int count;
} ways[] = {
    {"pread", by_pread, 100},       {"fread", by_stream, 100},
    {"libaio-1", by_libaio, 1},     {"libaio-256", by_libaio, DEEP},
    {"aio-1", by_posix_aio, 1},     {"aio-256", by_posix_aio, DEEP},
    {"io_uring-1", by_io_uring, 1}, {"io_uring-256", by_io_uring, DEEP},
    {"fsync", by_fsync, 100},       {"fault", by_fault, 100},
    {"open-1", by_opening, 1},      {"open-2000", by_opening, FILES},
    {"exec", by_exec, 10},
};

static double median_ns(const struct way *way)
{
    double each_ns[BATCHES];
    for (size_t batch = 0; batch < BATCHES; batch++) {
        double start_ns = now_ns();
        double done = 0;
        for (; now_ns() - start_ns < BATCH_NS; done += way->count)
            way->run(way->count);
        each_ns[batch] = (now_ns() - start_ns) / done;
    }
    return median(each_ns, BATCHES);
}

int main(int argc, char **argv)
{
    if (argc < 3 || chdir(argv[1]) != 0 || !(stream = fopen("0", "r")))
        errx(2, "usage: ways FOLDER WAY...");
    fd = fileno(stream);
    mapped = mmap(NULL, BLOCK, PROT_READ, MAP_SHARED, fd, 0);
    check(mapped != MAP_FAILED && setvbuf(stream, NULL, _IONBF, 0) == 0 &&
          syscall(SYS_io_setup, DEEP, &context) == 0 && io_uring_queue_init(DEEP, &ring, 0) == 0);
    for (char **name = argv + 2; *name; name++)
        for (size_t i = 0; i < sizeof ways / sizeof *ways; i++)
            if (strcmp(ways[i].name, *name) == 0)
                printf("%f ", median_ns(&ways[i]));
    putchar('\n');
    return 0;
}
