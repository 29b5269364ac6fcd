/* pread, pwrite, fsync and fdatasync: one operation in flight. */
#include "source/workload/job.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

/* In a process with threads, libc's pread and pwrite spend 8 ns on allowing cancellation. */
static inline int64_t perform(struct job *job, const struct slot *slot)
{
    const struct flight *flight = slot->flight;
    int64_t outcome;
    if (IOLAT_LIKELY(flight->type == OP_READ))
        outcome = syscall(SYS_pread64, flight->fd, slot->data, slot->left, slot_offset(slot));
    else if (flight->type != OP_SYNC)
        outcome = syscall(SYS_pwrite64, flight->fd, slot->data, slot->left, slot_offset(slot));
    else
        outcome = job->workload.sync == SYNC_FSYNC ? fsync(flight->fd) : fdatasync(flight->fd);
    return outcome < 0 ? -errno : outcome;
}

static void run(struct job *job)
{
    job_run_in_turn(job, perform);
}

const struct engine sync_engine = {"sync", {"pread", "pwrite"}, .run = run};
