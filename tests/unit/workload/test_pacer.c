/* Paced runs. At 200 a second, operation n is due 2.5 ms + n * 5 ms after the start. */
#include "stage.h"

#include <errno.h>

static struct workload paced(struct workload workload, int64_t duration_ns)
{
    workload.rate = 200;
    workload.duration_ns = duration_ns;
    workload.stall_ns = FOREVER;
    return workload;
}

/* A stall of 1001 ms, and those behind it: each takes 1 ms, and so is 4 ms less late. */
static int64_t queue_ns(int64_t operations)
{
    return (1001 * operations - 2 * operations * (operations - 1)) * MS;
}

TEST(a_disk_that_keeps_up_has_no_wait_and_no_backlog)
{
    const struct played *run = play(paced(reads(), SECOND), (struct script){.step_ns = MS});
    const struct pacing *pacing = &run->result->pacing;
    assert_latencies(series_played("read", "response"), 200, MS, MS, 200 * MS);
    assert_latencies(series_played("read", "service"), 200, MS, MS, 200 * MS);
    assert_true(pacing->achieved_per_s.value == 200 && pacing->not_started.known);
    assert_int_equal(pacing->not_started.value, 0);
    assert_int_equal(pacing->lateness_ns.max.value, 0);
    assert_string_equal(warning_codes(), "");
}

TEST(a_stall_makes_every_operation_that_is_due_behind_it_late)
{
    const struct played *run =
        play(paced(reads(), 2 * SECOND), (struct script){MS, .odd = {20, 1, .ns = 1001 * MS}});
    assert_latencies(series_played("read", "service"), 400, MS, 1001 * MS, 1400 * MS);
    assert_latencies(series_played("read", "response"), 400, MS, 1001 * MS,
                     queue_ns(250) + 150 * MS);
    assert_int_equal(run->result->pacing.lateness_ns.max.value, 0);
    assert_string_equal(warning_codes(), "");
}

TEST(a_stall_that_outlasts_the_run_is_not_omitted)
{
    const struct played *run =
        play(paced(reads(), 600 * MS), (struct script){MS, .odd = {20, 1, .ns = 1001 * MS}});
    assert_latencies(series_played("read", "response"), 120, MS, 1001 * MS,
                     queue_ns(100) + 20 * MS);
    assert_int_equal(run->result->pacing.not_started.value, 0);
}

TEST(a_commit_waits_behind_a_stalled_sync_but_its_own_sync_does_not)
{
    play(paced(writes(SYNC_FSYNC), 2 * SECOND),
         (struct script){MS / 2, MS / 2, .odd = {41, 1, .ns = 1001 * MS - MS / 2}});
    assert_latencies(series_played("commit", "response"), 400, MS, 1001 * MS,
                     queue_ns(250) + 150 * MS);
    assert_int_equal(series_played("fsync", "response")->hist->summary.sum_ns, 1200 * MS);
}

TEST(a_failed_operation_holds_up_the_next_like_any_other)
{
    play(paced(reads(), 2 * SECOND),
         (struct script){MS, .odd = {20, 1, .ns = 1001 * MS, .outcome = WHOLE(-EIO)}});
    assert_latencies(series_played("read", "response"), 399, MS, 997 * MS,
                     queue_ns(250) + (150 - 1001) * MS);
}

TEST(an_operation_that_finds_an_idle_job_is_not_late)
{
    struct workload workload = paced(reads(), 2 * SECOND);
    workload.jobs = 4;
    workload.count = 300;
    play(workload, (struct script){MS, .odd = {5, 1, .ns = 500 * MS}});
    assert_latencies(series_played("read", "response"), 300, MS, 500 * MS, 799 * MS);
}

TEST(waking_late_is_lateness_and_never_latency)
{
    struct workload workload = paced(reads(), 2 * SECOND);
    workload.count = 100;
    const struct played *run = play(workload, (struct script){MS, .oversleep_ns = 2 * MS});
    assert_latencies(series_played("read", "response"), 100, MS, MS, 100 * MS);
    assert_int_equal(run->result->pacing.lateness_ns.median.value, 2 * MS);
    assert_int_equal(run->result->pacing.lateness_ns.max.value, 2 * MS);
}

/* The operation that was due at 105 ms waits for the watchdog to note the pause, for 0.5 ms. */
TEST(a_pause_between_operations_is_lateness_too)
{
    const struct played *run = play(
        paced(reads(), SECOND), (struct script){MS, .pause_at_ns = 103 * MS, .pause_ns = 400 * MS});
    assert_latencies(series_played("read", "response"), 200, MS, MS, 200 * MS);
    assert_int_equal(run->result->pacing.lateness_ns.max.value, 398 * MS + 500 * US);
    assert_string_equal(warning_codes(), "paused");
}

/* 50 start within the second, and one more while the backlog is given the longest latency. */
TEST(a_rate_that_the_disk_cannot_keep_leaves_the_rest_not_started)
{
    const struct played *run = play(paced(reads(), SECOND), (struct script){.step_ns = 20 * MS});
    assert_latencies(series_played("read", "response"), 51, 20 * MS, 770 * MS, 51 * 395 * MS);
    assert_int_equal(run->result->pacing.not_started.value, 149);
    assert_float_equal(run->result->pacing.achieved_per_s.value, 51 / 1.0225, 0.001);
    assert_string_equal(warning_codes(), "rate-not-kept");
    assert_non_null(strstr(run->result->warnings.items[0].message, "wait in that backlog"));
}

TEST(a_rate_that_iolat_cannot_keep_is_not_blamed_on_the_disk)
{
    const struct played *run = play(
        paced(reads(), SECOND), (struct script){MS, .pause_at_ns = 503 * MS, .pause_ns = SECOND});
    assert_int_equal(run->result->pacing.not_started.value, 200 - run->steps);
    assert_string_equal(warning_codes(), "rate-not-kept paused");
    assert_non_null(strstr(run->result->warnings.items[0].message, "iolat that fell behind"));
}

TEST(the_backlog_of_a_warm_up_is_not_carried_over)
{
    struct workload workload = paced(reads(), SECOND);
    workload.warmup_ns = 200 * MS;
    const struct played *run = play(workload, (struct script){MS, .odd = {20, 1, .ns = 500 * MS}});
    assert_int_equal(run->steps, 21 + 200);
    assert_latencies(series_played("read", "response"), 200, MS, MS, 200 * MS);
    assert_int_equal(run->result->pacing.lateness_ns.max.value, 0);
}

TEST(the_first_operation_follows_a_whole_gap_of_rest)
{
    struct workload workload = paced(reads(), 10 * SECOND);
    workload.rate = 2;
    const struct played *run = play(workload, (struct script){100 * MS, .look_at_ns = 560 * MS});
    assert_int_equal(run->in_flight, 1);
    assert_int_equal(run->listed.items[0].offset.value, 0);
    assert_int_equal(run->listed.items[0].latency_ns.value, 60 * MS);
}

static struct workload at_random(double rate, int64_t duration_ns)
{
    struct workload workload = paced(reads(), duration_ns);
    workload.rate = rate;
    workload.random_arrivals = true;
    return workload;
}

TEST(random_arrivals_offer_exactly_their_rate_to_any_number_of_jobs)
{
    for (int64_t jobs = 1; jobs <= 4; jobs++) {
        struct workload workload = at_random(100, SECOND);
        workload.jobs = workload.seed = jobs;
        play(workload, (struct script){.step_ns = 10 * US});
        const struct series *series = series_played("read", "response");
        assert_int_equal(series->hist->summary.count, 100);
        assert_in_range(series->elapsed_ns, SECOND - US, SECOND + 10 * US);
    }
}

/* By the Pollaczek-Khinchine formula, the mean wait at half load is half the service time. */
TEST(random_arrivals_queue_as_a_poisson_stream_does)
{
    play(at_random(5000, 2 * SECOND), (struct script){.step_ns = 100 * US});
    iolat_summary summary = series_played("read", "response")->hist->summary;
    assert_in_range(summary.sum_ns / (int64_t)summary.count, 145 * US, 155 * US);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_disk_that_keeps_up_has_no_wait_and_no_backlog),
        cmocka_unit_test(a_stall_makes_every_operation_that_is_due_behind_it_late),
        cmocka_unit_test(a_stall_that_outlasts_the_run_is_not_omitted),
        cmocka_unit_test(a_commit_waits_behind_a_stalled_sync_but_its_own_sync_does_not),
        cmocka_unit_test(a_failed_operation_holds_up_the_next_like_any_other),
        cmocka_unit_test(an_operation_that_finds_an_idle_job_is_not_late),
        cmocka_unit_test(waking_late_is_lateness_and_never_latency),
        cmocka_unit_test(a_pause_between_operations_is_lateness_too),
        cmocka_unit_test(a_rate_that_the_disk_cannot_keep_leaves_the_rest_not_started),
        cmocka_unit_test(a_rate_that_iolat_cannot_keep_is_not_blamed_on_the_disk),
        cmocka_unit_test(the_backlog_of_a_warm_up_is_not_carried_over),
        cmocka_unit_test(the_first_operation_follows_a_whole_gap_of_rest),
        cmocka_unit_test(random_arrivals_offer_exactly_their_rate_to_any_number_of_jobs),
        cmocka_unit_test(random_arrivals_queue_as_a_poisson_stream_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
