/* The main thread of a run. Unless the observer asks for more, it wakes every 20 ms. */
#include "stage.h"

#define HOUR (3600 * SECOND)

TEST(the_observer_is_attended_as_often_as_it_asks_even_while_the_disk_is_stuck)
{
    static const int64_t wishes_ns[] = {5 * MS, 20 * MS, SECOND};
    for (size_t i = 0; i < LENGTH(wishes_ns); i++) {
        const struct played *run = play(reads(), (struct script){SECOND, .pulse_ns = wishes_ns[i]});
        int64_t period_ns = min64(wishes_ns[i], 20 * MS);
        assert_int_equal(run->pulses.count, SECOND / period_ns);
        EACH(pulse, run->pulses) {
            assert_int_equal(pulse->elapsed_ns, (pulse - run->pulses.items) * period_ns);
            assert_int_equal(pulse->length_ns, SECOND);
        }
    }
}

TEST(no_series_counts_during_the_warm_up)
{
    struct workload workload = reads();
    workload.warmup_ns = 90 * MS;
    const struct pulse *pulses = play(workload, (struct script){.step_ns = MS})->pulses.items;
    assert_true(pulses[4].elapsed_ns < 0);
    assert_string_equal(pulses[4].activity, "warming up");
    assert_int_equal(pulses[5].elapsed_ns, 10 * MS);
    assert_string_equal(pulses[5].activity, "measuring");
}

/* Three jobs start together, and the 2nd and 3rd get stuck in their 2nd and 3rd operations. */
TEST(the_oldest_operations_in_flight_are_listed_and_all_are_counted)
{
    struct workload workload = reads();
    workload.jobs = 3;
    const struct played *run =
        play(workload,
             (struct script){7 * MS, .odd = {4, 2, 3, .ns = 500 * MS}, .look_at_ns = 100 * MS});
    int64_t age_ns = 100 * MS - series_played("read", NULL)->from_ns;
    assert_int_equal(run->in_flight, 3);
    assert_int_equal(run->listed.count, 2);
    for (int64_t i = 0; i < 2; i++) {
        assert_int_equal(run->listed.items[i].job.value, i + 1);
        assert_int_equal(run->listed.items[i].latency_ns.value, age_ns - (i + 1) * 7 * MS);
    }
    assert_int_equal(run->result->unfinished.count, 0);
}

TEST(a_job_that_waits_for_its_turn_has_nothing_in_flight)
{
    struct workload workload = reads();
    workload.rate = 2;
    const struct played *run = play(workload, (struct script){MS, .look_at_ns = 600 * MS});
    assert_int_equal(run->in_flight, 0);
    assert_int_equal(run->listed.count, 0);
}

static struct workload with_patience(struct workload workload)
{
    workload.patience_ns = 2 * SECOND;
    return workload;
}

TEST(an_operation_is_waited_for_until_patience_ends_and_is_then_abandoned)
{
    struct script script = {MS, MS, .odd = {21, 1, .ns = 2979 * MS}};
    assert_false(play(with_patience(writes(SYNC_FSYNC)), script)->abandoned);
    assert_int_equal(series_played("commit", NULL)->hist->summary.count, 11);

    script.odd.ns = HOUR;
    const struct played *run = play(with_patience(writes(SYNC_FSYNC)), script);
    assert_true(run->abandoned);
    assert_int_equal(run->ended_ns, 3020 * MS);
    assert_int_equal(run->result->unfinished.count, 1);
    const struct operation *stuck = run->result->unfinished.items;
    assert_string_equal(labels_get(stuck->labels, "io_type"), "fsync");
    assert_int_equal(stuck->offset.value, 10 * 4096);
    assert_int_equal(stuck->latency_ns.value, 2999 * MS);
    assert_int_equal(series_played("commit", NULL)->hist->summary.count, 10);
    assert_int_equal(run->result->status, RESULT_FAILED);
    assert_string_equal(warning_codes(), "unfinished");
}

TEST(an_observer_can_stop_the_run_and_what_was_counted_stays)
{
    const struct played *run = play(reads(), (struct script){3 * MS, .stop_at_ns = 100 * MS});
    assert_latencies(series_played("read", NULL), 34, 3 * MS, 3 * MS, 102 * MS);
    assert_int_equal(run->result->status, RESULT_INTERRUPTED);
    assert_false(run->abandoned);
}

TEST(a_stop_in_the_warm_up_measures_nothing)
{
    struct workload workload = reads();
    workload.warmup_ns = SECOND;
    const struct played *run = play(workload, (struct script){3 * MS, .stop_at_ns = 100 * MS});
    assert_int_equal(run->steps, 34);
    assert_int_equal(series_played("read", NULL)->hist->summary.count, 0);
}

TEST(a_stop_reaches_a_slow_pacer_before_its_next_turn)
{
    struct workload workload = reads();
    workload.rate = 0.1;
    workload.duration_ns = FOREVER;
    const struct played *run = play(workload, (struct script){MS, .stop_at_ns = 11 * SECOND});
    assert_int_equal(run->steps, 1);
    assert_in_range(run->ended_ns, 11 * SECOND, 11 * SECOND + 120 * MS);
}

TEST(after_a_stop_a_stuck_operation_gets_half_a_second)
{
    const struct played *run =
        play(reads(), (struct script){MS, .odd = {10, 1, .ns = HOUR}, .stop_at_ns = 100 * MS});
    assert_int_equal(run->ended_ns, 620 * MS);
    assert_int_equal(run->result->unfinished.items[0].latency_ns.value, 610 * MS);
    assert_int_equal(run->result->status, RESULT_INTERRUPTED);
}

/* It is known from 120 ms, when the watchdog was to wake. */
TEST(a_pause_is_listed_told_once_and_not_taken_for_a_stall)
{
    struct workload workload = reads();
    workload.duration_ns = 3 * SECOND;
    const struct played *run =
        play(workload, (struct script){2 * MS, .pause_at_ns = 111 * MS, .pause_ns = 1509 * MS});
    assert_int_equal(run->result->pauses.count, 1);
    assert_int_equal(run->result->pauses.items[0].duration_ns.value, 1500 * MS);
    assert_int_equal(run->result->slowest.items[0].latency_ns.value, 1510 * MS);
    assert_int_equal(run->result->slowest.items[0].paused_ns.value, 1500 * MS);
    assert_string_equal(warning_codes(), "scheduler-tail paused");
    EACH(pulse, run->pulses) {
        bool follows = pulse->elapsed_ns == 1620 * MS;
        assert_int_equal(pulse->blank_from_ns, follows ? 120 * MS : 0);
        assert_int_equal(pulse->blank_to_ns, follows ? 1620 * MS : 0);
    }
    assert_int_equal(run->pulses.items[6].elapsed_ns, 1620 * MS);
}

TEST(a_short_pause_is_not_worth_a_warning)
{
    const struct played *run =
        play(reads(), (struct script){20 * MS, .pause_at_ns = 120 * MS, .pause_ns = 99 * MS});
    assert_int_equal(run->result->slowest.items[0].paused_ns.value, 99 * MS);
    assert_false(result_has_warning(run->result, "paused"));
    assert_int_equal(run->result->pauses.count, 0);
}

TEST(a_pause_does_not_use_up_patience)
{
    const struct played *run =
        play(with_patience(reads()),
             (struct script){HOUR, .pause_at_ns = 100 * MS, .pause_ns = 10 * SECOND});
    assert_int_equal(run->ended_ns, 13020 * MS);
    assert_int_equal(run->result->unfinished.items[0].paused_ns.value, 10 * SECOND);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_observer_is_attended_as_often_as_it_asks_even_while_the_disk_is_stuck),
        cmocka_unit_test(no_series_counts_during_the_warm_up),
        cmocka_unit_test(the_oldest_operations_in_flight_are_listed_and_all_are_counted),
        cmocka_unit_test(a_job_that_waits_for_its_turn_has_nothing_in_flight),
        cmocka_unit_test(an_operation_is_waited_for_until_patience_ends_and_is_then_abandoned),
        cmocka_unit_test(an_observer_can_stop_the_run_and_what_was_counted_stays),
        cmocka_unit_test(a_stop_in_the_warm_up_measures_nothing),
        cmocka_unit_test(a_stop_reaches_a_slow_pacer_before_its_next_turn),
        cmocka_unit_test(after_a_stop_a_stuck_operation_gets_half_a_second),
        cmocka_unit_test(a_pause_is_listed_told_once_and_not_taken_for_a_stall),
        cmocka_unit_test(a_short_pause_is_not_worth_a_warning),
        cmocka_unit_test(a_pause_does_not_use_up_patience),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
