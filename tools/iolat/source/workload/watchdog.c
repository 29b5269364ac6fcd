#include "source/workload/watchdog.h"

#include "util/interrupt.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#define TICK_NS (20 * MS)
#define WAIT_AFTER_INTERRUPT_NS (500 * MS)

enum {
    MOST_UNFINISHED = 64
};

static void *worker_main(void *argument)
{
    struct worker *worker = argument;
    worker->work(worker->context);
    eventfd_write(worker->finished_fd, 1);
    return NULL;
}

static void start_workers(struct watchdog *dog, struct workers workers, int fd)
{
    dog->workers = (struct workers){workers.items, 0};
    EACH(worker, workers) {
        worker->finished_fd = fd;
        int error = fd < 0 ? EMFILE : start_thread(&worker->thread, worker_main, worker);
        if (error) {
            result_warn(dog->result, "cannot-start", "Cannot start a thread: %s.", strerror(error));
            dog->result->status = RESULT_FAILED;
            IOLAT_STORE(dog->stop, true);
            return;
        }
        dog->workers.count++;
    }
}

void watchdog_stop(struct watchdog *dog, int64_t patience_ns)
{
    dog->give_up = iolat_time_add_ns(timer_now(dog->timer), patience_ns);
    IOLAT_STORE(dog->stop, true);
}

struct operation watchdog_operation(struct watchdog *dog, const struct workload *workload,
                                    const struct flight *flight, int64_t latency_ns, int64_t job)
{
    int64_t paused_ns = pauses_within(&dog->pauses, flight->started, latency_ns);
    return (struct operation){
        .labels = workload_labels(workload, flight->type, NULL),
        .time = copy_text(timer_date(dog->timer, flight->started).text),
        .latency_ns = WHOLE(latency_ns),
        .offset = WHOLE(flight->offset),
        .size = WHOLE(flight->length),
        .job = WHOLE(job),
        .paused_ns = {paused_ns > 0, paused_ns},
    };
}

int64_t watchdog_list(struct watchdog *dog, struct operations *list, size_t most)
{
    iolat_time now = timer_now(dog->timer);
    int64_t total = 0;
    EACH(worker, dog->workers) {
        for (const struct flight *at = worker->flights; at < worker->flights + worker->flight_count;
             at++) {
            struct flight flight = {{IOLAT_LOAD(at->started.ticks)},
                                    IOLAT_LOAD(at->offset),
                                    IOLAT_LOAD(at->length),
                                    .type = IOLAT_LOAD(at->type)};
            int64_t age_ns = max64(0, iolat_between_ns(flight.started, now));
            total += flight.started.ticks != 0;
            if (flight.started.ticks &&
                (list->count < most || age_ns > list->items[most - 1].latency_ns.value))
                operations_rank(
                    list, watchdog_operation(dog, worker->workload, &flight, age_ns, worker->job),
                    most);
        }
    }
    return total;
}

static void abandon(struct watchdog *dog)
{
    int64_t total = watchdog_list(dog, &dog->result->unfinished, MOST_UNFINISHED);
    EACH(worker, dog->workers)
        pthread_detach(worker->thread);
    dog->abandoned = true;
    result_warn(dog->result, "unfinished",
                "%" PRId64
                " operation%s had not returned when the run ended, and %s in no histogram.",
                total, total == 1 ? "" : "s", total == 1 ? "is" : "are");
    if (dog->result->status == RESULT_COMPLETE)
        dog->result->status = RESULT_FAILED;
}

/* Sleeps until a time, a signal or a worker's end. Returns how many workers ended. */
static size_t wait_until(struct timer *timer, int fd, iolat_time time)
{
    struct pollfd event = {.fd = fd, .events = POLLIN};
    int64_t ns = max64(0, -timer_since_ns(timer, time));
    eventfd_t finished = 0;
    if (timer)
        timer_sleep(timer, ns);
    if (ppoll(&event, 1, &(struct timespec){.tv_nsec = timer ? 0 : ns}, NULL) > 0)
        eventfd_read(fd, &finished);
    return finished;
}

/* Returns when to wake next. */
static iolat_time attend(struct watchdog *dog, iolat_time now, ticker *tick, void *context)
{
    struct pause pause = pauses_fresh(&dog->pauses);
    struct pulse pulse = {.elapsed_ns = -1, .progress = -1};
    if (pause.ns) {
        pulse.blank_from_ns = watchdog_result_ns(dog, pause.from);
        pulse.blank_to_ns = pulse.blank_from_ns + pause.ns;
    }
    /* The time that this thread now spends at work is no pause. */
    pauses_note(&dog->pauses, now, iolat_time_add_ns(now, TICK_NS));
    int64_t tick_ns = tick(context, now, &pulse);
    int64_t wanted_ns = dog->observer->attend(dog->observer, &pulse);
    if (pause.ns)
        pauses_take(&dog->pauses);
    if ((wanted_ns == PLEASE_STOP || interrupt_signal()) &&
        dog->result->status != RESULT_INTERRUPTED) {
        dog->result->status = RESULT_INTERRUPTED;
        watchdog_stop(dog, WAIT_AFTER_INTERRUPT_NS);
    }
    int64_t wait_ns =
        min64(TICK_NS, wanted_ns == PLEASE_STOP ? TICK_NS : min64(tick_ns, wanted_ns));
    iolat_time wake = iolat_time_add_ns(now, wait_ns);
    now = timer_now(dog->timer);
    wake.ticks = max64(wake.ticks, now.ticks);
    pauses_note(&dog->pauses, now, wake);
    return wake;
}

void watchdog_run(struct watchdog *dog, struct workers workers, ticker *tick, void *context)
{
    int fd = eventfd(0, EFD_CLOEXEC);
    dog->stop = false;
    pauses_reset(&dog->pauses);
    start_workers(dog, workers, fd);

    iolat_time wake = timer_now(dog->timer);
    int64_t paused_ns = 0;
    for (size_t running = dog->workers.count; running && !dog->abandoned;) {
        running -= wait_until(dog->timer, fd, wake);
        iolat_time now = timer_now(dog->timer);
        pauses_check(&dog->pauses, now);
        int64_t newly_paused_ns = pauses_totals(&dog->pauses).ns - paused_ns;
        paused_ns += newly_paused_ns;
        if (dog->give_up.ticks)
            dog->give_up = iolat_time_add_ns(dog->give_up, newly_paused_ns);
        if (running && dog->give_up.ticks && now.ticks > dog->give_up.ticks)
            abandon(dog);
        else if (running || pauses_fresh(&dog->pauses).ns || interrupt_signal())
            wake = attend(dog, now, tick, context);
    }
    for (size_t i = 0; i < dog->workers.count && !dog->abandoned; i++)
        pthread_join(dog->workers.items[i].thread, NULL);
    if (!dog->abandoned)
        close(fd);
    dog->workers = (struct workers){0};
    dog->give_up.ticks = 0;
}
