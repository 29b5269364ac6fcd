#include "workload/watchdog.h"

#include "util/interrupt.h"
#include "util/terminal.h"
#include "util/units.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#define TICK_NS (20 * MS)
#define WAIT_AFTER_INTERRUPT_NS (500 * MS)
#define LONGEST_SILENCE_NS (60 * SECOND)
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

/* Workers take no signals: one that is stuck in the kernel could not run the handler. */
static int64_t start_workers(struct watchdog *dog, struct worker *workers, int64_t count, int fd)
{
    sigset_t all;
    sigset_t before;
    pthread_attr_t small;
    pthread_attr_init(&small);
    /* Where huge pages are always on, a stack of the usual size could take one. */
    pthread_attr_setstacksize(&small, 512 * KIB);
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int64_t started = 0;
    for (; started < count; started++) {
        workers[started].finished_fd = fd;
        int error = fd < 0 ? EMFILE
                           : pthread_create(&workers[started].thread, &small, worker_main,
                                            &workers[started]);
        if (error) {
            result_warn(dog->result, "cannot-start", "Cannot start a thread: %s.", strerror(error));
            dog->result->status = RESULT_FAILED;
            IOLAT_STORE(dog->stop, true);
            break;
        }
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&small);
    return started;
}

void watchdog_stop(struct watchdog *dog, int64_t patience_ns)
{
    dog->give_up = iolat_time_add_ns(iolat_now(), patience_ns);
    IOLAT_STORE(dog->stop, true);
}

static struct flight observe(const struct flight *flight)
{
    return (struct flight){{IOLAT_LOAD(flight->started.ticks)},
                           IOLAT_LOAD(flight->offset),
                           IOLAT_LOAD(flight->bytes),
                           IOLAT_LOAD(flight->type)};
}

/* Reports the oldest operation at the threshold, and again whenever its age has doubled. */
static void alert_if_stuck(struct watchdog *dog, const struct worker *workers, int64_t count,
                           iolat_time now)
{
    struct flight oldest = {.started = now};
    int64_t in_flight = 0;
    for (int64_t job = 0; job < count; job++) {
        for (int64_t i = 0; i < workers[job].flight_count; i++) {
            struct flight flight = observe(&workers[job].flights[i]);
            in_flight += flight.started.ticks != 0;
            if (flight.started.ticks && flight.started.ticks < oldest.started.ticks)
                oldest = flight;
        }
    }
    int64_t age_ns = dog->oldest_ns = iolat_between_ns(oldest.started, now);
    int64_t due_ns = dog->workload->stall_ns;
    if (oldest.started.ticks == dog->alerted.ticks)
        due_ns = dog->alerted_age_ns + min64(dog->alerted_age_ns, LONGEST_SILENCE_NS);
    /* Just after a pause, the worker may not yet have had its turn to see a completion. */
    if (age_ns < due_ns || age_ns - pauses_within(&dog->pauses, oldest.started, age_ns) < due_ns ||
        would_block(stderr))
        return;
    dog->alerted = oldest.started;
    dog->alerted_age_ns = age_ns;
    char *place = format(" at offset %" PRId64, oldest.offset);
    char *others = format(", the oldest of %" PRId64 " in flight", in_flight);
    fail(0, "%s%s stuck for %s%s", op_names[oldest.type], oldest.type == OP_SYNC ? "" : place,
         time_words_for(stderr, age_ns).text, in_flight > 1 ? others : "");
    free(others);
    free(place);
}

json_t *operation_json(const struct workload *workload, const struct flight *flight,
                       int64_t started_unix_ns, int64_t latency_ns, int64_t job)
{
    return must(json_pack("{ss ss sI sI sI sI ss*}", "io_type", op_names[flight->type], "time",
                          date_words(started_unix_ns).text, "latency_ns", (json_int_t)latency_ns,
                          "offset", (json_int_t)flight->offset, "size", (json_int_t)flight->bytes,
                          "job", (json_int_t)job, "part", workload->part));
}

static void abandon(struct watchdog *dog, const struct worker *workers, int64_t count)
{
    json_t *unfinished = must(json_array());
    int64_t total = 0;
    for (int64_t job = 0; job < count; job++) {
        pthread_detach(workers[job].thread);
        for (int64_t i = 0; i < workers[job].flight_count; i++) {
            struct flight flight = observe(&workers[job].flights[i]);
            int64_t age_ns = iolat_elapsed_ns(flight.started);
            if (flight.started.ticks && total++ < MOST_UNFINISHED)
                json_array_append_new(
                    unfinished,
                    operation_json(dog->workload, &flight, wall_clock_ns() - age_ns, age_ns, job));
        }
    }
    dog->abandoned = true;
    result_set(dog->result, "unfinished", unfinished);
    result_warn(dog->result, "unfinished",
                "%" PRId64
                " operation%s had not returned when the run ended, and %s in no histogram.",
                total, total == 1 ? "" : "s", total == 1 ? "is" : "are");
    if (dog->result->status == RESULT_COMPLETE)
        dog->result->status = RESULT_FAILED;
}

/* Sleeps until a time, a signal or a worker's end. Returns how many workers ended. */
static int64_t wait_until(int fd, iolat_time time)
{
    struct pollfd event = {.fd = fd, .events = POLLIN};
    struct timespec timeout = {.tv_nsec = max64(0, -iolat_elapsed_ns(time))};
    eventfd_t finished = 0;
    if (ppoll(&event, 1, &timeout, NULL) > 0)
        eventfd_read(fd, &finished);
    return (int64_t)finished;
}

void watchdog_run(struct watchdog *dog, struct worker *workers, int64_t count,
                  iolat_time (*tick)(void *context, iolat_time now), void *context)
{
    int fd = eventfd(0, EFD_CLOEXEC);
    dog->stop = false;
    pauses_reset(&dog->pauses);
    count = start_workers(dog, workers, count, fd);

    iolat_time wake = iolat_now();
    int64_t paused_ns = 0;
    for (int64_t running = count; running;) {
        running -= wait_until(fd, wake);
        iolat_time now = iolat_now();
        pauses_check(&dog->pauses, now);
        int64_t newly_paused_ns = pauses_totals(&dog->pauses).ns - paused_ns;
        paused_ns += newly_paused_ns;
        if (dog->give_up.ticks)
            dog->give_up = iolat_time_add_ns(dog->give_up, newly_paused_ns);
        if (interrupt_signal() && dog->result->status != RESULT_INTERRUPTED) {
            dog->result->status = RESULT_INTERRUPTED;
            watchdog_stop(dog, WAIT_AFTER_INTERRUPT_NS);
        }
        if (running && dog->give_up.ticks && now.ticks > dog->give_up.ticks) {
            abandon(dog, workers, count);
            return;
        }
        if (running) {
            alert_if_stuck(dog, workers, count, now);
            wake = tick(context, now);
            now = iolat_now();
            wake.ticks = max64(now.ticks, min64(wake.ticks, iolat_time_add_ns(now, TICK_NS).ticks));
            pauses_note(&dog->pauses, now, wake);
        }
    }
    for (int64_t i = 0; i < count; i++)
        pthread_join(workers[i].thread, NULL);
    close(fd);
    dog->give_up.ticks = 0;
}
