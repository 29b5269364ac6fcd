/* io_uring: any depth. Each slot is refilled as soon as its completion is seen. */
#include "source/workload/job.h"

#include "util/file.h"

#include <errno.h>
#include <liburing.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

struct uring {
    struct io_uring ring;
    int fixed_fd; /* the file that is registered, as index 0; or -1 */
    bool fixed_buffers;
    int64_t batch; /* the most operations to submit in one call */
    /* A queue of the free slots. The pacer needs the one that has been free the longest. */
    uint64_t taken;
    uint64_t returned;
    uint64_t mask;
    struct slot **resumed; /* those with a further step to submit */
    int64_t resumed_count;
    struct slot *queue[];
};

static int open_ring(struct io_uring *ring, int64_t depth)
{
    /* Linux 6.1, 5.19, and older. The first two spare the thread an interrupt a completion. */
    static const unsigned modes[] = {IORING_SETUP_SINGLE_ISSUER | IORING_SETUP_DEFER_TASKRUN,
                                     IORING_SETUP_COOP_TASKRUN, 0};
    int error = EINVAL;
    for (size_t i = 0; i < LENGTH(modes) && error == EINVAL; i++)
        error = -io_uring_queue_init((unsigned)depth, ring, modes[i]);
    return error;
}

static const char *obstacle(int64_t depth)
{
    struct io_uring ring;
    int error = open_ring(&ring, depth);
    if (error == EPERM || error == EACCES)
        return "it is not permitted (a seccomp filter, a security module or the sysctl "
               "kernel.io_uring_disabled)";
    if (error == ENOSYS)
        return "the kernel lacks it, or a seccomp filter hides it";
    if (error == ENOMEM)
        return "too little locked memory is allowed (RLIMIT_MEMLOCK, ulimit -l)";
    if (error)
        return strerror(error);
    /* This feature came with IORING_OP_READ and IORING_OP_WRITE. */
    bool recent = ring.features & IORING_FEAT_RW_CUR_POS;
    io_uring_queue_exit(&ring);
    return recent ? NULL : "it needs Linux 5.6 or later";
}

/* Registered buffers count as locked memory, and must leave some for the other jobs' rings. */
static bool may_lock_buffers(const struct job *job)
{
    struct rlimit locked;
    return geteuid() == 0 || (getrlimit(RLIMIT_MEMLOCK, &locked) == 0 &&
                              (rlim_t)job->crew->buffer.size <= locked.rlim_cur / 2);
}

/*
 * The cache answers within the submitting call, so a batch only saves system calls. A device sees
 * nothing of a batch until the kernel has prepared all of it, and would run dry meanwhile. Cold
 * reads need both device and CPU. Either way no completion is seen during a batch, so its bytes are
 * bounded too.
 */
static int64_t batch_size(const struct workload *workload)
{
    static const int64_t batches_a_queue[] = {
        [CACHE_DIRECT] = 32, [CACHE_WARM] = 1, [CACHE_COLD] = 8};
    int64_t batch = workload->depth / batches_a_queue[workload->cache];
    return max64(1, min64(batch, 256 * KIB / workload->block_size));
}

/*
 * A sync, and whatever else must block, takes one of the kernel's workers. By default a ring has
 * four for each CPU, and only Linux 5.15 and later can be asked for more.
 */
static void allow_workers(struct job *job, struct io_uring *ring)
{
    const struct workload *w = &job->workload;
    unsigned most[2] = {(unsigned)w->depth, 0};
    if (io_uring_register_iowq_max_workers(ring, most) != 0 && w->sync != SYNC_NONE)
        IOLAT_STORE(job->true_depth, min64(w->depth, 4 * sysconf(_SC_NPROCESSORS_ONLN)));
}

static void *do_nothing(void *unused)
{
    return unused;
}

/* Workers count against a limit on threads. If that is reached, those that there are set the depth.
 */
static void count_workers(struct job *job)
{
    pthread_t probe;
    if (pthread_create(&probe, NULL, do_nothing, NULL) == 0) {
        pthread_join(probe, NULL);
        return;
    }
    int64_t jobs = job->workload.jobs;
    int64_t workers = read_number("/proc/self/status", "Threads") - 1 - jobs;
    if (workers > 0)
        IOLAT_STORE(job->true_depth, min64(job->true_depth, (workers + jobs - 1) / jobs));
}

static int open_uring(struct job *job)
{
    uint64_t capacity = 1;
    while (capacity < (uint64_t)job->workload.depth)
        capacity *= 2;
    struct uring *uring = own_cache_lines(sizeof *uring + 2 * capacity * sizeof(struct slot *));
    int error = open_ring(&uring->ring, job->workload.depth);
    if (error) {
        free(uring);
        return error;
    }

    struct iovec buffer = {job->slots->read_buffer,
                           (size_t)workload_job_buffer_bytes(&job->workload)};
    uring->fixed_buffers =
        may_lock_buffers(job) && io_uring_register_buffers(&uring->ring, &buffer, 1) == 0;
    bool fixed_file = io_uring_register_files(&uring->ring, &job->crew->target->fd, 1) == 0;
    uring->fixed_fd = fixed_file ? job->crew->target->fd : -1;
    io_uring_register_ring_fd(&uring->ring);
    allow_workers(job, &uring->ring);

    uring->batch = batch_size(&job->workload);
    uring->mask = capacity - 1;
    uring->resumed = uring->queue + capacity;
    for (int64_t i = 0; i < job->workload.depth; i++)
        uring->queue[uring->returned++] = &job->slots[i];
    job->engine_state = uring;
    return 0;
}

static void close_uring(struct job *job)
{
    struct uring *uring = job->engine_state;
    if (job->workload.depth > 1)
        count_workers(job);
    /* The kernel tears a ring down in the background, and would hold the file's space until then.
     */
    if (uring->fixed_fd >= 0)
        io_uring_register_files_update(&uring->ring, 0, &(int){-1}, 1);
    io_uring_queue_exit(&uring->ring);
    free(uring);
}

/* There is always an entry: the ring has one for each slot. */
static inline void queue_step(struct job *job, struct uring *uring, struct slot *slot)
{
    const struct flight *flight = slot->flight;
    bool fixed = flight->fd == uring->fixed_fd;
    struct io_uring_sqe *sqe = io_uring_get_sqe(&uring->ring);
    if (flight->type == OP_SYNC) {
        io_uring_prep_fsync(sqe, fixed ? 0 : flight->fd,
                            job->workload.sync == SYNC_FDATASYNC ? IORING_FSYNC_DATASYNC : 0);
    } else {
        int read = uring->fixed_buffers ? IORING_OP_READ_FIXED : IORING_OP_READ;
        int write = uring->fixed_buffers ? IORING_OP_WRITE_FIXED : IORING_OP_WRITE;
        io_uring_prep_rw(flight->type == OP_READ ? read : write, sqe, fixed ? 0 : flight->fd,
                         slot->data, (unsigned)slot->left, (uint64_t)slot_offset(slot));
    }
    io_uring_sqe_set_flags(sqe, fixed ? IOSQE_FIXED_FILE : 0);
    io_uring_sqe_set_data(sqe, slot);
}

/* Queues what may start now. Returns how long to wait for a completion: 0 not at all, or FOREVER.
 */
static int64_t queue_batch(struct job *job, struct uring *uring, iolat_time now)
{
    for (int64_t queued = 0; uring->taken != uring->returned && job_continues(job, &now);
         queued++) {
        int64_t ahead_ns = job_ahead_ns(job, now);
        if (ahead_ns || queued == uring->batch)
            return ahead_ns;
        struct slot *slot = uring->queue[uring->taken++ & uring->mask];
        job_choose(job, slot);
        queue_step(job, uring, slot);
    }
    return FOREVER;
}

/* A paced job waits for its next turn on the ring, so that a completion still wakes it at once. */
static int submit(struct uring *uring, int64_t wait_ns)
{
    struct io_uring_cqe *first;
    struct __kernel_timespec timeout = {.tv_nsec = wait_ns};
    if (wait_ns == FOREVER)
        return io_uring_submit_and_wait(&uring->ring, 1);
    if (wait_ns == 0)
        return io_uring_submit_and_get_events(&uring->ring);
    return io_uring_submit_and_wait_timeout(&uring->ring, &first, 1, &timeout, NULL);
}

/* Returns the time at which the completions were seen. */
static iolat_time reap(struct job *job, struct uring *uring)
{
    /* Counting them before reading the clock keeps a later completion from an earlier time. */
    unsigned ready = io_uring_cq_ready(&uring->ring);
    iolat_time now = timer_now(job->timer);
    unsigned head;
    unsigned seen = 0;
    struct io_uring_cqe *cqe;
    io_uring_for_each_cqe(&uring->ring, head, cqe) {
        if (seen == ready)
            break;
        seen++;
        /* Before Linux 5.11, liburing's timeouts complete on the ring too. */
        if (cqe->user_data == LIBURING_UDATA_TIMEOUT)
            continue;
        struct slot *slot = io_uring_cqe_get_data(cqe);
        if (job_complete(job, slot, cqe->res, now)) {
            uring->queue[uring->returned++ & uring->mask] = slot;
        } else {
            queue_step(job, uring, slot);
            uring->resumed[uring->resumed_count++] = slot;
        }
    }
    io_uring_cq_advance(&uring->ring, seen);
    return now;
}

static bool is_idle(const struct job *job, const struct uring *uring)
{
    return uring->returned - uring->taken == (uint64_t)job->workload.depth;
}

static void run(struct job *job)
{
    struct uring *uring = job->engine_state;
    iolat_time now = timer_now(job->timer);
    for (;;) {
        uint64_t first = uring->taken;
        int64_t wait_ns = queue_batch(job, uring, now);
        if (!job->left && is_idle(job, uring))
            return;
        now = timer_now(job->timer);
        for (; first != uring->taken; first++)
            job_start(job, uring->queue[first & uring->mask], now);
        while (uring->resumed_count)
            job_resume(job, uring->resumed[--uring->resumed_count], now);

        int error = -submit(uring, wait_ns);
        if (error > 0 && error != ETIME && error != EINTR && error != EAGAIN && error != EBUSY) {
            job_abort(job, error);
            return;
        }
        job->naps += error == ETIME;
        now = reap(job, uring);
        job->handoffs += !is_idle(job, uring);
    }
}

const struct engine uring_engine = {
    "io_uring", {"io_uring", "io_uring"}, true, obstacle, open_uring, close_uring, run};
