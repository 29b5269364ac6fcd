#include "unit.h"

#include "source/workload/verdict.h"

#define THRESHOLD_NS (10 * MS)

/* A run of 5 s as planned, back to back, with some stalls among quick commits. */
struct story {
    int64_t quick_ns;
    int64_t stall_ns;
    int64_t stalls;
    int64_t elapsed_ns;
    struct pause_totals paused;
};

static struct commit_verdict judge(struct story story)
{
    iolat_hist *hist = dense_new(IOLAT_LAYOUT_PRECISE);
    int64_t quick = (story.elapsed_ns - story.stalls * story.stall_ns) / story.quick_ns;
    iolat_hist_record_many(hist, story.quick_ns, (uint64_t)quick);
    iolat_hist_record_many(hist, story.stall_ns, (uint64_t)story.stalls);
    struct commit_verdict verdict =
        verdict_of(&(struct commits){.service = hist,
                                     .paused = story.paused,
                                     .elapsed_ns = story.elapsed_ns,
                                     .planned_ns = 5 * SECOND,
                                     .extended = story.elapsed_ns > 5 * SECOND},
                   THRESHOLD_NS);
    iolat_hist_free(hist);
    return verdict;
}

static enum decision decision(int64_t quick_ns, int64_t stall_ns, int64_t stalls,
                              int64_t elapsed_ns)
{
    return judge((struct story){quick_ns, stall_ns, stalls, elapsed_ns, .paused = {0}}).decision;
}

TEST(a_verdict_needs_95_percent_confidence)
{
    assert_int_equal(decision(MS, 0, 0, 0), DECISION_UNDECIDED);
    assert_int_equal(decision(MS, 0, 0, 298 * MS), DECISION_UNDECIDED);
    assert_int_equal(decision(MS, 0, 0, 299 * MS), DECISION_PASS);
    assert_int_equal(decision(4 * MS, 10 * MS, 10, 4060 * MS), DECISION_UNDECIDED);
    assert_int_equal(decision(4 * MS, 10 * MS, 16, 4096 * MS), DECISION_FAIL);
    assert_int_equal(decision(MS, 11 * MS, 1, 11 * MS), DECISION_UNDECIDED);
}

TEST(only_a_disk_that_is_slow_beyond_doubt_is_hopeless)
{
    assert_true(judge((struct story){MS, 20 * MS, 5, 100 * MS, .paused = {0}}).hopeless);
    assert_false(judge((struct story){MS, 20 * MS, 50, 2 * SECOND, .paused = {0}}).hopeless);
}

TEST(the_threshold_is_resolved_to_within_one_percent)
{
    assert_int_equal(judge((struct story){9900 * US, 10100 * US, 3, SECOND, .paused = {0}}).slow,
                     3);
}

TEST(a_disk_frozen_for_a_tenth_of_the_run_fails_in_one_piece_or_many)
{
    for (int64_t pieces = 1; pieces <= 25; pieces++)
        for (int64_t quick_ns = 20 * US; quick_ns < THRESHOLD_NS; quick_ns *= 3)
            assert_int_equal(decision(quick_ns, 500 * MS / pieces, pieces, 5 * SECOND),
                             DECISION_FAIL);
}

TEST(one_hiccup_never_fails_and_passes_within_a_minute)
{
    for (int64_t hiccup_ns = 10 * MS; hiccup_ns < 100 * MS; hiccup_ns += 3 * MS) {
        for (int64_t elapsed_ns = 200 * MS; elapsed_ns < 60 * SECOND; elapsed_ns *= 2)
            assert_int_not_equal(decision(100 * US, hiccup_ns, 1, elapsed_ns), DECISION_FAIL);
        assert_int_equal(decision(100 * US, hiccup_ns, 1, 35 * SECOND), DECISION_PASS);
    }
}

TEST(a_pause_of_ours_is_neither_a_pass_nor_the_disks_fault)
{
    struct pause_totals paused = {1, 1990 * MS};
    struct commit_verdict in_flight = judge((struct story){MS, 2 * SECOND, 1, 5 * SECOND, paused});
    assert_int_equal(in_flight.decision, DECISION_UNDECIDED);
    assert_true(verdict_is_spoilt(&in_flight));
    assert_int_equal(judge((struct story){MS, 0, 0, 5 * SECOND, paused}).decision,
                     DECISION_UNDECIDED);
    assert_int_equal(judge((struct story){MS, 20 * MS, 100, 5 * SECOND, paused}).decision,
                     DECISION_FAIL);
}

TEST(longer_or_more_stalls_never_earn_a_pass)
{
    for (uint64_t round = 0; round < 2000; round++) {
        uint64_t seed = round;
        int64_t quick_ns = 50 * US + (int64_t)(draw(&seed) % (5 * MS));
        int64_t stall_ns = THRESHOLD_NS + (int64_t)(draw(&seed) % (60 * MS));
        int64_t stalls = (int64_t)(draw(&seed) % 6);
        int64_t elapsed_ns = (1 + (int64_t)(draw(&seed) % 12)) * 5 * SECOND;
        if (decision(quick_ns, stall_ns, stalls, elapsed_ns) == DECISION_PASS)
            continue;
        assert_int_not_equal(decision(quick_ns, stall_ns * 2, stalls, elapsed_ns), DECISION_PASS);
        assert_int_not_equal(decision(quick_ns, stall_ns, stalls + 1, elapsed_ns), DECISION_PASS);
    }
}

/* 1,000 commits a second for 5 s, with the queue that one stall leaves. */
static enum decision paced_decision(int64_t stall_ms, int64_t overdue)
{
    iolat_hist *service = dense_new(IOLAT_LAYOUT_PRECISE);
    iolat_hist *response = dense_new(IOLAT_LAYOUT_PRECISE);
    for (int64_t i = 0; i < 5000; i++) {
        iolat_hist_record(service, (i ? 0 : stall_ms * MS) + 100 * US);
        iolat_hist_record(response, max64(0, stall_ms * MS - i * 900 * US) + 100 * US);
    }
    struct commits commits = {
        service, response, 1000, overdue, .elapsed_ns = 5 * SECOND, .planned_ns = 5 * SECOND};
    enum decision found = verdict_of(&commits, THRESHOLD_NS).decision;
    iolat_hist_free(service);
    iolat_hist_free(response);
    return found;
}

TEST(in_a_paced_run_the_queue_behind_a_hiccup_is_one_event)
{
    assert_int_equal(paced_decision(0, 0), DECISION_PASS);
    assert_int_equal(paced_decision(90, 0), DECISION_UNDECIDED);
    assert_int_equal(paced_decision(500, 0), DECISION_FAIL);
    assert_int_equal(paced_decision(0, 200), DECISION_UNDECIDED);
}

TEST(after_a_rest_one_hiccup_asks_for_more_and_two_or_a_freeze_fail)
{
    iolat_hist *hist = dense_new(IOLAT_LAYOUT_PRECISE);
    struct commits rested = {.service = hist};
    iolat_hist_record(hist, 200 * MS);
    assert_int_equal(verdict_of_rested(&rested, THRESHOLD_NS).decision, DECISION_FAIL);
    iolat_hist_reset(hist);
    iolat_hist_record_many(hist, MS, 2);
    assert_int_equal(verdict_of_rested(&rested, THRESHOLD_NS).decision, DECISION_UNDECIDED);
    iolat_hist_record(hist, MS);
    assert_int_equal(verdict_of_rested(&rested, THRESHOLD_NS).decision, DECISION_PASS);
    iolat_hist_record(hist, 40 * MS);
    assert_int_equal(verdict_of_rested(&rested, THRESHOLD_NS).decision, DECISION_UNDECIDED);
    iolat_hist_record(hist, 40 * MS);
    assert_int_equal(verdict_of_rested(&rested, THRESHOLD_NS).decision, DECISION_FAIL);
    iolat_hist_free(hist);
}

/* Each of many jobs meets the same stall. */
static enum decision decision_of_jobs(int64_t jobs, int64_t stall_ns)
{
    iolat_hist *hist = dense_new(IOLAT_LAYOUT_PRECISE);
    iolat_hist_record_many(hist, 2 * MS, (uint64_t)(jobs * (5 * SECOND - stall_ns) / (2 * MS)));
    iolat_hist_record_many(hist, stall_ns, (uint64_t)jobs);
    struct commits commits = {hist, .jobs = jobs, .elapsed_ns = 5 * SECOND,
                              .planned_ns = 5 * SECOND};
    enum decision found = verdict_of(&commits, THRESHOLD_NS).decision;
    iolat_hist_free(hist);
    return found;
}

TEST(a_stall_that_all_jobs_meet_counts_once)
{
    for (int64_t jobs = 1; jobs <= 256; jobs *= 4) {
        assert_int_equal(decision_of_jobs(jobs, 15 * MS), DECISION_PASS);
        assert_int_equal(decision_of_jobs(jobs, 50 * MS), DECISION_UNDECIDED);
        assert_int_equal(decision_of_jobs(jobs, 500 * MS), DECISION_FAIL);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_stall_that_all_jobs_meet_counts_once),
        cmocka_unit_test(a_verdict_needs_95_percent_confidence),
        cmocka_unit_test(only_a_disk_that_is_slow_beyond_doubt_is_hopeless),
        cmocka_unit_test(the_threshold_is_resolved_to_within_one_percent),
        cmocka_unit_test(a_disk_frozen_for_a_tenth_of_the_run_fails_in_one_piece_or_many),
        cmocka_unit_test(one_hiccup_never_fails_and_passes_within_a_minute),
        cmocka_unit_test(a_pause_of_ours_is_neither_a_pass_nor_the_disks_fault),
        cmocka_unit_test(longer_or_more_stalls_never_earn_a_pass),
        cmocka_unit_test(in_a_paced_run_the_queue_behind_a_hiccup_is_one_event),
        cmocka_unit_test(after_a_rest_one_hiccup_asks_for_more_and_two_or_a_freeze_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
