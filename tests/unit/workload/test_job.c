/* The loop of a job: what it counts, and when it ends. */
#include "stage.h"

#include <errno.h>

TEST(a_run_lasts_for_its_duration_and_counts_every_operation)
{
    const struct played *run = play(reads(), (struct script){.step_ns = 250 * US});
    const struct series *series = series_played("read", NULL);
    assert_latencies(series, 4000, 250 * US, 250 * US, SECOND);
    assert_int_equal(series->elapsed_ns, SECOND);
    assert_int_equal(series->bytes, 4000 * 4096);
    assert_int_equal(run->result->status, RESULT_COMPLETE);
    assert_string_equal(warning_codes(), "");
}

TEST(the_operation_in_flight_at_the_end_is_the_last_and_counts_whole)
{
    play(reads(), (struct script){.step_ns = 300 * US});
    assert_int_equal(series_played("read", NULL)->hist->summary.count, 3334);
    assert_int_equal(series_played("read", NULL)->elapsed_ns, 3334 * 300 * US);
}

TEST(a_count_is_exact_over_any_number_of_jobs_unless_time_runs_out)
{
    struct workload workload = reads();
    for (workload.jobs = 1; workload.jobs <= 4; workload.jobs++) {
        for (workload.count = 1; workload.count < 300; workload.count = workload.count * 3 + 1) {
            play(workload, (struct script){.step_ns = 10 * MS});
            const struct series *series = series_played("read", NULL);
            int64_t rounds = min64((workload.count + workload.jobs - 1) / workload.jobs, 100);
            assert_int_equal(series->hist->summary.count,
                             min64(workload.count, 100 * workload.jobs));
            assert_int_equal(series->elapsed_ns, rounds * 10 * MS);
        }
    }
}

TEST(a_warm_up_is_not_counted_but_its_stall_is_reported)
{
    struct workload workload = reads();
    workload.warmup_ns = 2 * SECOND;
    const struct played *run = play(workload, (struct script){MS, .odd = {5, 1, .ns = 1500 * MS}});
    const struct series *series = series_played("read", NULL);
    assert_int_equal(run->steps, 501 + 1000);
    assert_latencies(series, 1000, MS, MS, SECOND);
    assert_int_equal(series->from_ns, 2 * SECOND);
    assert_int_equal(series->to_ns, 3 * SECOND);
    assert_true(run->result->slowest.items[0].warmup.value);
    assert_int_equal(run->result->slowest.items[0].latency_ns.value, 1500 * MS);
    assert_string_equal(warning_codes(), "stall");
}

TEST(a_commit_is_its_write_and_its_sync)
{
    play(writes(SYNC_FDATASYNC), (struct script){.step_ns = MS, .sync_ns = 4 * MS});
    assert_latencies(series_played("write", NULL), 200, MS, MS, 200 * MS);
    assert_latencies(series_played("fsync", NULL), 200, 4 * MS, 4 * MS, 800 * MS);
    assert_latencies(series_played("commit", NULL), 200, 5 * MS, 5 * MS, SECOND);
}

TEST(one_percent_of_slow_operations_is_one_percent_of_the_histogram)
{
    struct workload workload = reads();
    workload.count = 500;
    play(workload, (struct script){MS, .odd = {99, 5, 100, .ns = 50 * MS}});
    const struct series *series = series_played("read", NULL);
    assert_latencies(series, 500, MS, 50 * MS, 745 * MS);
    assert_in_range(hist_percentile(series->hist, 99), MS, MS + MS / 128);
    assert_int_equal(hist_percentile(series->hist, 99.1), 50 * MS);
}

TEST(a_stall_tops_the_slowest_with_its_kind_and_its_place)
{
    for (int64_t step = 0; step < 4; step++) {
        const struct played *run =
            play(writes(SYNC_FSYNC), (struct script){MS, MS, .odd = {step, 1, .ns = SECOND}});
        const struct operation *slowest = run->result->slowest.items;
        assert_string_equal(labels_get(slowest->labels, "io_type"), step % 2 ? "fsync" : "write");
        assert_int_equal(slowest->latency_ns.value, SECOND);
        assert_int_equal(slowest->offset.value, step / 2 * 4096);
        assert_int_equal(slowest->size.value, 4096);
        assert_string_equal(warning_codes(), "stall");
    }
}

TEST(a_wait_for_a_cpu_is_not_a_stall_of_the_disk)
{
    struct script script = {MS, .odd = {5, 1, .ns = 1200 * MS, .cpu_wait_ns = 1199 * MS}};
    assert_int_equal(play(reads(), script)->result->slowest.items[0].cpu_wait_ns.value, 1199 * MS);
    assert_string_equal(warning_codes(), "scheduler-tail");
    script.odd.cpu_wait_ns = 200 * MS;
    play(reads(), script);
    assert_string_equal(warning_codes(), "stall");
}

TEST(a_short_transfer_goes_on_as_the_same_operation)
{
    struct workload workload = reads();
    workload.count = 2;
    const struct played *run =
        play(workload, (struct script){MS, .odd = {1, 2, .ns = MS, .outcome = WHOLE(1024)}});
    assert_latencies(series_played("read", NULL), 2, MS, 3 * MS, 4 * MS);
    assert_int_equal(run->last_offset, 4096 + 2048);
}

TEST(failed_operations_are_counted_by_errno_and_are_in_no_histogram)
{
    const struct played *run =
        play(reads(), (struct script){MS, .odd = {0, 150, 2, 2 * MS, .outcome = WHOLE(-EIO)}});
    const struct series *series = series_played("read", NULL);
    assert_latencies(series, 700, MS, MS, 700 * MS);
    assert_int_equal(series->errors, 150);
    assert_int_equal(series_errors_of(series, "EIO"), 150);
    assert_string_equal(run->result->slowest.items[0].error, "EIO");
    assert_int_equal(run->result->status, RESULT_FAILED);
    assert_string_equal(warning_codes(), "io-errors");
}

TEST(a_failed_write_or_sync_fails_its_commit)
{
    struct workload workload = writes(SYNC_FSYNC);
    workload.count = 10;
    play(workload, (struct script){MS, MS, .odd = {0, 1, .ns = MS, .outcome = WHOLE(0)}});
    assert_int_equal(series_errors_of(series_played("write", NULL), "ENOSPC"), 1);
    assert_int_equal(series_errors_of(series_played("commit", NULL), "ENOSPC"), 1);
    assert_int_equal(series_played("fsync", NULL)->hist->summary.count, 9);

    play(workload, (struct script){MS, MS, .odd = {1, 1, .ns = MS, .outcome = WHOLE(-EIO)}});
    assert_int_equal(series_played("write", NULL)->hist->summary.count, 10);
    assert_int_equal(series_played("fsync", NULL)->errors, 1);
    assert_int_equal(series_played("commit", NULL)->errors, 1);
    assert_int_equal(series_played("commit", NULL)->hist->summary.count, 9);
}

TEST(a_hundred_failures_in_a_row_end_the_run)
{
    struct script script = {MS, .odd = {10, 99, .ns = MS, .outcome = WHOLE(-EIO)}};
    assert_int_equal(play(reads(), script)->steps, 1000);
    script.odd.count = 1000;
    assert_int_equal(play(reads(), script)->steps, 110);
}

TEST(an_engine_that_cannot_open_fails_the_run)
{
    struct workload workload = reads();
    workload.jobs = 2;
    const struct played *run = play(workload, (struct script){MS, .open_error = ENOMEM});
    assert_int_equal(run->steps, 0);
    assert_int_equal(run->result->status, RESULT_FAILED);
    assert_string_equal(warning_codes(), "job-failed");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_run_lasts_for_its_duration_and_counts_every_operation),
        cmocka_unit_test(the_operation_in_flight_at_the_end_is_the_last_and_counts_whole),
        cmocka_unit_test(a_count_is_exact_over_any_number_of_jobs_unless_time_runs_out),
        cmocka_unit_test(a_warm_up_is_not_counted_but_its_stall_is_reported),
        cmocka_unit_test(a_commit_is_its_write_and_its_sync),
        cmocka_unit_test(one_percent_of_slow_operations_is_one_percent_of_the_histogram),
        cmocka_unit_test(a_stall_tops_the_slowest_with_its_kind_and_its_place),
        cmocka_unit_test(a_wait_for_a_cpu_is_not_a_stall_of_the_disk),
        cmocka_unit_test(a_short_transfer_goes_on_as_the_same_operation),
        cmocka_unit_test(failed_operations_are_counted_by_errno_and_are_in_no_histogram),
        cmocka_unit_test(a_failed_write_or_sync_fails_its_commit),
        cmocka_unit_test(a_hundred_failures_in_a_row_end_the_run),
        cmocka_unit_test(an_engine_that_cannot_open_fails_the_run),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
