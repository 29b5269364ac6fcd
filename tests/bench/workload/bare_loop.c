/*
 * The floor for a harness: random I/O with no timing and no counting.
 * Usage: bare_loop FILE BLOCK_BYTES DEPTH READ_PERCENT SECONDS warm|direct. A depth of 0 means
 * pread and pwrite. Prints the nanoseconds that an operation took.
 * Built with TIMED, it also reads the clock and records, and does no more.
 * Built with DISTINCT, it instead makes each block new before writing it, and sees each completion
 * as soon as it can, as iolat does.
 */
#include "../measure.h"
#include "source/workload/buffer.h"

#include <iolat/iolat.h>

#include <err.h>
#include <fcntl.h>
#include <liburing.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    ROUND = 256
};

static int fd;
static char *buffers;
static unsigned block;
static unsigned depth;
static uint64_t blocks;
static uint64_t read_percent;
static struct io_uring ring;

#ifdef TIMED
static iolat_hist *latencies;
static iolat_time last;

static inline void record(unsigned completions)
{
    iolat_time now = iolat_now();
    if (!latencies)
        latencies = iolat_hist_new(IOLAT_LAYOUT_PRECISE);
    while (completions--)
        iolat_hist_record(latencies, iolat_between_ns(last, now));
    last = now;
}
#else
#define record(completions)
#endif

static uint64_t draw(uint64_t limit)
{
    static uint64_t state = 1;
    state = state * UINT64_C(6364136223846793005) + 1;
    return (state >> 32) * limit >> 32;
}

static bool draw_read(void)
{
    return read_percent == 100 || draw(100) < read_percent;
}

#ifdef DISTINCT
#define IS_DISTINCT true
#else
#define IS_DISTINCT false
#endif

static inline char *to_write(char *data)
{
    static uint64_t keys;
    if (IS_DISTINCT)
        buffer_refresh(&keys, data, block);
    return data;
}

static unsigned sync_round(void)
{
    for (int i = 0; i < ROUND; i++) {
        off_t offset = (off_t)(draw(blocks) * block);
        if ((draw_read() ? pread(fd, buffers, block, offset)
                         : pwrite(fd, to_write(buffers), block, offset)) != block)
            err(1, "I/O");
        record(1);
    }
    return ROUND;
}

static inline void queue(uint64_t slot)
{
    struct io_uring_sqe *sqe = io_uring_get_sqe(&ring);
    char *data = buffers + slot * block;
    bool reads = draw_read();
    io_uring_prep_rw(reads ? IORING_OP_READ_FIXED : IORING_OP_WRITE_FIXED, sqe, 0,
                     reads ? data : to_write(data), block, draw(blocks) * block);
    io_uring_sqe_set_flags(sqe, IOSQE_FIXED_FILE);
    io_uring_sqe_set_data64(sqe, slot);
}

static inline void check(const struct io_uring_cqe *cqe)
{
    if (cqe->res != (int)block)
        errx(1, "I/O gave %d", cqe->res);
}

/* To time each operation, a loop cannot wait for the whole batch. It takes what has ended. */
static unsigned prompt_round(void)
{
    static unsigned started;
    while (started < depth)
        queue(started++);
    unsigned done = 0;
    while (done < ROUND) {
        io_uring_submit_and_wait(&ring, 1);
        unsigned head;
        unsigned seen = 0;
        struct io_uring_cqe *cqe;
        io_uring_for_each_cqe(&ring, head, cqe) {
            check(cqe);
            queue(cqe->user_data);
            seen++;
        }
        io_uring_cq_advance(&ring, seen);
        done += seen;
    }
    return done;
}

/* For the cache, the fastest way is whole batches. */
static unsigned batch_round(void)
{
    unsigned done = 0;
    for (; done < ROUND; done += depth) {
        for (unsigned i = 0; i < depth; i++)
            queue(i);
        io_uring_submit_and_wait(&ring, depth);
        unsigned head;
        struct io_uring_cqe *cqe;
        io_uring_for_each_cqe(&ring, head, cqe)
            check(cqe);
        io_uring_cq_advance(&ring, depth);
        record(depth);
    }
    return done;
}

/* For a device, it is to replace each operation as it ends, a few to a system call. */
static unsigned refill_round(void)
{
    static unsigned started;
    while (started < depth)
        queue(started++);
    for (int i = 0; i < ROUND; i++) {
        struct io_uring_cqe *cqe;
        if (!io_uring_cq_ready(&ring) || io_uring_sq_ready(&ring) * 32 >= depth)
            io_uring_submit_and_wait(&ring, 1);
        if (io_uring_wait_cqe(&ring, &cqe) != 0)
            errx(1, "cannot wait");
        check(cqe);
        queue(cqe->user_data);
        io_uring_cqe_seen(&ring, cqe);
    }
    return ROUND;
}

int main(int argc, char **argv)
{
    bool direct = argc == 7 && strcmp(argv[6], "direct") == 0;
    if (argc != 7 || (fd = open(argv[1], O_RDWR | O_NOATIME | (direct ? O_DIRECT : 0))) < 0)
        errx(2, "usage: bare_loop FILE BLOCK_BYTES DEPTH READ_PERCENT SECONDS warm|direct");
    block = (unsigned)strtoul(argv[2], NULL, 10);
    depth = (unsigned)strtoul(argv[3], NULL, 10);
    read_percent = strtoul(argv[4], NULL, 10);
    blocks = (uint64_t)lseek(fd, 0, SEEK_END) / block;
    struct iovec all = {.iov_len = (size_t)(depth + 8) * block};
    all.iov_base = buffers = buffer_new((int64_t)all.iov_len, block).bytes;
    if (depth && (io_uring_queue_init(depth, &ring,
                                      IORING_SETUP_SINGLE_ISSUER | IORING_SETUP_DEFER_TASKRUN) ||
                  io_uring_register_buffers(&ring, &all, 1) ||
                  io_uring_register_files(&ring, &fd, 1) || io_uring_register_ring_fd(&ring) < 0))
        errx(1, "cannot set up io_uring");

    double start_ns = now_ns();
    double end_ns = start_ns + strtod(argv[5], NULL) * 1e9;
    double done = 0;
    while (now_ns() < end_ns)
        done += !depth        ? sync_round()
                : direct      ? refill_round()
                : IS_DISTINCT ? prompt_round()
                              : batch_round();
    printf("%f\n", (now_ns() - start_ns) / done);
    return 0;
}
