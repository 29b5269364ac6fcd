#include "workload/job.h"

#include "workload/cache.h"
#include "workload/prepare.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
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
static void read_run_delay(struct job *job)
{
    char text[96] = "";
    if (job->schedstat_fd < 0 || lseek(job->schedstat_fd, 0, SEEK_SET) != 0 ||
        read(job->schedstat_fd, text, sizeof text - 1) <= 0)
        return;
    int64_t run_delay_ns = strtoll(text + strcspn(text, " "), NULL, 10);
    job->longest_delay_ns = max64(job->longest_delay_ns, run_delay_ns - job->run_delay_ns);
    job->run_delay_ns = run_delay_ns;
}

static void end_phase(struct job *job)
{
    job->over = true;
    job->left = 0;
}

/*
 * Leaving out the backlog of a late stall would omit the very operations that it delayed. A disk
 * that can keep the rate clears that in less time than the stall took.
 */
static void work_off_backlog(struct job *job, iolat_time now)
{
    int64_t scheduled_ns = iolat_between_ns(job->pacer.origin, job->deadline);
    job->over = true;
    job->left = min64(job->left, pacer_backlog(&job->pacer, scheduled_ns));
    job->deadline = iolat_time_add_ns(now, job->longest_ns);
}

iolat_time job_do_chores(struct job *job, iolat_time now)
{
    bool time_is_up = now.ticks >= job->deadline.ticks;
    bool stop = IOLAT_LOAD(job->dog->stop);
    if (time_is_up && !stop && job_is_paced(job) && !job->over && !job->warming_up)
        work_off_backlog(job, now);
    else if (time_is_up || stop)
        end_phase(job);
    read_run_delay(job);
    job->chore_at.ticks = min64(iolat_time_add_ns(now, CHORE_PERIOD_NS).ticks, job->deadline.ticks);
    return iolat_now();
}

void job_abort(struct job *job, int error)
{
    IOLAT_STORE(job->error, error);
    IOLAT_STORE(job->dog->stop, true);
    end_phase(job);
}

void job_note_slow(struct job *job, struct slot *slot, int64_t latency_ns, int error)
{
    struct slow_op op = {
        .flight = *slot->flight,
        .started_unix_ns = wall_clock_ns() - latency_ns,
        .latency_ns = latency_ns,
        .cpu_wait_ns = -1,
        .job = job->index,
        .error = error,
        .in_warmup = job->warming_up,
    };
    /* A short transfer has moved the flight on. */
    op.flight.offset -= op.flight.offset % job->plan.extents.stride;
    op.flight.bytes = job->workload.block_size;
    if (latency_ns >= SLOW_ENOUGH_TO_EXPLAIN_NS && job->schedstat_fd >= 0) {
        read_run_delay(job);
        /*
         * While the device had it, the thread may have waited many times, between serving others.
         * Only two waits can have delayed it: at its submission, and after its completion.
         */
        op.cpu_wait_ns = min64(
            min64(job->run_delay_ns - slot->run_delay_ns, 2 * job->longest_delay_ns), latency_ns);
    }
    job->longest_ns = max64(job->longest_ns, latency_ns);
    job->slow_ns = incidents_add_slow(job->incidents, &op);
    /* The chores read the clock afresh, which keeps all this out of the next operation. */
    job->chore_at.ticks = 0;
}

bool job_complete_partly(struct job *job, struct slot *slot, int64_t outcome, iolat_time now)
{
    struct flight *flight = slot->flight;
    if (outcome > 0) {
        slot->data += outcome;
        flight_begin(flight, flight->type, flight->offset + outcome, flight->bytes - outcome);
        return false;
    }

    int no_progress = flight->type == OP_READ ? ENODATA : ENOSPC;
    int error = outcome ? (int)-outcome : no_progress;
    incidents_add_error(job->incidents, flight->type, error);
    if (flight->type != OP_READ && workload_syncs_apart(&job->workload))
        incidents_add_error(job->incidents, OP_COMMIT, error);
    job_note_slow(job, slot, iolat_between_ns(flight->started, now), error);
    if (++job->failures == MOST_FAILURES_IN_A_ROW)
        IOLAT_STORE(job->dog->stop, true);
    job_release(job, slot, now);
    return true;
}

/* A cold run evicts its share before each pass over it, and an appending one starts a new segment.
 */
static void begin_pass(struct job *job)
{
    const struct plan *plan = &job->plan;
    int64_t start = extents_offset(&plan->extents, plan->first_block);
    int64_t end = extents_offset(&plan->extents, plan->first_block + plan->blocks - 1) +
                  job->workload.block_size;
    int error = 0;
    flight_show(job->flights, OP_SYNC, 0, 0);
    if (job->workload.appends)
        error = prepare_segment(job->target);
    else if (job->workload.writes && fdatasync(job->target->fd) != 0)
        error = errno;
    else if (!cache_evict(job->target, start, end))
        IOLAT_STORE(job->eviction_failed, true);
    flight_end(job->flights);
    if (error)
        job_abort(job, error);
}

static void run_phase(struct job *job, int64_t duration_ns, int64_t count)
{
    bool in_passes = job->workload.cache == CACHE_COLD || job->workload.appends;
    job->over = false;
    if (in_passes && job->plan.position == 0)
        begin_pass(job);
    for (int64_t i = 0; i < job->workload.depth; i++)
        job->slots[i].pace = (struct pace){0};
    IOLAT_STORE(job->pacer.started, 0);
    job->pacer.origin = iolat_now();
    job->deadline = iolat_time_add_ns(job->pacer.origin, duration_ns);
    job->chore_at.ticks = 0;
    if (!job->warming_up)
        IOLAT_STORE(job->began.ticks, job->pacer.origin.ticks);

    while (count > 0 && !job->over) {
        job->left = in_passes ? min64(count, job->plan.blocks - job->plan.position) : count;
        count -= job->left;
        job->engine->run(job);
        if (count > 0 && !job->over) {
            iolat_time paused = iolat_now();
            begin_pass(job);
            int64_t untimed_ns = iolat_elapsed_ns(paused);
            job->pacer.origin = iolat_time_add_ns(job->pacer.origin, untimed_ns);
            if (!job->warming_up)
                IOLAT_STORE(job->untimed_ns, job->untimed_ns + untimed_ns);
        }
    }
}

/* Only the latencies of a warm-up are thrown away: its errors and stalls are reported. */
static void warm_up(struct job *job)
{
    iolat_hist *discarded = hist_new(IOLAT_LAYOUT_PRECISE);
    for (int type = 0; type < OP_TYPES; type++)
        job->recording[MEASURE_RESPONSE][type] = job->recording[MEASURE_SERVICE][type] = discarded;
    job->warming_up = true;
    run_phase(job, job->workload.warmup_ns, INT64_MAX);
    job->warming_up = false;
    iolat_hist_free(discarded);
    if (job_is_paced(job))
        iolat_hist_reset(job->pacer.lateness);
}

static void measure(struct job *job)
{
    const struct workload *w = &job->workload;
    int64_t count = w->count ? w->count / w->jobs + (job->index < w->count % w->jobs) : INT64_MAX;
    memcpy(job->recording, job->hists, sizeof job->hists);
    run_phase(job, w->duration_ns, count);
    IOLAT_STORE(job->ended.ticks, iolat_now().ticks);
}

static void work(void *context)
{
    struct job *job = context;
    /* Sharing descriptors with another thread costs each system call 30 ns of atomic counting. */
    bool own_descriptors = unshare(CLONE_FILES) == 0;
    /* By default a sleep may run 50 us over. */
    prctl(PR_SET_TIMERSLACK, 1);
    job->schedstat_fd = open("/proc/thread-self/schedstat", O_RDONLY | O_CLOEXEC);
    int error = job->engine->open(job);
    if (error) {
        job_abort(job, error);
    } else {
        if (job->workload.warmup_ns)
            warm_up(job);
        measure(job);
        job->engine->close(job);
    }
    if (job->schedstat_fd >= 0)
        close(job->schedstat_fd);
    /* Left to the thread's exit, this would happen after it is joined, and hold the file's space.
     */
    if (own_descriptors)
        close(job->target->fd);
}

struct worker job_init(struct job *job, int64_t index, const struct engine *engine,
                       const struct target *target, struct watchdog *dog,
                       struct incidents *incidents)
{
    const struct workload *w = dog->workload;
    /* Reads and writes have buffers apart, or the target's own data would be written back. */
    int64_t block_bytes = whole_pages(w->block_size);
    int64_t slot_bytes = block_bytes * (w->reads + w->writes);
    *job = (struct job){
        .plan = plan_make(w, &target->extents, index),
        .pacer = pacer_make(w, index),
        .read_odds = (uint64_t)(w->read_percent / 100 * 0x1p63),
        .write_type = workload_has(w, OP_WRITE) ? OP_WRITE : OP_COMMIT,
        .workload = *w,
        .buffer = buffer_new(slot_bytes * w->depth, w->block_size),
        .slots = own_cache_lines(w->depth * sizeof *job->slots),
        .flights = own_cache_lines(w->depth * sizeof *job->flights),
        .index = index,
        .engine = engine,
        .target = target,
        .dog = dog,
        .incidents = incidents,
    };
    for (int64_t i = 0; i < w->depth; i++) {
        char *bytes = job->buffer.bytes + i * slot_bytes;
        job->slots[i] = (struct slot){.flight = &job->flights[i],
                                      .read_buffer = bytes,
                                      .write_buffer = bytes + slot_bytes - block_bytes};
    }
    for (int measure = job_is_paced(job) ? 0 : MEASURE_SERVICE; measure < MEASURES; measure++)
        for (enum op_type type = 0; type < OP_TYPES; type++)
            if (workload_has(w, type))
                job->hists[measure][type] = hist_new(IOLAT_LAYOUT_PRECISE);
    return (struct worker){work, job, job->flights, .flight_count = w->depth};
}

void job_destroy(struct job *job)
{
    for (int measure = 0; measure < MEASURES; measure++)
        for (int type = 0; type < OP_TYPES; type++)
            iolat_hist_free(job->hists[measure][type]);
    iolat_hist_free(job->pacer.lateness);
    buffer_free(&job->buffer);
    free(job->flights);
    free(job->slots);
}
