#include "source/bench/bench.h"

#include "source/bench/rounds.h"
#include "source/bench/variants.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* More than a branch predictor can learn by heart. */
#define VALUES (1 << 17)

/* The top of the inputs, one doubling into the last of the 16 buckets. */
#define LARGEST_NS (INT64_C(1) << 28)

enum {
    INPUTS = BENCH_INPUTS,
    LOOP_KINDS = BENCH_LOOPS,
    CELLS = VARIANTS * INPUTS * LOOP_KINDS
};

_Static_assert((int)CELLS <= (int)MAX_CONTENDERS, "each cell is a contender");

static int64_t draw_constant(unsigned short *seed)
{
    (void)seed;
    return 100 * US;
}

static int64_t draw_uniform(unsigned short *seed)
{
    return (int64_t)((double)LARGEST_NS / exp2(erand48(seed) * PROPOSAL_BUCKETS));
}

/* Seven in ten from the page cache, around 4 us, and the rest from a device, around 250 us. */
static int64_t draw_two_humped(unsigned short *seed)
{
    double middle_ns = erand48(seed) < 0.7 ? 4e3 : 250e3;
    double bell = erand48(seed) + erand48(seed) + erand48(seed) - 1.5;
    return (int64_t)(middle_ns * exp2(1.3 * bell));
}

static int64_t (*const draws[INPUTS])(unsigned short *seed) = {draw_constant, draw_uniform,
                                                               draw_two_humped};

struct race {
    int64_t values[INPUTS][VALUES];
    struct tally tallies[VARIANTS][INPUTS];
    uint64_t chain_sums[VARIANTS][INPUTS];
};

static size_t cell_of(size_t variant, size_t input, size_t loop)
{
    return (variant * INPUTS + input) * LOOP_KINDS + loop;
}

static void take_turn(void *context, size_t cell)
{
    struct race *race = context;
    size_t variant = cell / LOOP_KINDS / INPUTS;
    size_t input = cell / LOOP_KINDS % INPUTS;
    const int64_t *values = race->values[input];
    if (cell % LOOP_KINDS == 0)
        variants[variant].record(&race->tallies[variant][input], values, VALUES);
    else
        race->chain_sums[variant][input] += variants[variant].chain(values, VALUES, 0);
}

static void end_warmup(void *context)
{
    struct race *race = context;
    memset(race->chain_sums, 0, sizeof race->chain_sums);
    for (size_t variant = 0; variant < VARIANTS; variant++) {
        for (size_t input = 0; input < INPUTS; input++) {
            struct tally *tally = &race->tallies[variant][input];
            memset(tally->counts, 0, sizeof tally->counts);
            iolat_hist_reset(tally->hist);
        }
    }
}

static struct race *race_new(void)
{
    struct race *race = must(calloc(1, sizeof *race));
    unsigned short seed[3] = {1, 2, 3};
    for (size_t input = 0; input < INPUTS; input++) {
        for (size_t i = 0; i < VALUES; i++)
            race->values[input][i] = draws[input](seed);
        for (size_t variant = 0; variant < VARIANTS; variant++)
            race->tallies[variant][input].hist = dense_new(variant_layout(&variants[variant]));
    }
    return race;
}

static void race_free(struct race *race)
{
    for (size_t variant = 0; variant < VARIANTS; variant++)
        for (size_t input = 0; input < INPUTS; input++)
            iolat_hist_free(race->tallies[variant][input].hist);
    free(race);
}

/* Whether both timed loops gave, in every turn, the answers of the checked function. */
static bool did_all_the_work(const struct race *race, size_t index, size_t input, uint64_t turns)
{
    const struct variant *variant = &variants[index];
    uint64_t expected_sum = 0;
    uint64_t recorded = 0;
    uint64_t recorded_sum = 0;
    for (size_t i = 0; i < VALUES; i++)
        expected_sum += turns * variant->bucket(race->values[input][i]);
    for (size_t bucket = 0; bucket < iolat_layout_buckets(variant_layout(variant)); bucket++) {
        uint64_t count = variant_count(variant, &race->tallies[index][input], bucket);
        recorded += count;
        recorded_sum += count * bucket;
    }
    return recorded == turns * VALUES && recorded_sum == expected_sum &&
           race->chain_sums[index][input] == expected_sum;
}

static void describe_costs(const struct rounds *rounds, size_t variant, size_t loop,
                           struct bucket_costs *costs)
{
    for (size_t input = 0; input < INPUTS; input++) {
        struct estimate cost = rounds_difference(rounds, cell_of(variant, input, loop),
                                                 cell_of(EMPTY_LOOP, input, loop), VALUES);
        costs->inputs[input] = (struct bucket_cost){.ns = REAL(cost.median),
                                                    .lower_quartile_ns = REAL(cost.lower_quartile),
                                                    .upper_quartile_ns = REAL(cost.upper_quartile)};
    }
}

static void fail_variant(struct result *result, size_t variant, const char *what)
{
    result->status = RESULT_FAILED;
    result_warn(result, "wrong-answers", "%s %s, so it has no figures.", variants[variant].name,
                what);
}

/* Lists the variants, each with where it first goes wrong. None may on the inputs to be timed. */
static void check_variants(struct result *result)
{
    for (size_t i = EMPTY_LOOP + 1; i < VARIANTS; i++) {
        struct bucket_function row = {
            .name = copy_text(variants[i].name),
            .buckets = WHOLE(iolat_layout_buckets(variant_layout(&variants[i])))};
        int64_t mistake_ns = variant_first_mistake_ns(&variants[i]);
        if (mistake_ns >= 0) {
            row.wrong_from_ns = WHOLE(mistake_ns);
            row.wrong_bucket = WHOLE(variants[i].bucket(mistake_ns));
        }
        if (mistake_ns >= 0 && mistake_ns <= LARGEST_NS)
            fail_variant(result, i, "gives wrong answers");
        APPEND(result->bench.variants, row);
    }
}

static void add_figures(const struct race *race, const struct rounds *rounds, struct result *result)
{
    for (size_t loop = 0; loop < LOOP_KINDS; loop++)
        result->bench.empty_loop_ns.loops[loop] =
            REAL(rounds_median(rounds, cell_of(EMPTY_LOOP, 0, loop), VALUES));

    for (size_t variant = EMPTY_LOOP + 1; variant < VARIANTS; variant++) {
        struct bucket_function *row = &result->bench.variants.items[variant - 1];
        bool complete = true;
        for (size_t input = 0; input < INPUTS; input++)
            complete &= did_all_the_work(race, variant, input, (uint64_t)rounds->turns);
        if (!complete)
            fail_variant(result, variant, "did not do all of its work");
        for (size_t loop = 0; complete && loop < LOOP_KINDS; loop++)
            describe_costs(rounds, variant, loop, &row->loops[loop]);
    }
}

void bench_buckets(int64_t duration_ns, struct result *result)
{
    result->bench.name = copy_text("buckets");
    check_variants(result);
    if (result->status == RESULT_FAILED)
        return;

    struct race *race = race_new();
    struct rounds *rounds =
        rounds_run(&(struct contest){CELLS, take_turn, end_warmup, race}, duration_ns);
    result->bench.rounds = WHOLE(rounds->count);
    if (rounds->count >= MIN_ROUNDS)
        add_figures(race, rounds, result);
    free(rounds);
    race_free(race);
}
