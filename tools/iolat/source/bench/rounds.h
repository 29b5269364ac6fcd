/* Comparing contenders fairly: warmed up, in short turns, in random order, and paired by round. */
#ifndef SOURCE_BENCH_ROUNDS_H
#define SOURCE_BENCH_ROUNDS_H

#include "util/base.h"

enum {
    MAX_ROUNDS = 1000,
    MIN_ROUNDS = 11, /* the fewest that give the interval below */
    MAX_CONTENDERS = 64
};

struct contest {
    size_t contenders;
    void (*take_turn)(void *context, size_t contender);
    void (*end_warmup)(void *context);
    void *context;
};

struct rounds {
    size_t count;
    int64_t turns; /* that each contender had, warm-up excluded */
    int64_t total_ns[MAX_CONTENDERS];
    double turn_ns[MAX_CONTENDERS][MAX_ROUNDS];
};

/* The result is to be freed. It has under MIN_ROUNDS rounds only after an interrupt. */
struct rounds *rounds_run(const struct contest *contest, int64_t duration_ns);

struct estimate {
    double median;
    double lower_quartile;
    double upper_quartile;
    double low; /* a confidence interval for the median */
    double high;
};

/*
 * The median of at least MIN_ROUNDS values, which it sorts. The interval assumes no distribution.
 * It is wide enough that eight of them, a whole table, all hold with 95% confidence.
 */
struct estimate estimate_median(double *values, size_t count);

/* What one of a turn's operations cost a contender, less what it cost a baseline in that round. */
struct estimate rounds_difference(const struct rounds *rounds, size_t contender, size_t baseline,
                                  int64_t operations);

/* What one of a turn's operations cost a contender. */
double rounds_median(const struct rounds *rounds, size_t contender, int64_t operations);

#endif
