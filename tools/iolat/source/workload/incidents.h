/* The rare events of a run, which its jobs share under a lock: errors and the slowest operations.
 */
#ifndef SOURCE_WORKLOAD_INCIDENTS_H
#define SOURCE_WORKLOAD_INCIDENTS_H

#include "source/workload/watchdog.h"

enum {
    SLOWEST_KEPT = 10,
    ERRNO_LIMIT = 256
};

struct slow_op {
    struct flight flight;
    int64_t latency_ns;
    int64_t cpu_wait_ns; /* an upper bound; -1 if it was not read */
    int64_t job;
    int error;
    bool in_warmup;
};

struct incidents {
    pthread_mutex_t lock;
    struct slow_op slowest[SLOWEST_KEPT]; /* slowest first */
    uint64_t errors[OP_TYPES][ERRNO_LIMIT];
};

/* Keeps the operation if it is among the slowest. Returns the latency to beat from now on. */
int64_t incidents_add_slow(struct incidents *incidents, const struct slow_op *op);

int64_t incidents_longest_ns(struct incidents *incidents);

void incidents_add_error(struct incidents *incidents, enum op_type type, int error);

/* Copies one type's errors into a series, and warns of them. */
void incidents_report_errors(struct incidents *incidents, enum op_type type, struct result *result,
                             struct series *series);

/* The tail that a run's series show, and the most of it that the scheduler can have caused. */
struct tail {
    double excess_ns; /* over the median, of the slowest 1% of a series' service times */
    int64_t longest_response_ns;
    int64_t off_cpu_ns;
};

void tail_add(struct tail *tail, const iolat_hist *hist, bool is_response);

/* Adds to the result's slowest operations. Warns of stalls, and of a tail that is not the disk's.
 */
void incidents_report_slowest(struct incidents *incidents, const struct workload *workload,
                              struct watchdog *dog, struct tail tail, struct result *result);

#endif
