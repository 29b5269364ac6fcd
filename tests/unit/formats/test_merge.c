/* Seeded properties of merging. Whole files and options are tested in tests/cli. */
#include "result/merge.h"
#include "result/timeline.h"

#include "unit.h"

enum {
    RUNS = 60,
    EPOCH_S = 1800000000
};

static const struct selection everything;

/* Some whole seconds of reads, each an interval, which are also recorded in all. */
static struct result *draw_run(uint64_t *seed, int64_t start_s, int64_t length_s, iolat_hist *all)
{
    struct result *run = result_new();
    run->started_unix_ns = (EPOCH_S + start_s) * SECOND;
    struct series *series = result_add_series(run, json_pack("{ss}", "io_type", "read"),
                                              hist_new(IOLAT_LAYOUT_PRECISE));
    series->elapsed_ns = length_s * SECOND;
    for (int64_t second = 0; second < length_s; second++) {
        iolat_hist *hist = hist_new(INTERVAL_LAYOUT);
        for (uint64_t left = draw(seed) % 5; left > 0; left--) {
            int64_t ns = draw_latency(seed, 40);
            iolat_hist_record(hist, ns);
            iolat_hist_record(series->hist, ns);
            iolat_hist_record(all, ns);
        }
        series_add_interval(series, (struct interval){second * SECOND, SECOND, 0, hist});
    }
    return run;
}

static void add_and_free(struct merger *merger, struct result *run)
{
    assert_null(merger_add(merger, run));
    result_free(run);
}

static void assert_same_histogram(const iolat_hist *a, const iolat_hist *b)
{
    for (size_t i = 0; i < iolat_layout_buckets(iolat_hist_layout(a)); i++)
        assert_int_equal(iolat_hist_bucket(a, i), iolat_hist_bucket(b, i));
    assert_int_equal(iolat_hist_summary(a).sum_ns, iolat_hist_summary(b).sum_ns);
    assert_int_equal(iolat_hist_summary(a).min_ns, iolat_hist_summary(b).min_ns);
    assert_int_equal(iolat_hist_summary(a).max_ns, iolat_hist_summary(b).max_ns);
}

static void assert_intervals_add_up(const struct series *series)
{
    iolat_hist *sum = hist_new(INTERVAL_LAYOUT);
    iolat_hist *whole = iolat_hist_fold(series->hist, INTERVAL_LAYOUT);
    for (size_t i = 0; i < series->interval_count; i++) {
        assert_true(series->intervals[i].start_ns >= 0);
        assert_int_equal(iolat_hist_merge(sum, series->intervals[i].hist), 0);
    }
    assert_same_histogram(sum, whole);
    iolat_hist_free(whole);
    iolat_hist_free(sum);
}

TEST(a_sum_of_runs_is_one_recording_over_the_seconds_that_any_of_them_ran)
{
    for (uint64_t trial = 1; trial <= 20; trial++) {
        uint64_t seed = trial;
        bool busy[3000] = {false};
        int64_t busy_s = 0;
        iolat_hist *all = hist_new(IOLAT_LAYOUT_PRECISE);
        struct merger *merger = merger_new(&everything);
        for (int i = 0; i < RUNS; i++) {
            int64_t start_s = (int64_t)(draw(&seed) % (trial * 140));
            int64_t length_s = 1 + (int64_t)(draw(&seed) % 40);
            add_and_free(merger, draw_run(&seed, start_s, length_s, all));
            for (int64_t second = start_s; second < start_s + length_s; second++) {
                busy_s += !busy[second];
                busy[second] = true;
            }
        }
        struct result *sum = merger_finish(merger);
        assert_int_equal(sum->series_count, 1);
        assert_same_histogram(sum->series[0]->hist, all);
        assert_int_equal(sum->series[0]->elapsed_ns, busy_s * SECOND);
        assert_in_range(sum->series[0]->interval_count, 1, TIMELINE_INTERVALS);
        assert_intervals_add_up(sum->series[0]);
        result_free(sum);
        iolat_hist_free(all);
    }
}

TEST(runs_days_apart_keep_each_of_their_intervals)
{
    uint64_t seed = 1;
    iolat_hist *all = hist_new(IOLAT_LAYOUT_PRECISE);
    struct merger *merger = merger_new(&everything);
    for (int64_t day = 6; day >= 0; day--)
        add_and_free(merger, draw_run(&seed, day * 86400, 10, all));
    struct result *sum = merger_finish(merger);
    assert_int_equal(sum->series[0]->interval_count, 70);
    assert_int_equal(sum->series[0]->intervals[69].start_ns, (6 * 86400 + 9) * SECOND);
    result_free(sum);
    iolat_hist_free(all);
}

static void check_many_runs(int runs, int64_t step_ns, size_t warnings)
{
    uint64_t seed = 1;
    iolat_hist *all = hist_new(IOLAT_LAYOUT_PRECISE);
    struct result *run = draw_run(&seed, 0, 1, all);
    struct merger *merger = merger_new(&everything);
    for (int i = 0; i < runs; i++, run->started_unix_ns += step_ns)
        assert_null(merger_add(merger, run));
    struct result *sum = merger_finish(merger);
    assert_int_equal(sum->series[0]->elapsed_ns, runs * SECOND);
    assert_int_equal(json_array_size(sum->warnings), warnings);
    assert_intervals_add_up(sum->series[0]);
    result_free(sum);
    result_free(run);
    iolat_hist_free(all);
}

TEST(more_runs_than_are_remembered_still_add_their_times)
{
    check_many_runs(20000, 2 * SECOND, 0);
    check_many_runs(16000, -2 * SECOND, 0);
    check_many_runs(20000, -2 * SECOND, 1);
}

TEST(intervals_with_no_date_lie_within_a_sum_that_has_one)
{
    for (int undated = 0; undated < 3; undated++) {
        uint64_t seed = 1;
        iolat_hist *all = hist_new(IOLAT_LAYOUT_PRECISE);
        struct merger *merger = merger_new(&everything);
        for (int i = 0; i < 3; i++) {
            struct result *run = draw_run(&seed, 100 - i * 10, 5, all);
            run->started_unix_ns *= i != undated;
            add_and_free(merger, run);
        }
        struct result *sum = merger_finish(merger);
        const struct series *series = sum->series[0];
        assert_int_equal(series->elapsed_ns, 15 * SECOND);
        assert_true(series->intervals[series->interval_count - 1].start_ns < 30 * SECOND);
        assert_intervals_add_up(series);
        result_free(sum);
        iolat_hist_free(all);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sum_of_runs_is_one_recording_over_the_seconds_that_any_of_them_ran),
        cmocka_unit_test(runs_days_apart_keep_each_of_their_intervals),
        cmocka_unit_test(more_runs_than_are_remembered_still_add_their_times),
        cmocka_unit_test(intervals_with_no_date_lie_within_a_sum_that_has_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
