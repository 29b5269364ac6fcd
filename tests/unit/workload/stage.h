/*
 * A run on a scripted clock and a scripted disk, with its real threads.
 *
 * Time moves only when every thread is asleep on that clock, and then the one that is due first
 * wakes alone. So every figure is exact, whatever the machine's load. A job that waits at the gate
 * is not asleep on the clock: only a run of one job can have a warm-up.
 */
#ifndef TESTS_WORKLOAD_STAGE_H
#define TESTS_WORKLOAD_STAGE_H

#include "results.h"

#include "source/workload/run.h"

/* A step is one system call. Steps are numbered from 0, over all jobs. */
struct script {
    int64_t step_ns;
    int64_t sync_ns;
    struct odd_steps {
        int64_t first;
        int64_t count;
        int64_t every; /* 0 or 1: they are in a row */
        int64_t ns;
        int64_t cpu_wait_ns;  /* the part of that which the scheduler owns up to */
        struct whole outcome; /* bytes or -errno */
    } odd;
    int open_error;
    int64_t oversleep_ns; /* of a job that waits for its turn */

    /* These times count from the start of the stage. */
    int64_t pause_at_ns;
    int64_t pause_ns;   /* in which no thread runs */
    int64_t stop_at_ns; /* when the observer says PLEASE_STOP; 0 for never */
    int64_t look_at_ns; /* when it lists the two oldest operations in flight; 0 for never */
    int64_t pulse_ns;   /* how soon it wants each pulse; 0 for no wish */
};

/* What became of a run. It lasts until the next. */
struct played {
    struct result *result;
    int64_t ended_ns;
    int64_t steps;
    int64_t last_offset;
    bool abandoned;

    struct pulses LIST(struct pulse) pulses;
    struct operations listed;
    int64_t in_flight;
};

/* Sequential direct reads of 4 KiB, by one job, for a second. */
struct workload reads(void);

/* The same with writes. */
struct workload writes(enum sync_method sync);

const struct played *play(struct workload workload, struct script script);
const struct played *play_streams(const struct workload *workloads, size_t count,
                                  struct script script);

/* A series of the last run, which must have it. The measure is NULL unless the run was paced. */
const struct series *series_played(const char *io_type, const char *measure);

/* The codes of the last run's warnings, with spaces between them. */
const char *warning_codes(void);

#define assert_latencies(series, n, lowest_ns, highest_ns, total_ns) \
    do {                                                             \
        iolat_summary summary = (series)->hist->summary;             \
        assert_int_equal(summary.count, n);                          \
        assert_int_equal(summary.min_ns, lowest_ns);                 \
        assert_int_equal(summary.max_ns, highest_ns);                \
        assert_int_equal(summary.sum_ns, total_ns);                  \
    } while (0)

#endif
