/* Seeded properties of merging. Whole files and options are tested in tests/cli. */
#include "analyse/merge.h"

#include "results.h"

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
    struct series *series = result_add_series(run, LABELS("io_type", "read"), NULL);
    iolat_hist *own = dense_new(IOLAT_LAYOUT_PRECISE);
    series->elapsed_ns = length_s * SECOND;
    for (int64_t second = 0; second < length_s; second++) {
        iolat_hist *hist = dense_new(INTERVAL_LAYOUT);
        for (uint64_t left = draw(seed) % 5; left > 0; left--) {
            int64_t ns = draw_latency(seed, 40);
            iolat_hist_record(hist, ns);
            iolat_hist_record(own, ns);
            iolat_hist_record(all, ns);
        }
        APPEND(series->intervals, (struct interval){second * SECOND, SECOND, 0, hist_pack(hist)});
        iolat_hist_free(hist);
    }
    series->hist = hist_pack(own);
    iolat_hist_free(own);
    return run;
}

static void add_and_free(struct merger *merger, struct result *run)
{
    assert_null(merger_add(merger, run));
    result_free(run);
}

TEST(a_sum_of_runs_is_one_recording_over_the_seconds_that_any_of_them_ran)
{
    for (uint64_t trial = 1; trial <= 20; trial++) {
        uint64_t seed = trial;
        bool busy[3000] = {false};
        int64_t busy_s = 0;
        iolat_hist *all = dense_new(IOLAT_LAYOUT_PRECISE);
        struct merger *merger = merger_new(&everything, 0);
        for (int i = 0; i < RUNS; i++) {
            int64_t start_s = (int64_t)(draw(&seed) % (trial * 140));
            int64_t length_s = 1 + (int64_t)(draw(&seed) % 40);
            add_and_free(merger, draw_run(&seed, start_s, length_s, all));
            for (int64_t second = start_s; second < start_s + length_s; second++) {
                busy_s += !busy[second];
                busy[second] = true;
            }
        }
        struct result *sum = merger_finish(merger, 0);
        assert_int_equal(sum->series.count, 1);
        assert_holds(sum->series.items[0]->hist, all);
        assert_int_equal(sum->series.items[0]->elapsed_ns, busy_s * SECOND);
        assert_in_range(sum->series.items[0]->intervals.count, 1, MOST_INTERVALS);
        assert_intervals_add_up(sum->series.items[0]);
        result_free(sum);
        iolat_hist_free(all);
    }
}

TEST(runs_days_apart_keep_each_of_their_intervals)
{
    uint64_t seed = 1;
    iolat_hist *all = dense_new(IOLAT_LAYOUT_PRECISE);
    struct merger *merger = merger_new(&everything, 0);
    for (int64_t day = 6; day >= 0; day--)
        add_and_free(merger, draw_run(&seed, day * 86400, 10, all));
    struct result *sum = merger_finish(merger, 0);
    assert_int_equal(sum->series.items[0]->intervals.count, 70);
    assert_int_equal(sum->series.items[0]->intervals.items[69].start_ns, (6 * 86400 + 9) * SECOND);
    result_free(sum);
    iolat_hist_free(all);
}

static void check_many_runs(int runs, int64_t step_ns, size_t warnings)
{
    uint64_t seed = 1;
    iolat_hist *all = dense_new(IOLAT_LAYOUT_PRECISE);
    struct result *run = draw_run(&seed, 0, 1, all);
    struct merger *merger = merger_new(&everything, 0);
    for (int i = 0; i < runs; i++, run->started_unix_ns += step_ns)
        assert_null(merger_add(merger, run));
    struct result *sum = merger_finish(merger, 0);
    assert_int_equal(sum->series.items[0]->elapsed_ns, runs * SECOND);
    assert_int_equal(sum->warnings.count, warnings);
    assert_intervals_add_up(sum->series.items[0]);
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
        iolat_hist *all = dense_new(IOLAT_LAYOUT_PRECISE);
        struct merger *merger = merger_new(&everything, 0);
        for (int i = 0; i < 3; i++) {
            struct result *run = draw_run(&seed, 100 - i * 10, 5, all);
            run->started_unix_ns *= i != undated;
            add_and_free(merger, run);
        }
        struct result *sum = merger_finish(merger, 0);
        const struct series *series = sum->series.items[0];
        assert_int_equal(series->elapsed_ns, 15 * SECOND);
        assert_true(series->intervals.items[series->intervals.count - 1].start_ns < 30 * SECOND);
        assert_intervals_add_up(series);
        result_free(sum);
        iolat_hist_free(all);
    }
}

static struct result *run_with(int64_t block_size, uint64_t count)
{
    struct result *run = result_new();
    run->workload = (struct workload_facts){
        .block_size = WHOLE(block_size), .cache = copy_text("direct"), .depth = WHOLE(1)};
    add_counted(run, "read", count);
    return run;
}

static struct result *sum_of_three(const struct selection *selection, settings ignored)
{
    struct merger *merger = merger_new(selection, ignored);
    add_and_free(merger, run_with(4096, 1));
    add_and_free(merger, run_with(8192, 10));
    add_and_free(merger, run_with(4096, 100));
    return merger_finish(merger, 0);
}

TEST(unlike_workloads_stay_apart_with_only_what_differs_as_labels)
{
    struct result *sum = sum_of_three(&everything, 0);
    assert_int_equal(sum->series.count, 2);
    assert_int_equal(count_of(sum, LABELS("io_type", "read", "block_size", "4096")), 101);
    assert_int_equal(count_of(sum, LABELS("io_type", "read", "block_size", "8192")), 10);
    assert_int_equal(sum->warnings.count, 0);
    result_free(sum);

    sum = sum_of_three(&everything, setting_named("block_size"));
    assert_int_equal(count_of(sum, LABELS("io_type", "read")), 111);
    result_free(sum);
}

TEST(grouping_adds_unlike_workloads_and_says_so)
{
    struct selection by_type = {0};
    selection_group_by(&by_type, "");
    struct result *sum = sum_of_three(&by_type, 0);
    assert_int_equal(count_of(sum, LABELS("io_type", "read")), 111);
    assert_true(result_has_warning(sum, "mixed-workloads"));
    result_free(sum);
    selection_clear(&by_type);
}

TEST(a_sum_has_each_hosts_worst_verdict_however_it_was_put_together)
{
    static const char *const hosts[] = {"db1", "db2", "db10"};
    for (uint64_t trial = 1; trial <= 100; trial++) {
        uint64_t seed = trial;
        int64_t runs[LENGTH(hosts)][DECISIONS] = {0};
        enum decision worst[LENGTH(hosts)] = {0};
        struct merger *merger = merger_new(&everything, 0);
        for (size_t i = 0; i < 9; i++) {
            size_t host = i * 2 % LENGTH(hosts);
            enum decision decision = draw(&seed) % 3 ? DECISION_PASS : draw(&seed) % DECISIONS;
            struct result *run = run_with(4096, 1);
            run->environment.host = copy_text(hosts[host]);
            run->verdict = verdict_make(decision, copy_text("As drawn."));
            add_and_free(merger, run);
            runs[host][decision]++;
            worst[host] = decision > worst[host] ? decision : worst[host];
            if (i < 8 && draw(&seed) % 3 == 0) {
                struct result *so_far = merger_finish(merger, 0);
                merger = merger_new(&everything, 0);
                add_and_free(merger, so_far);
            }
        }
        struct result *sum = merger_finish(merger, 0);
        assert_int_equal(sum->verdicts.count, LENGTH(hosts));
        for (size_t host = 0; host < LENGTH(hosts); host++) {
            const struct verdict *verdict = &sum->verdicts.items[host];
            assert_string_equal(verdict->host, hosts[host]);
            assert_int_equal(verdict_decision(verdict), worst[host]);
            for (size_t i = 0; i < DECISIONS; i++)
                assert_int_equal(verdict->runs[i].value, runs[host][i]);
        }
        assert_int_equal(verdict_decision(&sum->verdict),
                         max64(worst[0], max64(worst[1], worst[2])));
        result_free(sum);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sum_of_runs_is_one_recording_over_the_seconds_that_any_of_them_ran),
        cmocka_unit_test(runs_days_apart_keep_each_of_their_intervals),
        cmocka_unit_test(more_runs_than_are_remembered_still_add_their_times),
        cmocka_unit_test(intervals_with_no_date_lie_within_a_sum_that_has_one),
        cmocka_unit_test(unlike_workloads_stay_apart_with_only_what_differs_as_labels),
        cmocka_unit_test(grouping_adds_unlike_workloads_and_says_so),
        cmocka_unit_test(a_sum_has_each_hosts_worst_verdict_however_it_was_put_together),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
