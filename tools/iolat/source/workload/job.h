/*
 * One thread of a run. An engine moves the bytes; all else about an operation happens here, so that
 * both engines count alike. An engine's loop is:
 *
 *     while job_continues: wait out job_ahead_ns; job_choose; job_start;
 *                          do the slot's next step, and job_resume, until job_complete
 */
#ifndef SOURCE_WORKLOAD_JOB_H
#define SOURCE_WORKLOAD_JOB_H

#include "source/workload/crew.h"
#include "source/workload/plan.h"

/* Without pacing there is no waiting, and only service time is kept. */
enum measure {
    MEASURE_RESPONSE,
    MEASURE_SERVICE,
    MEASURES
};

/* Room for one operation in flight. Its next step is flight->type, on the bytes that are left. */
struct slot {
    struct flight *flight;
    int64_t left; /* to move; 0 for a sync */
    char *data;
    char *read_buffer;
    char *write_buffer;
    iolat_time began;     /* flight->started is the start of the step */
    int64_t run_delay_ns; /* the job's, at that start */
    int64_t write_ns;     /* of a commit whose sync follows */
    struct pace pace;
};

static inline int64_t slot_offset(const struct slot *slot)
{
    return slot->flight->offset + slot->flight->length - slot->left;
}

struct job {
    int64_t left;         /* operations that the engine may still start */
    iolat_time chore_at;  /* when to look up from the work */
    int64_t slow_ns;      /* the latency to beat for the list of the slowest */
    int64_t run_delay_ns; /* the thread's total wait for a CPU, when last read */
    int64_t failures;     /* in a row */
    int64_t unsynced;     /* writes */
    struct timer *timer;
    iolat_hist *recording[MEASURES][OP_TYPES];
    struct plan plan;
    struct pacer pacer;
    uint64_t read_odds; /* of 2^63 */
    enum op_type write_type;
    struct workload workload;
    uint64_t keys;       /* for buffer_refresh */
    int64_t block_bytes; /* in a buffer */
    int64_t write_bytes; /* of a slot's write buffer, which can have several blocks */
    int64_t fresh_bytes; /* of those, that have not been written yet */
    struct slot *slots;
    struct flight *flights;

    int64_t index;
    struct crew *crew;
    void *engine_state;
    iolat_time deadline;
    int schedstat_fd;
    int64_t longest_delay_ns; /* between two readings of run_delay_ns */
    int64_t naps;             /* times that the engine slept to keep the pace */
    int64_t handoffs;         /* times that it went on, with operations still in the kernel */
    bool over;                /* the phase has ended, but for what is left */
    bool warming_up;

    /* What the main thread reads, by IOLAT_LOAD. */
    iolat_hist *hists[MEASURES][OP_TYPES];
    iolat_time ended;
    int64_t untimed_ns; /* between passes */
    int64_t held_up_ns; /* the part of that in which the disk stalled */
    int64_t off_cpu_ns; /* waiting for a CPU */
    int64_t true_depth; /* less than was asked for, if the kernel would not do more at once */
    int error;          /* that stopped the job, other than a failed operation */

    /* What it reads once the job has ended: see struct observations. */
    int64_t waits;
    int64_t busy_ns; /* on a CPU or waiting for one, while measuring */
    double resident_share;
} __attribute__((aligned(128)));

/* Makes a crew's jobs and their buffer, and adds the workers that run them to a list. */
void crew_hire(struct crew *crew, struct workers *workers);
void crew_dismiss(struct crew *crew);

/* How often this thread has left its CPU. */
int64_t times_given_way(void);

/* Brings run_delay_ns up to date. */
void job_read_run_delay(struct job *job);

/* Ends the whole run, for an errno that is not an operation's. */
void job_abort(struct job *job, int error);

/* The slow halves of the functions below. */
iolat_time job_do_chores(struct job *job, iolat_time now);
void job_note_slow(struct job *job, struct slot *slot, int64_t latency_ns, int error);
bool job_complete_partly(struct job *job, struct slot *slot, int64_t outcome, iolat_time now);

static inline bool job_is_paced(const struct job *job)
{
    return job->pacer.schedule != NULL;
}

static inline void job_end_phase(struct job *job)
{
    job->over = true;
    job->left = 0;
}

/* Whether more operations are to come. If finding out took time, it moves *now past that. */
static inline bool job_continues(struct job *job, iolat_time *now)
{
    if (IOLAT_UNLIKELY(now->ticks >= job->chore_at.ticks))
        *now = job_do_chores(job, *now);
    return job->left > 0;
}

/* How long to wait before asking job_continues again; 0 if the next operation may start. */
static inline int64_t job_ahead_ns(struct job *job, iolat_time now)
{
    if (IOLAT_LIKELY(!job_is_paced(job)))
        return 0;
    struct pacer *pacer = &job->pacer;
    int64_t due_ns = pacer_due_ns(pacer);
    if (IOLAT_UNLIKELY(pacer->turn >= pacer->schedule->turns ||
                       (job->over && due_ns >= pacer_elapsed_ns(pacer, job->crew->gate->end)))) {
        job_end_phase(job);
        return 1;
    }
    int64_t ahead_ns = due_ns - pacer_elapsed_ns(pacer, now);
    if (ahead_ns <= 0)
        return 0;
    return max64(1, min64(min64(ahead_ns, 100 * MS), iolat_between_ns(now, job->deadline)));
}

/* Puts the next operation in a free slot. True if it made new data, which takes a while. */
static inline bool job_choose(struct job *job, struct slot *slot)
{
    bool reads = !job->workload.writes ||
                 (job->workload.reads && random_next(&job->plan.random) >> 1 < job->read_odds);
    job->left--;
    slot->left = job->workload.block_size;
    flight_begin(slot->flight, reads ? OP_READ : job->write_type, plan_next_offset(&job->plan),
                 job->workload.block_size);
    bool refreshes = !reads && !job->fresh_bytes;
    if (refreshes) {
        buffer_refresh(&job->keys, slot->write_buffer, job->write_bytes);
        job->fresh_bytes = job->write_bytes;
    }
    if (!reads)
        job->fresh_bytes -= job->block_bytes;
    slot->data = reads ? slot->read_buffer : slot->write_buffer + job->fresh_bytes;
    if (IOLAT_UNLIKELY(job_is_paced(job)))
        pacer_assign(&job->pacer, &slot->pace);
    return refreshes;
}

/* Starts its clock. Call it just before submitting. */
static inline void job_start(struct job *job, struct slot *slot, iolat_time now)
{
    IOLAT_STORE(slot->flight->started.ticks, now.ticks);
    slot->began = now;
    slot->run_delay_ns = job->run_delay_ns;
}

/*
 * Call it just before submitting a further step. A sync's clock starts here, so that what iolat did
 * since the write is not charged to it. The rest of a short transfer keeps its start.
 */
static inline void job_resume(struct job *job, struct slot *slot, iolat_time now)
{
    if (slot->flight->type == OP_SYNC) {
        IOLAT_STORE(slot->flight->started.ticks, now.ticks);
        slot->run_delay_ns = job->run_delay_ns;
    }
}

static inline __attribute__((always_inline)) void job_record(struct job *job, enum op_type type,
                                                             int64_t service_ns, int64_t wait_ns)
{
    iolat_hist_record(job->recording[MEASURE_SERVICE][type], service_ns);
    if (IOLAT_UNLIKELY(job_is_paced(job)))
        iolat_hist_record(job->recording[MEASURE_RESPONSE][type], service_ns + wait_ns);
}

static inline void job_release(struct job *job, struct slot *slot, int64_t service_ns)
{
    flight_end(slot->flight);
    if (IOLAT_UNLIKELY(job_is_paced(job))) {
        pacer_note_start(&job->pacer, &slot->pace, slot->began);
        slot->pace.free_ns += service_ns;
    }
}

/* Takes the outcome of a step, in bytes or -errno. True if the slot is free, false if a step
 * follows. */
static inline __attribute__((always_inline)) bool job_complete(struct job *job, struct slot *slot,
                                                               int64_t outcome, iolat_time now)
{
    struct flight *flight = slot->flight;
    enum op_type type = flight->type;
    if (IOLAT_UNLIKELY(outcome != slot->left))
        return job_complete_partly(job, slot, outcome, now);

    int64_t latency_ns = iolat_between_ns(flight->started, now);
    job_record(job, type, latency_ns, type == OP_SYNC ? 0 : slot->pace.wait_ns);
    if (IOLAT_UNLIKELY(latency_ns > job->slow_ns))
        job_note_slow(job, slot, latency_ns, 0);
    if (IOLAT_UNLIKELY(type == OP_WRITE && workload_syncs_apart(&job->workload)) &&
        ++job->unsynced >= job->workload.sync_every) {
        job->unsynced = 0;
        IOLAT_STORE(flight->type, OP_SYNC);
        slot->left = 0;
        slot->write_ns = latency_ns;
        return false;
    }
    if (IOLAT_UNLIKELY(type == OP_SYNC)) {
        latency_ns += slot->write_ns;
        if (job->workload.sync_every <= 1)
            job_record(job, OP_COMMIT, latency_ns, slot->pace.wait_ns);
    }
    job->failures = 0;
    job_release(job, slot, latency_ns);
    return true;
}

/*
 * The loop of an engine that does one step at a time, by perform. The end of one operation is the
 * start of the next, where only a few nanoseconds of counting lie between.
 */
static inline __attribute__((always_inline)) void
job_run_in_turn(struct job *job, int64_t (*perform)(struct job *job, const struct slot *slot))
{
    struct slot *slot = job->slots;
    struct timer *timer = job->timer;
    iolat_time now = timer_now(timer);
    while (job_continues(job, &now)) {
        int64_t ahead_ns = job_ahead_ns(job, now);
        if (ahead_ns) {
            timer_sleep(timer, ahead_ns);
            job->naps++;
            now = timer_now(timer);
            continue;
        }
        if (job_choose(job, slot))
            now = timer_now(timer);
        job_start(job, slot, now);
        for (;;) {
            int64_t outcome = perform(job, slot);
            now = timer_now(timer);
            if (job_complete(job, slot, outcome, now))
                break;
            job_resume(job, slot, timer_now(timer));
        }
    }
}

#endif
