/* The verdict on one step, for an objective on p99. */
#include "../unit.h"

#include "source/workload/slo.h"

#include <math.h>

/* Of some operations, the slow ones are spread evenly over the first few slices. */
static struct slo_evidence evidence_of(double count, double slow, size_t slow_slices)
{
    struct slo_evidence evidence = {.slices = SLO_SLICES};
    for (size_t i = 1; i <= SLO_SLICES; i++)
        evidence.marks[i - 1] = (struct slo_count){count * (double)i / SLO_SLICES,
                                                   slow * fmin(1, (double)i / (double)slow_slices)};
    return evidence;
}

static enum decision decide(struct slo_evidence evidence)
{
    return slo_judge(&evidence, (struct slo){99, .limit_ns = MS}).decision;
}

TEST(a_pass_needs_95_percent_confidence_and_a_further_one_99)
{
    struct slo strict = {99, MS, true};
    struct slo_evidence few = evidence_of(458, 0, 1);
    struct slo_evidence enough = evidence_of(459, 0, 1);
    assert_int_equal(decide(evidence_of(0, 0, 1)), DECISION_UNDECIDED);
    assert_int_equal(decide(evidence_of(298, 0, 1)), DECISION_UNDECIDED);
    assert_int_equal(decide(evidence_of(299, 0, 1)), DECISION_PASS);
    assert_int_equal(slo_judge(&few, strict).decision, DECISION_UNDECIDED);
    assert_int_equal(slo_judge(&enough, strict).decision, DECISION_PASS);
}

TEST(slow_operations_that_come_together_are_one_piece_of_evidence)
{
    assert_int_equal(decide(evidence_of(1e5, 500, SLO_SLICES)), DECISION_PASS);
    assert_int_equal(decide(evidence_of(1e5, 500, 1)), DECISION_UNDECIDED);
    assert_int_equal(decide(evidence_of(1e5, 100, 1)), DECISION_PASS);
    assert_int_equal(decide(evidence_of(1e5, 2000, SLO_SLICES)), DECISION_FAIL);
    assert_int_equal(decide(evidence_of(1e5, 2000, 1)), DECISION_UNDECIDED);
    assert_int_equal(decide(evidence_of(20, 20, SLO_SLICES)), DECISION_FAIL);
}

TEST(operations_that_were_never_started_are_slow)
{
    struct slo_evidence evidence = evidence_of(1e5, 0, 1);
    evidence.not_started = 1500;
    assert_int_equal(decide(evidence), DECISION_UNDECIDED);
    evidence.not_started = 5000;
    assert_int_equal(decide(evidence), DECISION_FAIL);
}

TEST(a_freeze_counts_by_its_time_where_nothing_arrives_meanwhile)
{
    struct slo_evidence evidence = evidence_of(1e5, 1, 1);
    evidence.stalled = 0.1;
    assert_int_equal(decide(evidence), DECISION_FAIL);
}

TEST(a_pause_of_ours_is_neither_a_pass_nor_the_disks_fault)
{
    for (int slow = 0; slow <= 5000; slow += 5000) {
        struct slo_evidence evidence = evidence_of(1e5, slow, SLO_SLICES);
        evidence.paused = 0.05;
        assert_int_equal(decide(evidence), DECISION_UNDECIDED);
    }
}

TEST(more_slow_operations_than_are_allowed_never_pass)
{
    uint64_t seed = 14;
    for (int i = 0; i < 2000; i++) {
        double count = (double)(100 + draw_latency(&seed, 24));
        double slow = ceil(count / 100) + (double)(draw(&seed) % (uint64_t)(count / 50));
        assert_int_not_equal(decide(evidence_of(count, slow, 1 + draw(&seed) % SLO_SLICES)),
                             DECISION_PASS);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pass_needs_95_percent_confidence_and_a_further_one_99),
        cmocka_unit_test(slow_operations_that_come_together_are_one_piece_of_evidence),
        cmocka_unit_test(operations_that_were_never_started_are_slow),
        cmocka_unit_test(a_freeze_counts_by_its_time_where_nothing_arrives_meanwhile),
        cmocka_unit_test(a_pause_of_ours_is_neither_a_pass_nor_the_disks_fault),
        cmocka_unit_test(more_slow_operations_than_are_allowed_never_pass),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
