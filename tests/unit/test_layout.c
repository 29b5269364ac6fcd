#include "unit.h"

#include <iolat/iolat.h>

/* Walks up the edges one bucket at a time, with no clz, and checks both sides of each. */
static void check_every_edge(iolat_layout layout)
{
    size_t index = 1;
    int64_t width = 1;
    for (int64_t edge = layout.floor_ns;; edge += width, index++) {
        assert_int_equal(iolat_layout_index(layout, edge - 1), index - 1);
        assert_int_equal(iolat_layout_index(layout, edge), index);
        assert_int_equal(iolat_layout_high_ns(layout, index - 1), edge);
        assert_int_equal(iolat_layout_low_ns(layout, index), edge);
        if (edge == layout.ceiling_ns)
            break;
        while (edge / width >= 2 << layout.sub_bits)
            width *= 2;
    }
    assert_int_equal(iolat_layout_buckets(layout), index + 1);
    assert_int_equal(iolat_layout_high_ns(layout, index), IOLAT_OPEN_END);
    assert_int_equal(iolat_layout_index(layout, INT64_MAX), index);
    assert_int_equal(iolat_layout_index(layout, INT64_MIN), 0);
    assert_int_equal(iolat_layout_index(layout, -1), 0);
}

TEST(every_edge_matches_a_slow_reference)
{
    uint64_t seed = 1;
    check_every_edge(IOLAT_LAYOUT_PRECISE);
    check_every_edge(IOLAT_LAYOUT_PG);
    for (int bits = 0; bits <= IOLAT_MAX_SUB_BITS; bits++) {
        check_every_edge(iolat_layout_make(bits, 1, INT64_C(1) << 62));
        for (int round = 0; round < 8; round++) {
            int64_t floor_ns = INT64_C(1) << draw(&seed) % 20;
            check_every_edge(iolat_layout_make(bits, floor_ns, floor_ns << (1 + draw(&seed) % 30)));
        }
    }
}

TEST(pg_layout_is_the_proposals_sixteen_buckets)
{
    assert_int_equal(iolat_layout_buckets(IOLAT_LAYOUT_PG), 16);
    for (size_t i = 1; i < 16; i++)
        assert_int_equal(iolat_layout_low_ns(IOLAT_LAYOUT_PG, i), 8192 << (i - 1));
}

TEST(precise_layout_has_every_microsecond_doubling_as_an_edge)
{
    iolat_layout layout = IOLAT_LAYOUT_PRECISE;
    for (int64_t ns = 1000; ns < layout.ceiling_ns; ns *= 2)
        assert_int_equal(iolat_layout_low_ns(layout, iolat_layout_index(layout, ns)), ns);
    assert_true(layout.ceiling_ns > INT64_C(1800000000000));
    assert_in_range(iolat_hist_size(layout), 35000, 36000);
}

TEST(invalid_layouts_make_no_histogram)
{
    assert_null(iolat_hist_new(iolat_layout_make(-1, 1, 2)));
    assert_null(iolat_hist_new(iolat_layout_make(IOLAT_MAX_SUB_BITS + 1, 1, 2)));
    assert_null(iolat_hist_new(iolat_layout_make(2, 0, 2)));
    assert_null(iolat_hist_new(iolat_layout_make(2, 1000, 4096)));
    assert_null(iolat_hist_new(iolat_layout_make(2, 64, 64)));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_edge_matches_a_slow_reference),
        cmocka_unit_test(pg_layout_is_the_proposals_sixteen_buckets),
        cmocka_unit_test(precise_layout_has_every_microsecond_doubling_as_an_edge),
        cmocka_unit_test(invalid_layouts_make_no_histogram),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
