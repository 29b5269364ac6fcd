/* The slow halves of an operation: chores, failures, and the notes on a slow one. */
#include "source/workload/job.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Chores take about a microsecond. */
#define CHORE_PERIOD_NS MS

/* Under this, the scheduler's part is not worth a system call. */
#define SLOW_ENOUGH_TO_EXPLAIN_NS (200 * US)

/* A flaky disk is worth measuring on; a dead one is not. */
enum {
    MOST_FAILURES_IN_A_ROW = 100
};

/* The second number in schedstat is the time that the thread has spent runnable but not running. */
void job_read_run_delay(struct job *job)
{
    char text[96] = "";
    if (job->schedstat_fd < 0 || lseek(job->schedstat_fd, 0, SEEK_SET) != 0 ||
        read(job->schedstat_fd, text, sizeof text - 1) <= 0)
        return;
    int64_t run_delay_ns = strtoll(text + strcspn(text, " "), NULL, 10);
    job->longest_delay_ns = max64(job->longest_delay_ns, run_delay_ns - job->run_delay_ns);
    IOLAT_STORE(job->off_cpu_ns, run_delay_ns);
    job->run_delay_ns = run_delay_ns;
}

/*
 * Leaving out the backlog of a late stall would omit the very operations that it delayed. A disk
 * that can keep the rate clears that in less time than the stall took.
 */
static void work_off_backlog(struct job *job, iolat_time now)
{
    job->over = true;
    job->deadline = iolat_time_add_ns(now, incidents_longest_ns(&job->crew->incidents));
}

/* What fell due in a pause is about to be done at once, and belongs in the interval after it. */
static void let_pause_be_noted(struct pauses *pauses, struct timer *timer)
{
    for (int tries = 0; tries < 100 && pauses_fresh(pauses).ns; tries++)
        timer_sleep(timer, 500 * US);
}

iolat_time job_do_chores(struct job *job, iolat_time now)
{
    struct watchdog *dog = job->crew->dog;
    bool time_is_up = now.ticks >= job->deadline.ticks;
    bool stop = IOLAT_LOAD(dog->stop);
    pauses_check(&dog->pauses, now);
    if (job_is_paced(job) && iolat_between_ns(job->chore_at, now) > 50 * MS)
        let_pause_be_noted(&dog->pauses, job->timer);
    if (time_is_up && !stop && job_is_paced(job) && !job->over && !job->warming_up)
        work_off_backlog(job, now);
    else if (time_is_up || stop)
        job_end_phase(job);
    job_read_run_delay(job);
    job->chore_at.ticks = min64(iolat_time_add_ns(now, CHORE_PERIOD_NS).ticks, job->deadline.ticks);
    return timer_now(job->timer);
}

void job_abort(struct job *job, int error)
{
    IOLAT_STORE(job->error, error);
    IOLAT_STORE(job->crew->dog->stop, true);
    job_end_phase(job);
}

void job_note_slow(struct job *job, struct slot *slot, int64_t latency_ns, int error)
{
    struct slow_op op = {
        .flight = *slot->flight,
        .latency_ns = latency_ns,
        .cpu_wait_ns = -1,
        .job = job->index,
        .error = error,
        .in_warmup = job->warming_up,
    };
    if (latency_ns >= SLOW_ENOUGH_TO_EXPLAIN_NS && job->schedstat_fd >= 0) {
        job_read_run_delay(job);
        /*
         * While the device had it, the thread may have waited many times, between serving others.
         * Only two waits can have delayed it: at its submission, and after its completion.
         */
        op.cpu_wait_ns = min64(
            min64(job->run_delay_ns - slot->run_delay_ns, 2 * job->longest_delay_ns), latency_ns);
    }
    job->slow_ns = incidents_add_slow(&job->crew->incidents, &op);
    /* The chores read the clock afresh, which keeps all this out of the next operation. */
    job->chore_at.ticks = 0;
}

bool job_complete_partly(struct job *job, struct slot *slot, int64_t outcome, iolat_time now)
{
    struct flight *flight = slot->flight;
    if (outcome > 0) {
        slot->data += outcome;
        slot->left -= outcome;
        return false;
    }

    int no_progress = flight->type == OP_READ ? ENODATA : ENOSPC;
    int error = outcome ? (int)-outcome : no_progress;
    incidents_add_error(&job->crew->incidents, flight->type, error);
    if (flight->type != OP_READ && workload_syncs_apart(&job->workload))
        incidents_add_error(&job->crew->incidents, OP_COMMIT, error);
    job_note_slow(job, slot, iolat_between_ns(flight->started, now), error);
    if (++job->failures == MOST_FAILURES_IN_A_ROW)
        IOLAT_STORE(job->crew->dog->stop, true);
    job_release(job, slot, iolat_between_ns(slot->began, now));
    return true;
}
