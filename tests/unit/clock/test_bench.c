/* The benchmarks' loops do all of their work, and their statistics mean what they say. */
#include "unit.h"

#include "model/hist.h"
#include "source/bench/rounds.h"
#include "source/bench/variants.h"

#include <stdlib.h>
#include <string.h>

enum {
    COUNT = 5000
};

static int64_t values[COUNT];

static void draw_values(void)
{
    uint64_t seed = 3;
    for (size_t i = 0; i < COUNT; i++)
        values[i] = draw_latency(&seed, 29);
}

TEST(only_the_32_bit_functions_go_wrong_and_only_where_they_wrap)
{
    for (size_t i = EMPTY_LOOP + 1; i < VARIANTS; i++) {
        int64_t expected_ns = -1;
        if (strncmp(variants[i].name, "clz32", 5) == 0)
            expected_ns = (variants[i].microseconds ? US : 1) << 32;
        assert_int_equal(variant_first_mistake_ns(&variants[i]), expected_ns);
    }
}

static size_t late_by_one(int64_t ns)
{
    return proposal_bucket(ns ? ns - 1 : 0);
}

TEST(the_check_catches_a_function_that_is_off_by_one)
{
    assert_int_equal(variant_first_mistake_ns(&(struct variant){.bucket = late_by_one}), 8192);
}

TEST(the_compiler_left_every_value_in_the_throughput_loops)
{
    draw_values();
    for (const struct variant *variant = variants + 1; variant < variants + VARIANTS; variant++) {
        size_t buckets = iolat_layout_buckets(variant_layout(variant));
        uint64_t *expected = must(calloc(buckets, sizeof *expected));
        struct tally tally = {.hist = dense_new(variant_layout(variant))};
        for (size_t i = 0; i < COUNT; i++)
            expected[variant->bucket(values[i])]++;
        variant->record(&tally, values, COUNT);
        for (size_t bucket = 0; bucket < buckets; bucket++)
            assert_int_equal(variant_count(variant, &tally, bucket), expected[bucket]);
        iolat_hist_free(tally.hist);
        free(expected);
    }
}

/* The link is known only at run time, so the same machine code runs when it is 0. */
TEST(the_compiler_left_every_link_in_the_latency_chains)
{
    const uint64_t link = 0xfff;
    for (size_t i = 0; i < COUNT; i++)
        values[i] = i % 3 ? 7999 + (int64_t)(i % 2) * 192 : 100000;
    for (const struct variant *variant = variants; variant < variants + VARIANTS; variant++) {
        uint64_t expected = 0;
        for (size_t i = 0, bucket = 0; i < COUNT; i++) {
            bucket = variant->bucket(values[i] + (int64_t)(bucket & link));
            expected += bucket;
        }
        assert_int_equal(variant->chain(values, COUNT, link), expected);
        assert_int_not_equal(variant->chain(values, COUNT, 0), expected);
    }
}

static bool interval_holds_zero(uint64_t *seed, size_t count, double shift)
{
    double samples[MAX_ROUNDS];
    for (size_t i = 0; i < count; i++)
        samples[i] = shift + (double)draw_latency(seed, 20) * (draw(seed) >> 63 ? 1 : -1);
    struct estimate estimate = estimate_median(samples, count);
    return estimate.low <= 0 && estimate.high >= 0;
}

TEST(eight_intervals_of_pure_noise_all_hold_zero_in_95_percent_of_tables)
{
    static const size_t counts[] = {MIN_ROUNDS, 40, 300};
    uint64_t seed = 5;
    for (size_t i = 0; i < LENGTH(counts); i++) {
        int misses = 0;
        for (int interval = 0; interval < 8 * 400; interval++)
            misses += !interval_holds_zero(&seed, counts[i], 0);
        assert_in_range(misses, 0, 400 / 20);
    }
}

TEST(a_real_difference_shows_through_heavy_tails)
{
    uint64_t seed = 7;
    assert_false(interval_holds_zero(&seed, MAX_ROUNDS, 200));
}

struct diary {
    int turns[3];
    int went_first[3];
    int calls;
};

static void note_turn(void *context, size_t contender)
{
    struct diary *diary = context;
    diary->turns[contender]++;
    diary->went_first[contender] += diary->calls++ % 3 == 0;
}

static void forget(void *context)
{
    *(struct diary *)context = (struct diary){0};
}

TEST(contenders_get_equal_turns_in_random_order_and_bounded_rounds)
{
    struct diary diary = {0};
    struct rounds *rounds = rounds_run(&(struct contest){3, note_turn, forget, &diary}, 200 * MS);
    assert_in_range(rounds->count, MIN_ROUNDS, MAX_ROUNDS);
    for (size_t i = 0; i < 3; i++) {
        assert_int_equal(diary.turns[i], rounds->turns);
        /* Within seven standard deviations, however few turns a busy machine had time for. */
        double off = (double)diary.went_first[i] - (double)rounds->turns / 3;
        assert_true(off * off <= 49 * (double)rounds->turns * 2 / 9);
    }
    free(rounds);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_the_32_bit_functions_go_wrong_and_only_where_they_wrap),
        cmocka_unit_test(the_check_catches_a_function_that_is_off_by_one),
        cmocka_unit_test(the_compiler_left_every_value_in_the_throughput_loops),
        cmocka_unit_test(the_compiler_left_every_link_in_the_latency_chains),
        cmocka_unit_test(eight_intervals_of_pure_noise_all_hold_zero_in_95_percent_of_tables),
        cmocka_unit_test(a_real_difference_shows_through_heavy_tails),
        cmocka_unit_test(contenders_get_equal_turns_in_random_order_and_bounded_rounds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
