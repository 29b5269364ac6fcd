#include "stage.h"

#include "source/workload/job.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

/* 0 ticks would mean "never". */
#define ORIGIN_NS SECOND

enum {
    MOST_STREAMS = 2,
    MOST_JOBS = 4,
    MAIN = MOST_STREAMS * MOST_JOBS /* of threads that are due together, it wakes last */
};

static struct stage {
    struct script script;
    struct played outcome;
    struct watchdog dog;
    char *codes;
    int64_t now_ns;
    int64_t awake;
    struct actor {
        bool asleep;
        int64_t until_ns;
        int64_t cpu_wait_ns;
    } actors[MAIN + 1];
} stage;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t woken = PTHREAD_COND_INITIALIZER;
static pthread_key_t leaving;
static _Thread_local struct actor *self;

static void give_way(void)
{
    if (--stage.awake)
        return;
    struct actor *next = &stage.actors[MAIN];
    for (struct actor *actor = next; actor-- > stage.actors;)
        next = actor->asleep && actor->until_ns <= next->until_ns ? actor : next;
    int64_t now_ns = max64(stage.now_ns, next->until_ns);
    if (now_ns >= stage.script.pause_at_ns)
        now_ns = max64(now_ns, stage.script.pause_at_ns + stage.script.pause_ns);
    IOLAT_STORE(stage.now_ns, now_ns);
    next->asleep = false;
    stage.awake++;
    pthread_cond_broadcast(&woken);
}

static void pass_time(int64_t ns)
{
    pthread_mutex_lock(&lock);
    self->until_ns = stage.now_ns + ns;
    self->asleep = true;
    give_way();
    while (self->asleep)
        pthread_cond_wait(&woken, &lock);
    pthread_mutex_unlock(&lock);
}

/* As a key's destructor, it runs after the worker has told the watchdog of its end. */
static void leave(void *actor)
{
    (void)actor;
    pthread_mutex_lock(&lock);
    give_way();
    pthread_mutex_unlock(&lock);
}

static iolat_time read_clock(struct timer *timer)
{
    (void)timer;
    return (iolat_time){ORIGIN_NS + IOLAT_LOAD(stage.now_ns)};
}

static void sleep_on_clock(struct timer *timer, int64_t ns)
{
    (void)timer;
    pass_time(ns + (self == &stage.actors[MAIN] ? 0 : stage.script.oversleep_ns));
}

static int64_t perform(struct job *job, const struct slot *slot)
{
    const struct odd_steps *odd = &stage.script.odd;
    int64_t since = stage.outcome.steps++ - odd->first;
    int64_t every = max64(odd->every, 1);
    stage.outcome.last_offset = slot_offset(slot);
    if (since < 0 || since % every || since / every >= odd->count) {
        pass_time(slot->flight->type == OP_SYNC ? stage.script.sync_ns : stage.script.step_ns);
        return slot->left;
    }
    pass_time(odd->ns);
    lseek(job->schedstat_fd, 0, SEEK_SET);
    dprintf(job->schedstat_fd, "0 %" PRId64 " 0", self->cpu_wait_ns += odd->cpu_wait_ns);
    return odd->outcome.known ? odd->outcome.value : slot->left;
}

static int open_engine(struct job *job)
{
    self = &stage.actors[(job->crew - job->crew->gate->crews) * MOST_JOBS + job->index];
    pthread_setspecific(leaving, self);
    /* The real scheduler's delays are not on this clock. */
    close(job->schedstat_fd);
    job->schedstat_fd = memfd_create("schedstat", MFD_CLOEXEC);
    return stage.script.open_error;
}

static void run_engine(struct job *job)
{
    job_run_in_turn(job, perform);
}

static int64_t attend(struct observer *observer, const struct pulse *pulse)
{
    (void)observer;
    struct script *script = &stage.script;
    APPEND(stage.outcome.pulses, *pulse);
    if (script->look_at_ns && stage.now_ns >= script->look_at_ns) {
        stage.outcome.in_flight = watchdog_list(&stage.dog, &stage.outcome.listed, 2);
        script->look_at_ns = 0;
    }
    if (script->stop_at_ns && stage.now_ns >= script->stop_at_ns)
        return PLEASE_STOP;
    return script->pulse_ns ? script->pulse_ns : FOREVER;
}

struct workload reads(void)
{
    static const struct engine engine = {
        "scripted", {"read", "write"}, .open = open_engine, .run = run_engine};
    struct workload workload = workload_defaults();
    workload.engine = &engine;
    workload.pattern = PATTERN_SEQUENTIAL;
    workload.reads = true;
    workload.seed = 1;
    workload.duration_ns = SECOND;
    return workload;
}

struct workload writes(enum sync_method sync)
{
    struct workload workload = reads();
    workload.reads = false;
    workload.writes = true;
    workload.sync = sync;
    return workload;
}

__attribute__((constructor)) static void set_up(void)
{
    /* Then a tick is a nanosecond. */
    if (iolat_clock_adopt((iolat_clock){IOLAT_SCALE_MONOTONIC}) ||
        pthread_key_create(&leaving, leave))
        abort();
}

static void clear(void)
{
    result_free(stage.outcome.result);
    shape_clear(&operations_shape, &stage.outcome.listed);
    free(stage.outcome.pulses.items);
    free(stage.codes);
}

const struct played *play_streams(const struct workload *workloads, size_t count,
                                  struct script script)
{
    static struct timer timer = {read_clock, sleep_on_clock};
    static struct observer observer = {attend};
    /* No evidence is sought below a file that is reached without the block layer. */
    struct target target = {.fd = -1,
                            .size = GIB,
                            .storage.mapped = true,
                            .extents = {.block_size = 4 * KIB, .stride = 4 * KIB}};
    struct stream streams[MOST_STREAMS];
    struct played *outcome = &stage.outcome;
    clear();
    stage = (struct stage){script, .outcome.result = result_new(), .awake = 1};
    stage.dog = (struct watchdog){outcome->result, &observer, &timer, .origin = {ORIGIN_NS}};
    self = &stage.actors[MAIN];
    extents_add(&target.extents, 0, target.size);
    for (size_t i = 0; i < count; i++) {
        streams[i] = (struct stream){&workloads[i], &target};
        stage.awake += workloads[i].jobs;
    }

    struct run *run = run_new(streams, count, &stage.dog);
    run_perform(run);
    free(run_report(run, outcome->result).not_durable);
    outcome->ended_ns = stage.now_ns;
    outcome->abandoned = stage.dog.abandoned;
    /* Jobs that were abandoned end meanwhile, and then the run can be freed. */
    pass_time(FOREVER / 2);
    stage.dog.abandoned = false;
    run_free(run);
    extents_clear(&target.extents);
    EACH(warning, outcome->result->warnings)
        append_text(&stage.codes, "%s%s", stage.codes ? " " : "", warning->code);
    return outcome;
}

const struct played *play(struct workload workload, struct script script)
{
    return play_streams(&workload, 1, script);
}

const struct series *series_played(const char *io_type, const char *measure)
{
    return series_of(stage.outcome.result, LABELS("io_type", io_type, "measure", measure));
}

const char *warning_codes(void)
{
    return or_empty(stage.codes);
}
