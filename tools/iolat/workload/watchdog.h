/*
 * All I/O happens in worker threads, so that this one, the main thread, is never stuck. It reports
 * operations that are, notices when the whole process is paused, and answers Ctrl-C.
 */
#ifndef WORKLOAD_WATCHDOG_H
#define WORKLOAD_WATCHDOG_H

#include "workload/pauses.h"
#include "workload/workload.h"

#include <pthread.h>

/* What a worker shows of an operation. Access is by IOLAT_LOAD and IOLAT_STORE. */
struct flight {
    iolat_time started; /* 0 ticks while idle */
    int64_t offset;
    int64_t bytes; /* that are still to move; 0 for a sync */
    enum op_type type;
};

struct worker {
    void (*work)(void *context);
    void *context;
    struct flight *flights;
    int64_t flight_count;

    pthread_t thread;
    int finished_fd;
};

struct watchdog {
    struct result *result;
    const struct workload *workload;
    bool stop;            /* asks the workers to finish */
    bool abandoned;       /* some never did: their memory and the target must be left alone */
    iolat_time give_up;   /* when to abandon them; 0 ticks for never */
    struct pauses pauses; /* since the workers were started */
    int64_t oldest_ns;    /* the age of the oldest operation in flight, at the last tick */
    iolat_time alerted;   /* the start of the last operation reported, and its age then */
    int64_t alerted_age_ns;
};

/*
 * Runs the workers, and calls tick every 20 ms and at the time that it last returned. Sets the
 * result's status if it is interrupted, or has to leave operations unfinished.
 */
void watchdog_run(struct watchdog *dog, struct worker *workers, int64_t count,
                  iolat_time (*tick)(void *context, iolat_time now), void *context);

/* Asks the workers to finish, and abandons those that have not within some time. */
void watchdog_stop(struct watchdog *dog, int64_t patience_ns);

/* An entry for the sections "slowest" and "unfinished". */
json_t *operation_json(const struct workload *workload, const struct flight *flight,
                       int64_t started_unix_ns, int64_t latency_ns, int64_t job);

static inline void flight_begin(struct flight *flight, enum op_type type, int64_t offset,
                                int64_t bytes)
{
    IOLAT_STORE(flight->type, type);
    IOLAT_STORE(flight->offset, offset);
    IOLAT_STORE(flight->bytes, bytes);
}

/* Shows an untimed operation as in flight from now. */
static inline void flight_show(struct flight *flight, enum op_type type, int64_t offset,
                               int64_t bytes)
{
    flight_begin(flight, type, offset, bytes);
    IOLAT_STORE(flight->started.ticks, iolat_now().ticks);
}

static inline void flight_end(struct flight *flight)
{
    IOLAT_STORE(flight->started.ticks, 0);
}

#endif
