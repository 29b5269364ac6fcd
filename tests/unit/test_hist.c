#include "unit.h"

#include <iolat/iolat.h>

#include <errno.h>
#include <math.h>
#include <stdlib.h>

static iolat_hist *filled(iolat_layout layout, uint64_t seed, int count)
{
    iolat_hist *hist = iolat_hist_new(layout);
    for (int i = 0; i < count; i++)
        iolat_hist_record(hist, draw_latency(&seed, 44));
    return hist;
}

static void assert_same_buckets(const iolat_hist *a, const iolat_hist *b)
{
    for (size_t i = 0; i < iolat_layout_buckets(iolat_hist_layout(a)); i++)
        assert_int_equal(iolat_hist_bucket(a, i), iolat_hist_bucket(b, i));
    assert_int_equal(iolat_hist_summary(a).sum_ns, iolat_hist_summary(b).sum_ns);
}

static int by_value(const void *a, const void *b)
{
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

TEST(percentiles_and_totals_match_sorted_samples)
{
    static const int tenths[] = {0, 1, 250, 500, 900, 990, 999, 1000};
    static int64_t samples[3000];
    for (uint64_t round = 0; round < 200; round++) {
        uint64_t seed = round;
        iolat_layout layout = round % 4 ? IOLAT_LAYOUT_PRECISE : IOLAT_LAYOUT_PG;
        iolat_hist *hist = iolat_hist_new(layout);
        size_t count = round < 4 ? 1000 : 1 + draw(&seed) % 3000;
        int64_t sum_ns = 0;
        for (size_t i = 0; i < count; i++) {
            samples[i] = draw_latency(&seed, 20 + round % 25);
            sum_ns += samples[i];
            iolat_hist_record(hist, samples[i]);
        }
        qsort(samples, count, sizeof *samples, by_value);
        iolat_summary summary = iolat_hist_summary(hist);
        assert_int_equal(summary.count, count);
        assert_int_equal(summary.sum_ns, sum_ns);
        assert_int_equal(summary.min_ns, samples[0]);
        assert_int_equal(summary.max_ns, samples[count - 1]);

        for (size_t i = 0; i < sizeof tenths / sizeof *tenths; i++) {
            size_t rank = ((size_t)tenths[i] * count + 999) / 1000;
            size_t index = iolat_layout_index(layout, samples[rank ? rank - 1 : 0]);
            int64_t top_ns = iolat_layout_high_ns(layout, index) - 1;
            int64_t ns;
            assert_int_equal(iolat_hist_percentile(hist, tenths[i] / 10.0, &ns), 0);
            assert_int_equal(ns, top_ns < summary.max_ns ? top_ns : summary.max_ns);
        }
        iolat_hist_free(hist);
    }
}

TEST(empty_histogram_has_no_percentiles)
{
    iolat_hist *hist = filled(IOLAT_LAYOUT_PRECISE, 1, 100);
    int64_t ns = 7;
    assert_int_equal(iolat_hist_percentile(hist, 100.5, &ns), -EINVAL);
    assert_int_equal(iolat_hist_percentile(hist, NAN, &ns), -EINVAL);
    iolat_hist_reset(hist);
    assert_int_equal(iolat_hist_percentile(hist, 50, &ns), -ENODATA);
    assert_int_equal(ns, 7);
    iolat_hist_record(hist, 5);
    assert_int_equal(iolat_hist_summary(hist).max_ns, 5);
    assert_int_equal(iolat_hist_count(hist), 1);
    iolat_hist_free(hist);
}

TEST(negative_latency_is_zero_and_a_backward_step)
{
    iolat_hist *hist = iolat_hist_new(IOLAT_LAYOUT_PRECISE);
    iolat_hist_record(hist, 100);
    iolat_hist_record(hist, -1);
    iolat_hist_record(hist, INT64_MIN);
    iolat_summary summary = iolat_hist_summary(hist);
    assert_int_equal(summary.backward_steps, 2);
    assert_int_equal(iolat_hist_bucket(hist, 0), 2);
    assert_int_equal(summary.min_ns, 0);
    assert_int_equal(summary.max_ns, 100);
    assert_int_equal(summary.sum_ns, 100);
    iolat_hist_free(hist);
}

TEST(sum_saturates_and_says_so)
{
    iolat_hist *hist = iolat_hist_new(IOLAT_LAYOUT_PRECISE);
    int64_t ns;
    iolat_hist_record(hist, 0);
    iolat_hist_record(hist, INT64_MAX - 1);
    assert_false(iolat_hist_summary(hist).sum_saturated);
    iolat_hist_record(hist, INT64_MAX);
    iolat_hist_record(hist, INT64_MAX / 2);
    assert_true(iolat_hist_summary(hist).sum_saturated);
    assert_int_equal(iolat_hist_count(hist), 4);
    assert_int_equal(iolat_hist_percentile(hist, 100, &ns), 0);
    assert_int_equal(ns, INT64_MAX);
    iolat_hist_free(hist);
}

TEST(merge_totals_equal_the_sum_of_the_parts)
{
    iolat_hist *merged = filled(IOLAT_LAYOUT_PRECISE, 1, 500);
    iolat_hist *part = filled(IOLAT_LAYOUT_PRECISE, 2, 700);
    iolat_hist *whole = filled(IOLAT_LAYOUT_PRECISE, 2, 700);
    uint64_t seed = 1;
    for (int i = 0; i < 500; i++)
        iolat_hist_record(whole, draw_latency(&seed, 44));
    assert_int_equal(iolat_hist_merge(merged, part), 0);
    assert_same_buckets(merged, whole);
    assert_int_equal(iolat_hist_summary(merged).min_ns, iolat_hist_summary(whole).min_ns);
    assert_int_equal(iolat_hist_summary(merged).max_ns, iolat_hist_summary(whole).max_ns);

    iolat_hist_record_many(part, 1, INT64_MAX - 700);
    assert_int_equal(iolat_hist_merge(merged, part), -EOVERFLOW);
    assert_same_buckets(merged, whole);
    iolat_hist_free(merged);
    iolat_hist_free(part);
    iolat_hist_free(whole);
}

TEST(folding_equals_recording_in_the_coarser_layout)
{
    iolat_hist *precise = filled(IOLAT_LAYOUT_PRECISE, 3, 5000);
    for (int bits = 0; bits < 7; bits++) {
        iolat_layout layout = bits ? iolat_layout_make(bits, 4 << bits, 1 << 30) : IOLAT_LAYOUT_PG;
        iolat_hist *folded = iolat_hist_fold(precise, layout);
        iolat_hist *direct = filled(layout, 3, 5000);
        assert_same_buckets(folded, direct);
        assert_null(iolat_hist_fold(folded, IOLAT_LAYOUT_PRECISE));
        assert_int_equal(iolat_hist_merge(precise, folded), -EINVAL);
        iolat_hist_free(folded);
        iolat_hist_free(direct);
    }
    iolat_hist_free(precise);
}

TEST(subtract_leaves_the_difference_with_bounds_for_extremes)
{
    iolat_hist *hist = iolat_hist_new(IOLAT_LAYOUT_PRECISE);
    iolat_hist_record(hist, 10);
    iolat_hist_record(hist, 900000);
    iolat_hist *earlier = iolat_hist_copy(hist);
    iolat_hist_record(hist, 24000);
    iolat_hist_record(hist, 25000);
    assert_int_equal(iolat_hist_subtract(earlier, hist), -EINVAL);
    assert_int_equal(iolat_hist_subtract(hist, earlier), 0);
    iolat_summary summary = iolat_hist_summary(hist);
    assert_int_equal(summary.count, 2);
    assert_int_equal(summary.sum_ns, 49000);
    assert_int_equal(summary.min_ns, 23936);
    assert_int_equal(summary.max_ns, 25087);
    assert_true(summary.extremes_are_bounds);
    iolat_hist_free(hist);
    iolat_hist_free(earlier);
}

TEST(restore_refuses_extremes_outside_the_buckets)
{
    iolat_hist *hist = iolat_hist_new(IOLAT_LAYOUT_PRECISE);
    iolat_hist_record_many(hist, 23936, 2);
    iolat_summary saved = {.count = 2, .sum_ns = 48001, .min_ns = 24000, .max_ns = 99999};
    assert_int_equal(iolat_hist_restore(hist, &saved), -EINVAL);
    saved.max_ns = 24001;
    assert_int_equal(iolat_hist_restore(hist, &saved), 0);
    assert_int_equal(iolat_hist_summary(hist).min_ns, 24000);
    assert_int_equal(iolat_hist_summary(hist).sum_ns, 48001);
    iolat_hist_free(hist);
}

TEST(a_percentile_needs_ten_samples_beyond_it)
{
    assert_true(iolat_percentile_supported(1000, 99));
    assert_false(iolat_percentile_supported(999, 99));
    assert_true(iolat_percentile_supported(10000, 99.9));
    assert_false(iolat_percentile_supported(0, 50));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(percentiles_and_totals_match_sorted_samples),
        cmocka_unit_test(empty_histogram_has_no_percentiles),
        cmocka_unit_test(negative_latency_is_zero_and_a_backward_step),
        cmocka_unit_test(sum_saturates_and_says_so),
        cmocka_unit_test(merge_totals_equal_the_sum_of_the_parts),
        cmocka_unit_test(folding_equals_recording_in_the_coarser_layout),
        cmocka_unit_test(subtract_leaves_the_difference_with_bounds_for_extremes),
        cmocka_unit_test(restore_refuses_extremes_outside_the_buckets),
        cmocka_unit_test(a_percentile_needs_ten_samples_beyond_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
