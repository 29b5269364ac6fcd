/* pread, pwrite, fsync and fdatasync: one operation in flight. */
#include "workload/engine.h"

#include <errno.h>
#include <time.h>
#include <unistd.h>

static int open_nothing(struct job *job)
{
    (void)job;
    return 0;
}

static void close_nothing(struct job *job)
{
    (void)job;
}

static inline int64_t perform(const struct job *job, int fd, const struct slot *slot)
{
    const struct flight *flight = slot->flight;
    int64_t outcome;
    if (IOLAT_LIKELY(flight->type == OP_READ))
        outcome = pread(fd, slot->data, flight->bytes, flight->offset);
    else if (flight->type != OP_SYNC)
        outcome = pwrite(fd, slot->data, flight->bytes, flight->offset);
    else
        outcome = job->workload.sync == SYNC_FSYNC ? fsync(fd) : fdatasync(fd);
    return outcome < 0 ? -errno : outcome;
}

/* The end of one read is the start of the next: only a few nanoseconds of counting lie between. */
static void run(struct job *job)
{
    struct slot *slot = job->slots;
    int fd = job->crew->target->fd;
    iolat_time now = iolat_now();
    while (job_continues(job, &now)) {
        int64_t ahead_ns = job_ahead_ns(job, now);
        if (ahead_ns) {
            nanosleep(&(struct timespec){.tv_nsec = ahead_ns}, NULL);
            job->naps++;
            now = iolat_now();
            continue;
        }
        job_choose(job, slot);
        if (slot->flight->type != OP_READ)
            now = iolat_now();
        job_start(job, slot, now);
        for (;;) {
            int64_t outcome = perform(job, fd, slot);
            now = iolat_now();
            if (job_complete(job, slot, outcome, now))
                break;
            job_resume(job, slot, iolat_now());
        }
    }
}

const struct engine sync_engine = {open_nothing, run, close_nothing};
