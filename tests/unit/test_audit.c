/* How much a recording saw, from given counts. */
#include "unit.h"

#include "source/record/audit.h"

static const struct signs plain = {.has_shim = true};

/* A program that made this many calls of this size on files, each way, and all were seen. */
static struct accounts seen_whole(int64_t calls, int64_t size)
{
    struct traffic traffic = {calls, calls * size};
    return (struct accounts){.kernel.calls = {traffic, traffic}, .timed = {traffic, traffic}};
}

static void expect(struct audit audit, enum bypass bypass, double read, double write)
{
    assert_int_equal(audit.bypass, bypass);
    assert_float_equal((float)audit.seen[READING] / WHOLLY_SEEN, read, 0.01);
    assert_float_equal((float)audit.seen[WRITING] / WHOLLY_SEEN, write, 0.01);
}

TEST(read_ahead_large_folios_and_sockets_raise_no_alarm)
{
    struct accounts accounts = seen_whole(100, 10);
    accounts.kernel.device_bytes[READING] = 900 * MIB;
    accounts.kernel.device_bytes[WRITING] = 200 * MIB;
    accounts.elsewhere[READING] = (struct traffic){1000000, GIB};
    accounts.kernel.calls[READING].calls += 1000000 + 30;
    accounts.kernel.calls[READING].bytes += GIB + 30000;
    expect(audit_judge(&accounts, plain), BYPASS_NONE, 1, 1);
}

TEST(many_small_calls_and_a_few_large_ones_are_both_missed)
{
    struct accounts accounts = seen_whole(1000, 4096);
    accounts.kernel.calls[READING].calls += 3032;
    accounts.kernel.calls[WRITING].bytes += 4096000 + 4 * KIB;
    expect(audit_judge(&accounts, plain), BYPASS_UNKNOWN, 0.25, 0.5);
}

TEST(a_twentieth_missed_is_measured_but_not_partial)
{
    struct accounts accounts = seen_whole(95000, 1);
    accounts.kernel.calls[WRITING].calls += 5000;
    expect(audit_judge(&accounts, plain), BYPASS_NONE, 1, 0.95);
}

TEST(a_rings_requests_count_against_the_way_that_the_device_shows_or_else_both)
{
    struct accounts accounts = seen_whole(100, 4096);
    accounts.submissions = 900;
    expect(audit_judge(&accounts, plain), BYPASS_IO_URING, 0.1, 0.1);
    accounts.kernel.device_bytes[WRITING] = 22 * MIB;
    expect(audit_judge(&accounts, plain), BYPASS_IO_URING, 1, 0.02);
}

TEST(a_ring_of_which_nothing_is_known_is_partial_with_no_figure)
{
    struct accounts accounts = seen_whole(100, 4096);
    struct audit audit = audit_judge(&accounts, (struct signs){true, .has_ring = true});
    assert_int_equal(audit.bypass, BYPASS_IO_URING);
    assert_int_equal(audit.seen[READING], NOT_MEASURED);
}

TEST(pages_made_dirty_through_a_mapping_are_missed_writes)
{
    struct accounts accounts = seen_whole(10, 4096);
    accounts.kernel.device_bytes[WRITING] = 8 * MIB;
    expect(audit_judge(&accounts, plain), BYPASS_NONE, 1, 1);
    expect(audit_judge(&accounts, (struct signs){true, true, false, false}), BYPASS_MAPPING, 1, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(read_ahead_large_folios_and_sockets_raise_no_alarm),
        cmocka_unit_test(many_small_calls_and_a_few_large_ones_are_both_missed),
        cmocka_unit_test(a_twentieth_missed_is_measured_but_not_partial),
        cmocka_unit_test(a_rings_requests_count_against_the_way_that_the_device_shows_or_else_both),
        cmocka_unit_test(a_ring_of_which_nothing_is_known_is_partial_with_no_figure),
        cmocka_unit_test(pages_made_dirty_through_a_mapping_are_missed_writes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
