/*
 * One thread of a run. An engine moves the bytes; all else about an operation happens here, so that
 * both engines count alike. An engine's loop is:
 *
 *     while job_continues: wait out job_ahead_ns; job_choose; job_start;
 *                          do the slot's next step until job_complete
 */
#ifndef WORKLOAD_JOB_H
#define WORKLOAD_JOB_H

#include "workload/buffer.h"
#include "workload/incidents.h"
#include "workload/pacer.h"
#include "workload/plan.h"
#include "workload/target.h"

/* Without pacing there is no waiting, and only service time is kept. */
enum measure {
    MEASURE_RESPONSE,
    MEASURE_SERVICE,
    MEASURES
};

/* Room for one operation in flight. Its next step is flight->type, on the bytes that are left. */
struct slot {
    struct flight *flight;
    char *data;
    char *read_buffer;
    char *write_buffer;
    iolat_time began;     /* flight->started is the start of the step */
    int64_t run_delay_ns; /* the job's, at that start */
    struct pace pace;
};

struct job;

struct engine {
    int (*open)(struct job *job); /* returns 0 or an errno */
    void (*run)(struct job *job); /* until job_continues is false, and nothing is in flight */
    void (*close)(struct job *job);
};

struct job {
    int64_t left;         /* operations that the engine may still start */
    iolat_time chore_at;  /* when to look up from the work */
    int64_t slow_ns;      /* the latency to beat for the list of the slowest */
    int64_t run_delay_ns; /* the thread's total wait for a CPU, when last read */
    int64_t failures;     /* in a row */
    iolat_hist *recording[MEASURES][OP_TYPES];
    struct plan plan;
    struct pacer pacer;
    uint64_t read_odds; /* of 2^63 */
    enum op_type write_type;
    struct workload workload;
    struct buffer buffer;
    struct slot *slots;
    struct flight *flights;

    int64_t index;
    const struct engine *engine;
    void *engine_state;
    const struct target *target;
    struct watchdog *dog;
    struct incidents *incidents;
    iolat_time deadline;
    int schedstat_fd;
    int64_t longest_delay_ns; /* between two readings of run_delay_ns */
    int64_t longest_ns;       /* of its operations */
    bool over;                /* the phase has ended, but for what is left */
    bool warming_up;

    /* What the main thread reads, by IOLAT_LOAD. */
    iolat_hist *hists[MEASURES][OP_TYPES];
    iolat_time began; /* measuring; 0 ticks until then */
    iolat_time ended;
    int64_t untimed_ns;
    int64_t naps;     /* times that the engine slept to keep the pace */
    int64_t handoffs; /* times that it went on, with operations still in the kernel */
    int error;        /* that stopped the job, other than a failed operation */
    bool eviction_failed;
} __attribute__((aligned(128)));

/* Fills in a job, and makes the worker that runs it. */
struct worker job_init(struct job *job, int64_t index, const struct engine *engine,
                       const struct target *target, struct watchdog *dog,
                       struct incidents *incidents);
void job_destroy(struct job *job);

/* Ends the whole run, for an errno that is not an operation's. */
void job_abort(struct job *job, int error);

/* The slow halves of the functions below. */
iolat_time job_do_chores(struct job *job, iolat_time now);
void job_note_slow(struct job *job, struct slot *slot, int64_t latency_ns, int error);
bool job_complete_partly(struct job *job, struct slot *slot, int64_t outcome, iolat_time now);

static inline bool job_is_paced(const struct job *job)
{
    return job->pacer.lateness != NULL;
}

/* Whether more operations are to come. If finding out took time, it moves *now past that. */
static inline bool job_continues(struct job *job, iolat_time *now)
{
    if (IOLAT_UNLIKELY(now->ticks >= job->chore_at.ticks))
        *now = job_do_chores(job, *now);
    return job->left > 0;
}

/* How long to wait before asking job_continues again; 0 if the next operation may start. */
static inline int64_t job_ahead_ns(const struct job *job, iolat_time now)
{
    if (IOLAT_LIKELY(!job_is_paced(job)))
        return 0;
    int64_t ahead_ns = pacer_ahead_ns(&job->pacer, now);
    if (ahead_ns <= 0)
        return 0;
    return max64(1, min64(min64(ahead_ns, 100 * MS), iolat_between_ns(now, job->deadline)));
}

/* Puts the next operation in a free slot. */
static inline void job_choose(struct job *job, struct slot *slot)
{
    bool reads = !job->workload.writes ||
                 (job->workload.reads && random_next(&job->plan.random) >> 1 < job->read_odds);
    job->left--;
    slot->data = reads ? slot->read_buffer : slot->write_buffer;
    flight_begin(slot->flight, reads ? OP_READ : job->write_type, plan_next_offset(&job->plan),
                 job->workload.block_size);
    if (!reads)
        buffer_refresh(&job->buffer, slot->data, job->workload.block_size);
    if (IOLAT_UNLIKELY(job_is_paced(job)))
        pacer_assign(&job->pacer, &slot->pace);
}

/* Starts its clock. Call it just before submitting. */
static inline void job_start(struct job *job, struct slot *slot, iolat_time now)
{
    IOLAT_STORE(slot->flight->started.ticks, now.ticks);
    slot->began = now;
    slot->run_delay_ns = job->run_delay_ns;
}

static inline void job_record(struct job *job, enum op_type type, int64_t service_ns,
                              int64_t wait_ns)
{
    iolat_hist_record(job->recording[MEASURE_SERVICE][type], service_ns);
    if (IOLAT_UNLIKELY(job_is_paced(job)))
        iolat_hist_record(job->recording[MEASURE_RESPONSE][type], service_ns + wait_ns);
}

static inline void job_release(struct job *job, struct slot *slot, iolat_time now)
{
    flight_end(slot->flight);
    if (IOLAT_UNLIKELY(job_is_paced(job))) {
        pacer_note_start(&job->pacer, &slot->pace, slot->began);
        slot->pace.free_ns += iolat_between_ns(slot->began, now);
    }
}

/* Takes the outcome of a step, in bytes or -errno. True if the slot is free, false if a step
 * follows. */
static inline __attribute__((always_inline)) bool job_complete(struct job *job, struct slot *slot,
                                                               int64_t outcome, iolat_time now)
{
    struct flight *flight = slot->flight;
    enum op_type type = flight->type;
    if (IOLAT_UNLIKELY(outcome != flight->bytes))
        return job_complete_partly(job, slot, outcome, now);

    int64_t latency_ns = iolat_between_ns(flight->started, now);
    job_record(job, type, latency_ns, type == OP_SYNC ? 0 : slot->pace.wait_ns);
    if (IOLAT_UNLIKELY(latency_ns > job->slow_ns))
        job_note_slow(job, slot, latency_ns, 0);
    if (IOLAT_UNLIKELY(type == OP_WRITE && workload_syncs_apart(&job->workload))) {
        flight_begin(flight, OP_SYNC, flight->offset, 0);
        IOLAT_STORE(flight->started.ticks, now.ticks);
        slot->run_delay_ns = job->run_delay_ns;
        return false;
    }
    if (IOLAT_UNLIKELY(type == OP_SYNC))
        job_record(job, OP_COMMIT, iolat_between_ns(slot->began, now), slot->pace.wait_ns);
    job->failures = 0;
    job_release(job, slot, now);
    return true;
}

#endif
