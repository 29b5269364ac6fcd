/* Packed histograms, against the library's dense ones. */
#include "results.h"

static iolat_layout draw_layout(uint64_t *seed)
{
    const iolat_layout layouts[] = {IOLAT_LAYOUT_PRECISE, IOLAT_LAYOUT_REGISTRY, INTERVAL_LAYOUT,
                                    IOLAT_LAYOUT_PG};
    return layouts[draw(seed) % LENGTH(layouts)];
}

/* Some are empty, and some have backward steps, huge counts or latencies past the ceiling. */
static iolat_hist *draw_dense(uint64_t *seed, iolat_layout layout)
{
    iolat_hist *dense = dense_new(layout);
    bool huge = draw(seed) % 4 == 0;
    for (int64_t left = draw_latency(seed, 9); left; left--) {
        int64_t ns = draw(seed) % 30 ? draw_latency(seed, huge ? 63 : 43) : -1;
        iolat_hist_record_many(dense, ns, 1 + (uint64_t)draw_latency(seed, huge ? 52 : 9));
    }
    return dense;
}

TEST(packing_loses_nothing)
{
    for (uint64_t trial = 1; trial <= 300; trial++) {
        uint64_t seed = trial;
        iolat_hist *dense = draw_dense(&seed, draw_layout(&seed));
        struct hist *packed = hist_pack(dense);
        assert_holds(packed, dense);
        assert_int_equal(hist_percentile(packed, 99), dense_percentile(dense, 99));

        struct hist_walk walk = {0};
        iolat_range bucket;
        for (size_t cursor = 0; iolat_hist_next(dense, &cursor, &bucket);) {
            assert_true(hist_next(packed, &walk));
            assert_memory_equal(&walk.bucket, &bucket, sizeof bucket);
        }
        assert_false(hist_next(packed, &walk));
        free(packed);
        iolat_hist_free(dense);
    }
}

TEST(a_sum_is_the_librarys_across_layouts_too)
{
    for (uint64_t trial = 1; trial <= 300; trial++) {
        uint64_t seed = trial;
        iolat_hist *a = draw_dense(&seed, draw_layout(&seed));
        iolat_hist *b = draw_dense(&seed, draw_layout(&seed));
        iolat_layout common = iolat_layout_common(iolat_hist_layout(a), iolat_hist_layout(b));
        iolat_hist *expected = must(iolat_hist_fold(a, common));
        struct hist *sum = hist_pack(a);
        struct hist *other = hist_pack(b);
        assert_int_equal(iolat_hist_merge(expected, b), 0);
        assert_true(hist_add(&sum, other, common));
        assert_holds(sum, expected);
        free(sum);
        free(other);
        iolat_hist_free(expected);
        iolat_hist_free(a);
        iolat_hist_free(b);
    }
}

TEST(a_difference_is_the_librarys_and_a_refused_one_changes_nothing)
{
    int refused = 0;
    for (uint64_t trial = 1; trial <= 300; trial++) {
        uint64_t seed = trial;
        iolat_layout layout = draw_layout(&seed);
        iolat_hist *dense = draw_dense(&seed, layout);
        iolat_hist *earlier = draw_dense(&seed, trial % 4 ? layout : draw_layout(&seed));
        if (trial % 2)
            assert_int_equal(iolat_hist_merge(dense, earlier), 0);
        struct hist *rest = hist_pack(dense);
        struct hist *part = hist_pack(earlier);
        bool is_part = iolat_hist_subtract(dense, earlier) == 0;
        assert_int_equal(hist_subtract(&rest, part), is_part);
        assert_holds(rest, dense);
        refused += !is_part;
        free(rest);
        free(part);
        iolat_hist_free(dense);
        iolat_hist_free(earlier);
    }
    assert_in_range(refused, 100, 150);
}

TEST(a_sum_past_2_to_the_63_is_refused_and_changes_nothing)
{
    iolat_hist *dense = dense_new(IOLAT_LAYOUT_PRECISE);
    iolat_hist_record_many(dense, 5, INT64_MAX);
    struct hist *sum = hist_pack(dense);
    struct hist *other = hist_copy(sum);
    assert_false(hist_add(&sum, other, IOLAT_LAYOUT_PRECISE));
    assert_holds(sum, dense);
    free(sum);
    free(other);
    iolat_hist_free(dense);
}

TEST(the_size_goes_by_the_buckets_in_use_and_not_by_their_span)
{
    iolat_hist *dense = dense_new(IOLAT_LAYOUT_PRECISE);
    uint64_t seed = 1;
    for (size_t used = 0; used < 500;) {
        struct hist *packed = hist_pack(dense);
        assert_in_range(packed->size, 2 * used, 3 * used);
        free(packed);
        int64_t ns = draw_latency(&seed, 44);
        if (!iolat_hist_bucket(dense, iolat_layout_index(IOLAT_LAYOUT_PRECISE, ns))) {
            iolat_hist_record_many(dense, ns, 1 + draw(&seed) % 127);
            used++;
        }
    }
    iolat_hist_free(dense);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(packing_loses_nothing),
        cmocka_unit_test(a_sum_is_the_librarys_across_layouts_too),
        cmocka_unit_test(a_difference_is_the_librarys_and_a_refused_one_changes_nothing),
        cmocka_unit_test(a_sum_past_2_to_the_63_is_refused_and_changes_nothing),
        cmocka_unit_test(the_size_goes_by_the_buckets_in_use_and_not_by_their_span),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
