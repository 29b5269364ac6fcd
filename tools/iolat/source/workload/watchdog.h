/*
 * All I/O happens in worker threads, so that this one, the main thread, is never stuck. It knows
 * what they have in flight, notices when the whole process is paused, answers Ctrl-C, and keeps the
 * observer attended.
 */
#ifndef SOURCE_WORKLOAD_WATCHDOG_H
#define SOURCE_WORKLOAD_WATCHDOG_H

#include "source/source.h"
#include "source/workload/pauses.h"
#include "source/workload/workload.h"

#include <pthread.h>

/* An operation, as its worker shows it. Another thread reads it by IOLAT_LOAD. */
struct flight {
    iolat_time started; /* 0 ticks while idle */
    int64_t offset;
    int64_t length; /* a sync has that of its write */
    enum op_type type;
    int fd;
};

struct worker {
    void (*work)(void *context);
    void *context;
    const struct workload *workload;
    int64_t job;
    struct flight *flights;
    int64_t flight_count;

    pthread_t thread;
    int finished_fd;
};

struct workers LIST(struct worker);

struct watchdog {
    /* Set these. */
    struct result *result;
    struct observer *observer;
    struct timer *timer;
    iolat_time origin; /* the result's start */

    struct workers workers; /* that are running */
    bool stop;              /* asks them to finish */
    bool abandoned;         /* some never did: their memory and the target must be left alone */
    iolat_time give_up;     /* when to abandon them; 0 ticks for never */
    struct pauses pauses;   /* since they were started */
};

/* Fills in what the observer is to be told, and returns how soon it must be called again. */
typedef int64_t ticker(void *context, iolat_time now, struct pulse *pulse);

/*
 * Runs the workers, and ticks at least every 20 ms. Sets the result's status if it is interrupted,
 * or has to leave operations unfinished.
 */
void watchdog_run(struct watchdog *dog, struct workers workers, ticker *tick, void *context);

/* Asks the workers to finish, and abandons those that have not within some time. */
void watchdog_stop(struct watchdog *dog, int64_t patience_ns);

/* Adds the oldest operations in flight to a list, and returns how many there are in all. */
int64_t watchdog_list(struct watchdog *dog, struct operations *list, size_t most);

/* An entry for the sections "slowest" and "unfinished", with any pause that fell within it. */
struct operation watchdog_operation(struct watchdog *dog, const struct workload *workload,
                                    const struct flight *flight, int64_t latency_ns, int64_t job);

static inline int64_t watchdog_result_ns(const struct watchdog *dog, iolat_time time)
{
    return iolat_between_ns(dog->origin, time);
}

static inline void flight_begin(struct flight *flight, enum op_type type, int64_t offset,
                                int64_t length)
{
    IOLAT_STORE(flight->type, type);
    IOLAT_STORE(flight->offset, offset);
    IOLAT_STORE(flight->length, length);
}

/* Shows an untimed operation as in flight from now. */
static inline void flight_show(struct flight *flight, struct timer *timer, enum op_type type,
                               int64_t offset, int64_t length)
{
    flight_begin(flight, type, offset, length);
    IOLAT_STORE(flight->started.ticks, timer_now(timer).ticks);
}

static inline void flight_end(struct flight *flight)
{
    IOLAT_STORE(flight->started.ticks, 0);
}

#endif
