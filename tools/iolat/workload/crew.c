#include "workload/crew.h"

#include <time.h>

/* How often a job that waits looks whether the run was stopped. */
#define LOOK_NS (50 * MS)

void crew_init(struct crew *crew, const struct engine *engine, const struct target *target,
               struct watchdog *dog)
{
    const struct workload *w = dog->workload;
    crew->engine = engine;
    crew->target = target;
    crew->dog = dog;
    crew->buffer = buffer_new(workload_job_buffer_bytes(w) * w->jobs, w->block_size);
    pthread_mutex_init(&crew->incidents.lock, NULL);
    pthread_mutex_init(&crew->lock, NULL);
    pthread_cond_init(&crew->gathered, NULL);
}

static void set_start(struct crew *crew, bool warming_up)
{
    const struct workload *w = crew->dog->workload;
    if (!warming_up)
        crew->before = counters_read(&crew->target->storage);
    /* Jobs that were already busy would keep the others from hearing of the start. */
    int64_t notice_ns = w->jobs > 1 ? MS + w->jobs * 20 * US : 0;
    crew->start = iolat_time_add_ns(iolat_now(), max64(notice_ns, schedule_rest_ns(w)));
    crew->end = iolat_time_add_ns(crew->start, warming_up ? w->warmup_ns : workload_longest_ns(w));
    if (w->rate > 0)
        crew->schedule =
            schedule_make(w, crew->start, w->count && !warming_up ? w->count : INT64_MAX);
    if (!warming_up)
        __atomic_store_n(&crew->began.ticks, crew->start.ticks, __ATOMIC_RELEASE);
}

bool crew_gather(struct crew *crew, bool warming_up)
{
    int64_t jobs = crew->dog->workload->jobs;
    pthread_mutex_lock(&crew->lock);
    int64_t everyone = (crew->arrivals / jobs + 1) * jobs;
    if (++crew->arrivals == everyone) {
        set_start(crew, warming_up);
        pthread_cond_broadcast(&crew->gathered);
    }
    while (crew->arrivals < everyone && !IOLAT_LOAD(crew->dog->stop)) {
        int64_t until_ns = wall_clock_ns() + LOOK_NS;
        pthread_cond_timedwait(&crew->gathered, &crew->lock,
                               &(struct timespec){until_ns / SECOND, until_ns % SECOND});
    }
    iolat_time start = crew->start;
    pthread_mutex_unlock(&crew->lock);

    for (int64_t ns; (ns = -iolat_elapsed_ns(start)) > 0 && !IOLAT_LOAD(crew->dog->stop);)
        nanosleep(&(struct timespec){.tv_nsec = min64(ns, LOOK_NS)}, NULL);
    return !IOLAT_LOAD(crew->dog->stop);
}
