#include "source/workload/crew.h"

#include "util/cpu.h"

/* How often a job that waits looks whether the run was stopped. */
#define LOOK_NS (50 * MS)

static int64_t process_cpu_ns(void)
{
    struct timespec used = {0};
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
    return used.tv_sec * SECOND + used.tv_nsec;
}

double gate_cpu_share(const struct gate *gate, int64_t span_ns)
{
    struct cpus cpus = cpus_allowed();
    double most_ns = (double)cpus_count(&cpus) * (double)span_ns;
    return most_ns > 0 ? (double)(process_cpu_ns() - gate->cpu_ns) / most_ns : 0;
}

static void set_start(struct gate *gate, int64_t jobs, bool warming_up)
{
    const struct workload *first = gate->crews->workload;
    for (size_t i = 0; i < gate->crew_count && !warming_up; i++)
        gate->crews[i].before = counters_read(&gate->crews[i].target->storage);
    gate->cpu_ns = process_cpu_ns();
    /* Jobs that were already busy would keep the others from hearing of the start. */
    int64_t notice_ns = jobs > 1 ? MS + jobs * 20 * US : 0;
    gate->start = iolat_time_add_ns(timer_now(gate->crews->dog->timer),
                                    max64(notice_ns, schedule_rest_ns(first)));
    gate->end =
        iolat_time_add_ns(gate->start, warming_up ? first->warmup_ns : workload_longest_ns(first));
    for (size_t i = 0; i < gate->crew_count; i++) {
        const struct workload *w = gate->crews[i].workload;
        if (w->rate > 0)
            gate->crews[i].schedule = schedule_make(w, gate->start, warming_up);
    }
    if (!warming_up)
        __atomic_store_n(&gate->began.ticks, gate->start.ticks, __ATOMIC_RELEASE);
}

bool gate_pass(struct gate *gate, bool warming_up)
{
    const struct watchdog *dog = gate->crews->dog;
    int64_t jobs = gate->crews->workload->jobs;
    for (size_t i = 1; i < gate->crew_count; i++)
        jobs += gate->crews[i].workload->jobs;
    pthread_mutex_lock(&gate->lock);
    int64_t everyone = (gate->arrivals / jobs + 1) * jobs;
    if (++gate->arrivals == everyone) {
        set_start(gate, jobs, warming_up);
        pthread_cond_broadcast(&gate->gathered);
    }
    while (gate->arrivals < everyone && !IOLAT_LOAD(dog->stop)) {
        int64_t until_ns = wall_clock_ns() + LOOK_NS;
        pthread_cond_timedwait(&gate->gathered, &gate->lock,
                               &(struct timespec){until_ns / SECOND, until_ns % SECOND});
    }
    iolat_time start = gate->start;
    pthread_mutex_unlock(&gate->lock);

    for (int64_t ns; (ns = -timer_since_ns(dog->timer, start)) > 0 && !IOLAT_LOAD(dog->stop);)
        timer_sleep(dog->timer, min64(ns, LOOK_NS));
    return !IOLAT_LOAD(dog->stop);
}
