/* A run of two streams: commits, and two jobs that read beside them. */
#include "stage.h"

static const struct series *first;
static const struct series *second;

static const struct played *play_beside(struct workload commits, double read_rate,
                                        struct script script)
{
    struct workload streams[] = {commits, reads()};
    streams[0].stream = "log";
    streams[1].stream = "scan";
    streams[1].jobs = 2;
    streams[1].rate = read_rate;
    streams[1].duration_ns = FOREVER;
    const struct played *run = play_streams(streams, LENGTH(streams), script);
    first = series_of(run->result, LABELS("io_type", "commit", "stream", "log", "measure",
                                          commits.rate > 0 ? "service" : NULL));
    second = series_of(run->result, LABELS("io_type", "read", "stream", "scan", "measure",
                                           read_rate > 0 ? "service" : NULL));
    return run;
}

TEST(streams_start_together_and_last_for_the_duration_of_the_first)
{
    play_beside(writes(SYNC_FSYNC), 0, (struct script){2 * MS, .sync_ns = 3 * MS});
    assert_int_equal(second->from_ns, first->from_ns);
    assert_int_equal(first->elapsed_ns, SECOND);
    assert_int_equal(second->elapsed_ns, SECOND);
    assert_latencies(first, 200, 5 * MS, 5 * MS, SECOND);
    assert_latencies(second, 1000, 2 * MS, 2 * MS, 2 * SECOND);
    assert_string_equal(warning_codes(), "");
}

/* The watchdog sees that at its next tick, and the other stream at the end of an operation. */
TEST(a_count_that_ends_the_first_stream_ends_the_other)
{
    struct workload commits = writes(SYNC_FSYNC);
    commits.count = 30;
    const struct played *run = play_beside(commits, 0, (struct script){2 * MS, .sync_ns = 3 * MS});
    assert_int_equal(first->elapsed_ns, 150 * MS);
    assert_int_equal(second->elapsed_ns, 160 * MS);
    assert_int_equal(second->hist->summary.count, 160);
    assert_int_equal(run->result->status, RESULT_COMPLETE);
}

TEST(each_stream_keeps_its_own_rate)
{
    struct workload commits = writes(SYNC_FSYNC);
    commits.rate = 50;
    play_beside(commits, 400, (struct script){MS, .sync_ns = MS});
    assert_int_equal(second->from_ns, first->from_ns);
    assert_int_equal(first->hist->summary.count, 50);
    assert_int_equal(second->hist->summary.count, 400);
    assert_string_equal(warning_codes(), "");
}

TEST(a_stop_ends_both)
{
    const struct played *run =
        play_beside(writes(SYNC_FSYNC), 0, (struct script){2 * MS, 3 * MS, .stop_at_ns = 100 * MS});
    assert_int_equal(first->elapsed_ns, 100 * MS);
    assert_int_equal(second->elapsed_ns, 100 * MS);
    assert_int_equal(run->result->status, RESULT_INTERRUPTED);
}

TEST(an_operation_that_is_left_unfinished_names_its_stream)
{
    struct workload commits = writes(SYNC_FSYNC);
    commits.patience_ns = SECOND;
    const struct played *run =
        play_beside(commits, 0, (struct script){2 * MS, 3 * MS, .odd = {2, 1, .ns = 60 * SECOND}});
    assert_int_equal(first->hist->summary.count, 200);
    assert_int_equal(second->hist->summary.count, 500);
    assert_int_equal(run->result->unfinished.count, 1);
    assert_true(labels_hold(run->result->unfinished.items[0].labels, "stream", "scan"));
    assert_int_equal(run->result->unfinished.items[0].job.value, 1);
}

/* Step 1 is the first of a reader. Were it taken for a commit, the run would go on for a verdict.
 */
TEST(an_operation_that_is_stuck_in_another_stream_is_no_stuck_commit)
{
    struct workload commits = writes(SYNC_FSYNC);
    commits.threshold_ns = 10 * MS;
    commits.goes_on = true;
    play_beside(commits, 0, (struct script){MS, MS, .odd = {1, 1, .ns = 1500 * MS}});
    assert_int_equal(first->hist->summary.max_ns, 2 * MS);
    assert_int_equal(second->hist->summary.max_ns, 1500 * MS);
    assert_in_range(first->elapsed_ns, SECOND, SECOND + 10 * MS);
}

TEST(a_sync_follows_every_nth_write_and_makes_no_commit)
{
    struct workload workload = writes(SYNC_FSYNC);
    workload.sync_every = 10;
    workload.count = 105;
    const struct played *run = play(workload, (struct script){MS, .sync_ns = 5 * MS});
    assert_int_equal(run->result->series.count, 2);
    assert_latencies(series_played("write", NULL), 105, MS, MS, 105 * MS);
    assert_latencies(series_played("fsync", NULL), 10, 5 * MS, 5 * MS, 50 * MS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_operation_that_is_stuck_in_another_stream_is_no_stuck_commit),
        cmocka_unit_test(a_sync_follows_every_nth_write_and_makes_no_commit),
        cmocka_unit_test(streams_start_together_and_last_for_the_duration_of_the_first),
        cmocka_unit_test(a_count_that_ends_the_first_stream_ends_the_other),
        cmocka_unit_test(each_stream_keeps_its_own_rate),
        cmocka_unit_test(a_stop_ends_both),
        cmocka_unit_test(an_operation_that_is_left_unfinished_names_its_stream),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
