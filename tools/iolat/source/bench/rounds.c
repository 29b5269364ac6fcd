#include "source/bench/rounds.h"

#include "util/interrupt.h"
#include "util/terminal.h"

#include <iolat/clock.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define WARMUP_NS (200 * MS)
#define PROGRESS_ROUNDS 20

/* The normal quantile that leaves 5% / 8 outside, on both sides together. */
#define Z_FOR_A_TABLE 2.735

static void give_each_a_turn(const struct contest *contest, int64_t spent_ns[MAX_CONTENDERS])
{
    size_t order[MAX_CONTENDERS] = {0};
    for (size_t i = 0; i < contest->contenders; i++) {
        size_t other = (size_t)lrand48() % (i + 1);
        order[i] = order[other];
        order[other] = i;
    }
    for (size_t i = 0; i < contest->contenders; i++) {
        iolat_time start = iolat_now_ordered();
        contest->take_turn(contest->context, order[i]);
        spent_ns[order[i]] += iolat_between_ns(start, iolat_now_ordered());
    }
}

/* Returns the number of turns that each had, at least one. */
static int64_t play_for(const struct contest *contest, int64_t duration_ns,
                        int64_t spent_ns[MAX_CONTENDERS])
{
    iolat_time start = iolat_now();
    int64_t turns = 0;
    do {
        give_each_a_turn(contest, spent_ns);
        turns++;
    } while (iolat_elapsed_ns(start) < duration_ns && !interrupt_signal());
    return turns;
}

/* A longer run has longer rounds, not more of them, so its memory is the same. */
static void play_round(const struct contest *contest, int64_t duration_ns, struct rounds *rounds)
{
    int64_t spent_ns[MAX_CONTENDERS] = {0};
    int64_t turns = play_for(contest, duration_ns, spent_ns);
    for (size_t i = 0; i < contest->contenders; i++) {
        rounds->turn_ns[i][rounds->count] = (double)spent_ns[i] / (double)turns;
        rounds->total_ns[i] += spent_ns[i];
    }
    rounds->turns += turns;
    rounds->count++;
}

struct rounds *rounds_run(const struct contest *contest, int64_t duration_ns)
{
    int64_t ignored_ns[MAX_CONTENDERS] = {0};
    srand48(wall_clock_ns());
    play_for(contest, min64(duration_ns, WARMUP_NS), ignored_ns);
    contest->end_warmup(contest->context);

    struct rounds *rounds = must(calloc(1, sizeof *rounds));
    iolat_time start = iolat_now();
    for (int64_t elapsed_ns = 0; rounds->count < MAX_ROUNDS && !interrupt_signal();
         elapsed_ns = iolat_elapsed_ns(start)) {
        if (elapsed_ns >= duration_ns && rounds->count >= MIN_ROUNDS)
            break;
        if (rounds->count % PROGRESS_ROUNDS == 0)
            progress_show("measuring", (double)elapsed_ns / (double)duration_ns, "");
        play_round(contest, duration_ns / MAX_ROUNDS, rounds);
    }
    return rounds;
}

static int compare_doubles(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

struct estimate estimate_median(double *values, size_t count)
{
    qsort(values, count, sizeof *values, compare_doubles);
    /* How many values lie under the true median is binomial, with a deviation of sqrt(n) / 2. */
    size_t outside = (size_t)fmax(0, ((double)count - Z_FOR_A_TABLE * sqrt((double)count) - 1) / 2);
    return (struct estimate){
        .median = (values[(count - 1) / 2] + values[count / 2]) / 2,
        .lower_quartile = values[count / 4],
        .upper_quartile = values[count - 1 - count / 4],
        .low = values[outside],
        .high = values[count - 1 - outside],
    };
}

struct estimate rounds_difference(const struct rounds *rounds, size_t contender, size_t baseline,
                                  int64_t operations)
{
    double differences[MAX_ROUNDS] = {0};
    for (size_t i = 0; i < rounds->count; i++)
        differences[i] =
            (rounds->turn_ns[contender][i] - rounds->turn_ns[baseline][i]) / (double)operations;
    return estimate_median(differences, rounds->count);
}

double rounds_median(const struct rounds *rounds, size_t contender, int64_t operations)
{
    double turn_ns[MAX_ROUNDS];
    memcpy(turn_ns, rounds->turn_ns[contender], sizeof turn_ns);
    return estimate_median(turn_ns, rounds->count).median / (double)operations;
}
