/* The life of a job's thread: its warm-up, its measuring, and the passes within them. */
#include "source/workload/job.h"

#include "source/workload/cache.h"
#include "source/workload/prepare.h"
#include "util/interrupt.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

/* On a sound disk, the work between two passes waits for less than this. */
#define HELD_UP_NS (100 * MS)

int64_t times_given_way(void)
{
    struct rusage usage;
    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_nvcsw + usage.ru_nivcsw;
}

static bool runs_in_passes(const struct job *job)
{
    return job->workload.cache == CACHE_COLD || job->workload.appends;
}

/* A cold run evicts its share before each pass over it. An appending one starts a new segment. */
static void begin_pass(struct job *job, bool first)
{
    const struct target *target = job->crew->target;
    struct plan *plan = &job->plan;
    int64_t start = extents_offset(&plan->extents, plan->first_block);
    int64_t end = extents_offset(&plan->extents, plan->first_block + plan->blocks - 1) +
                  job->workload.block_size;
    int error = 0;
    plan->position = 0;
    flight_show(job->flights, job->timer, OP_SYNC, 0, 0);
    if (job->workload.appends)
        error = prepare_segment(target);
    else if (job->workload.writes && fdatasync(target->fd) != 0)
        error = errno;
    else
        job->resident_share = fmax(
            job->resident_share,
            cache_evict(target, start, end, !first && job->workload.pattern == PATTERN_RANDOM));
    flight_end(job->flights);
    if (error)
        job_abort(job, error);
}

/* It is untimed, and the schedule waits for it. But a disk that freezes then has still frozen. */
static void begin_next_pass(struct job *job)
{
    iolat_time from = timer_now(job->timer);
    int64_t cpu_before_ns = thread_cpu_ns();
    begin_pass(job, false);
    int64_t untimed_ns = timer_since_ns(job->timer, from);
    int64_t waited_ns = untimed_ns - (thread_cpu_ns() - cpu_before_ns);
    int64_t delay = iolat_time_add_ns(from, untimed_ns / job->workload.jobs).ticks - from.ticks;
    __atomic_fetch_add(&job->crew->schedule.origin.ticks, delay, __ATOMIC_RELAXED);
    if (job->warming_up)
        return;
    IOLAT_STORE(job->untimed_ns, job->untimed_ns + untimed_ns);
    if (waited_ns >= HELD_UP_NS)
        IOLAT_STORE(job->held_up_ns, job->held_up_ns + waited_ns);
}

static int64_t busy_ns(struct job *job)
{
    job_read_run_delay(job);
    return thread_cpu_ns() + job->run_delay_ns;
}

static void run_phase(struct job *job, int64_t count)
{
    if (runs_in_passes(job))
        begin_pass(job, true);
    for (int64_t i = 0; i < job->workload.depth; i++)
        job->slots[i].pace = (struct pace){0};
    job->pacer.turn = NO_TURN;
    IOLAT_STORE(job->pacer.started, 0);
    job->over = !gate_pass(job->crew->gate, job->warming_up);
    job->deadline = job->over ? timer_now(job->timer) : job->crew->gate->end;
    job->chore_at.ticks = 0;
    job->naps = job->handoffs = 0;

    int64_t given_way = times_given_way();
    int64_t busy_before_ns = busy_ns(job);
    while (count > 0 && !job->over) {
        job->left =
            runs_in_passes(job) ? min64(count, job->plan.blocks - job->plan.position) : count;
        count -= job->left;
        job->workload.engine->run(job);
        if (count > 0 && !job->over)
            begin_next_pass(job);
    }
    job->busy_ns = busy_ns(job) - busy_before_ns;
    /* A nap says nothing of the target. A handoff says as much as a sleep. */
    job->waits = max64(0, times_given_way() - given_way - job->naps) + job->handoffs;
}

/* Only the latencies of a warm-up are thrown away: its errors and stalls are reported. */
static void warm_up(struct job *job)
{
    iolat_hist *discarded = dense_new(IOLAT_LAYOUT_PRECISE);
    for (int type = 0; type < OP_TYPES; type++)
        job->recording[MEASURE_RESPONSE][type] = job->recording[MEASURE_SERVICE][type] = discarded;
    job->warming_up = true;
    run_phase(job, INT64_MAX);
    job->warming_up = false;
    iolat_hist_free(discarded);
    if (job_is_paced(job))
        iolat_hist_reset(job->pacer.lateness);
}

/* Otherwise its last writes would count without reaching the disk, and land in the next run. */
static void end_checkpoint(struct job *job)
{
    struct slot *slot = job->slots;
    slot->left = 0;
    flight_begin(slot->flight, OP_SYNC, 0, 0);
    job_start(job, slot, timer_now(job->timer));
    int outcome = fdatasync(slot->flight->fd) == 0 ? 0 : -errno;
    job_complete(job, slot, outcome, timer_now(job->timer));
}

static void measure(struct job *job)
{
    const struct workload *w = &job->workload;
    /* The schedule of a paced run has its count. */
    bool own_count = w->count && !job_is_paced(job);
    memcpy(job->recording, job->hists, sizeof job->hists);
    run_phase(job, own_count ? w->count / w->jobs + (job->index < w->count % w->jobs) : INT64_MAX);
    if (workload_is_neighbour(w) && job->unsynced && !interrupt_signal())
        end_checkpoint(job);
    __atomic_store_n(&job->ended.ticks, timer_now(job->timer).ticks, __ATOMIC_RELEASE);
}

static void work(void *context)
{
    struct job *job = context;
    const struct crew *crew = job->crew;
    /* Sharing descriptors with another thread costs each system call 30 ns of atomic counting. */
    bool own_descriptors = unshare(CLONE_FILES) == 0;
    /* By default a sleep may run 50 us over. */
    prctl(PR_SET_TIMERSLACK, 1);
    job->schedstat_fd = open("/proc/thread-self/schedstat", O_RDONLY | O_CLOEXEC);
    const struct engine *engine = job->workload.engine;
    int error = engine->open ? engine->open(job) : 0;
    if (error) {
        job_abort(job, error);
    } else {
        if (crew->gate->crews->workload->warmup_ns)
            warm_up(job);
        measure(job);
        if (engine->close)
            engine->close(job);
    }
    if (job->schedstat_fd >= 0)
        close(job->schedstat_fd);
    /* Left to the thread's exit, this would come after it is joined, and hold the file's space. */
    for (size_t i = 0; own_descriptors && i < crew->gate->crew_count; i++)
        close(crew->gate->crews[i].target->fd);
}

static struct worker job_init(struct job *job, int64_t index, struct crew *crew)
{
    const struct workload *w = crew->workload;
    bool paced = w->rate > 0;
    *job = (struct job){
        .plan = plan_make(w, &crew->extents, index),
        .pacer.schedule = paced ? &crew->schedule : NULL,
        .pacer.lateness = paced ? dense_new(IOLAT_LAYOUT_PRECISE) : NULL,
        .read_odds = (uint64_t)(w->read_percent / 100 * 0x1p63),
        .write_type = workload_has(w, OP_WRITE) ? OP_WRITE : OP_COMMIT,
        .timer = crew->dog->timer,
        .workload = *w,
        .keys = random_next(&crew->buffer.keys),
        .slots = own_cache_lines(w->depth * sizeof *job->slots),
        .flights = own_cache_lines(w->depth * sizeof *job->flights),
        .index = index,
        .crew = crew,
        .true_depth = w->depth,
    };
    job->pacer.random = ~job->plan.random;
    pacer_draw_exponential(&job->pacer);
    /* Reads and writes have buffers apart, or the target's own data would be written back. */
    int64_t block_bytes = buffer_block_bytes(w->block_size);
    job->block_bytes = block_bytes;
    job->write_bytes = block_bytes * workload_write_blocks(w);
    char *bytes = crew->buffer.bytes + index * workload_job_buffer_bytes(w);
    for (int64_t i = 0; i < w->depth; i++, bytes += block_bytes * w->reads + job->write_bytes)
        job->slots[i] =
            (struct slot){.flight = &job->flights[i],
                          .read_buffer = bytes,
                          .write_buffer = bytes + (w->reads && w->writes) * block_bytes};
    for (int64_t i = 0; i < w->depth; i++)
        job->flights[i].fd = crew->target->fd;
    for (int measure = paced ? 0 : MEASURE_SERVICE; measure < MEASURES; measure++)
        for (enum op_type type = 0; type < OP_TYPES; type++)
            if (workload_has(w, type))
                job->hists[measure][type] = dense_new(IOLAT_LAYOUT_PRECISE);
    return (struct worker){work, job, w, index, job->flights, .flight_count = w->depth};
}

static void job_destroy(struct job *job)
{
    for (int measure = 0; measure < MEASURES; measure++)
        for (int type = 0; type < OP_TYPES; type++)
            iolat_hist_free(job->hists[measure][type]);
    iolat_hist_free(job->pacer.lateness);
    free(job->flights);
    free(job->slots);
}

void crew_hire(struct crew *crew, struct workers *workers)
{
    const struct workload *w = crew->workload;
    crew->extents = target_extents(crew->target, w);
    crew->buffer = buffer_new(workload_job_buffer_bytes(w) * w->jobs, w->block_size);
    crew->jobs = own_cache_lines(w->jobs * sizeof *crew->jobs);
    for (int64_t i = 0; i < w->jobs; i++)
        APPEND(*workers, job_init(&crew->jobs[i], i, crew));
}

void crew_dismiss(struct crew *crew)
{
    for (int64_t i = 0; crew->jobs && i < crew->workload->jobs; i++)
        job_destroy(&crew->jobs[i]);
    extents_clear(&crew->extents);
    buffer_free(&crew->buffer);
    free(crew->jobs);
}
