#include "unit.h"

#include <iolat/iolat.h>

#include <string.h>

static char text[32768];

TEST(rows_hold_exactly_the_samples_within_their_edges)
{
    const iolat_layout layouts[] = {IOLAT_LAYOUT_PRECISE, IOLAT_LAYOUT_PG,
                                    iolat_layout_make(6, 256, 1 << 30),
                                    iolat_layout_make(10, 1, INT64_C(1) << 62)};
    for (unsigned round = 0; round < 16; round++) {
        iolat_hist *hist = iolat_hist_new(layouts[round / 4]);
        iolat_range rows[IOLAT_MAX_ROWS];
        uint64_t seed = round;
        for (int i = 0; i < 2000; i++)
            iolat_hist_record(hist, draw_latency(&seed, 63));
        size_t count = iolat_hist_rows(hist, (iolat_ranges)(round % 4), rows);
        for (size_t row = 0; row < count; row++) {
            uint64_t inside = 0;
            seed = round;
            for (int i = 0; i < 2000; i++) {
                int64_t ns = draw_latency(&seed, 63);
                inside += ns >= rows[row].low_ns && ns < rows[row].high_ns;
            }
            assert_int_equal(rows[row].count, inside);
            assert_int_equal(rows[row].low_ns, row ? rows[row - 1].high_ns : 0);
        }
        iolat_hist_free(hist);
    }
}

TEST(table_runs_from_first_to_last_range_with_gaps)
{
    iolat_hist *hist = iolat_hist_new(IOLAT_LAYOUT_PRECISE);
    iolat_hist_record_many(hist, 8000, 99999);
    iolat_hist_record(hist, 63999);
    size_t length = iolat_format_table(text, sizeof text, hist, IOLAT_RANGES_LOG2, 0);
    assert_string_equal(
        text, "  latency (us)      count        %    cum %\n"
              "  [8,16)            99999   >99.99   >99.99  ############################\n"
              "  [16,32)               0     0.00   >99.99\n"
              "  [32,64)               1    <0.01   100.00  |\n");
    assert_int_equal(iolat_format_table(text, 5, hist, IOLAT_RANGES_LOG2, 0), length);
    assert_string_equal(text, "  la");
    iolat_hist_free(hist);
}

static void assert_sixteen_rows(iolat_layout layout, const char *first, const char *last)
{
    iolat_hist *hist = iolat_hist_new(layout);
    iolat_range rows[IOLAT_MAX_ROWS];
    assert_int_equal(iolat_hist_rows(hist, IOLAT_RANGES_PG, rows), 16);
    iolat_format_range(text, sizeof text, rows[0], IOLAT_RANGES_PG);
    assert_string_equal(text, first);
    iolat_format_range(text, sizeof text, rows[15], IOLAT_RANGES_PG);
    assert_string_equal(text, last);
    iolat_hist_free(hist);
}

TEST(pg_ranges_state_the_true_edges_of_the_layout)
{
    assert_sixteen_rows(IOLAT_LAYOUT_PRECISE, "[0,8)", "[131072,)");
    assert_sixteen_rows(IOLAT_LAYOUT_PG, "[0,8.192)", "[134217.728,)");
}

TEST(durations_have_three_digits)
{
    const struct {
        int64_t ns;
        const char *text;
    } cases[] = {{0, "0 ns"},
                 {999, "999 ns"},
                 {1000, "1.00 us"},
                 {24063, "24.1 us"},
                 {999499, "999 us"},
                 {999500, "1.00 ms"},
                 {-2110000, "-2.11 ms"},
                 {17200000000, "17.2 s"},
                 {INT64_MAX, "9223372037 s"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        iolat_format_duration(text, sizeof text, cases[i].ns, 0);
        assert_string_equal(text, cases[i].text);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rows_hold_exactly_the_samples_within_their_edges),
        cmocka_unit_test(table_runs_from_first_to_last_range_with_gaps),
        cmocka_unit_test(pg_ranges_state_the_true_edges_of_the_layout),
        cmocka_unit_test(durations_have_three_digits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
