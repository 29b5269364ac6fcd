/* The tables of `iolat clock` and `iolat bench`: what timing costs. */
#ifndef MODEL_TIMING_H
#define MODEL_TIMING_H

#include "model/shape.h"

/* A row of the table of clocks. Its steps leave out readings that did not advance. */
struct resolution {
    struct labels unknown;
    char *name;
    struct real call_ns, system_call_ns;
    struct whole backward_steps, worst_backward_ns, claimed_ns, smallest_step_ns;
    struct real mean_step_ns, sigma_ns, three_sigma_ns;
};

/* The chosen clock's loop. A duration is two numbers: nanoseconds, and how often. */
struct clock_loop {
    struct labels unknown;
    char *name;
    struct whole count;
    struct real per_loop_ns, cutoff_percent;
    struct durations LIST(struct wholes) durations;
    struct wholes largest;
};

struct clock_choice {
    struct labels unknown;
    char *chosen, *reason, *kernel, *available;
    struct real hz, drift_ppm;
};

struct clock_cores {
    struct labels unknown;
    struct whole compared; /* other CPUs that answered */
    struct whole backward_steps, worst_backward_ns;
};

struct clock_cost {
    struct labels unknown;
    struct real event_ns, explain_million_rows_ns, cached_read_ns;
};

struct clock_facts {
    struct labels unknown;
    struct resolutions LIST(struct resolution) resolution;
    struct whole priority, cpu;
    struct clock_loop loop;
    struct clock_choice source;
    struct clock_cores cores;
    struct clock_cost cost;
};

enum {
    BENCH_INPUTS = 3, /* constant, uniform and two-humped */
    BENCH_LOOPS = 2   /* throughput and latency */
};

struct bucket_cost {
    struct labels unknown;
    struct real ns, lower_quartile_ns, upper_quartile_ns;
};

struct bucket_costs {
    struct labels unknown;
    struct bucket_cost inputs[BENCH_INPUTS];
};

struct bucket_function {
    struct labels unknown;
    char *name;
    struct whole buckets, wrong_from_ns, wrong_bucket;
    struct bucket_costs loops[BENCH_LOOPS];
};

struct empty_loops {
    struct labels unknown;
    struct real loops[BENCH_LOOPS];
};

struct timing_method {
    struct labels unknown;
    char *name;
    struct real added_ns, low_ns, high_ns, added_percent;
    struct flag lost_in_noise;
};

struct read_size {
    struct labels unknown;
    struct whole block_size;
    struct real untimed_ns;
    struct timing_methods LIST(struct timing_method) methods;
};

struct bench_facts {
    struct labels unknown;
    char *name;
    struct whole rounds;
    struct bucket_functions LIST(struct bucket_function) variants;
    struct empty_loops empty_loop_ns;
    struct read_sizes LIST(struct read_size) sizes;
};

extern const struct shape clock_shape, bench_shape;

#endif
