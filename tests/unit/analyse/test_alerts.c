/* When a stuck operation is told of. */
#include "analyse/alerts.h"

#include "unit.h"

/* Checks one operation, and tells of it if that is due. */
static struct alert check(struct alerts *alerts, int64_t now_ns, int64_t age_ns, int64_t paused_ns)
{
    static struct operation stuck;
    stuck =
        (struct operation){.latency_ns = WHOLE(age_ns), .paused_ns = {paused_ns > 0, paused_ns}};
    struct alert alert = alerts_check(alerts, (struct operations){&stuck, 1}, now_ns);
    if (alert.oldest)
        alerts_told(alerts, alert.oldest, now_ns);
    return alert;
}

TEST(it_is_told_at_the_stall_age_then_at_each_doubling_and_at_least_each_minute)
{
    static const int64_t expected_s[] = {1, 2, 4, 8, 16, 32, 64, 124, 184, 244};
    struct alerts alerts = {.stall_ns = SECOND};
    uint64_t seed = 1;
    size_t told = 0;
    for (int64_t age_ns = 0; age_ns < 300 * SECOND; age_ns += 10 * MS) {
        /* The age and the time are not read at quite the same moment. */
        int64_t now_ns = 7 * SECOND + age_ns + (int64_t)(draw(&seed) % (40 * MS));
        if (check(&alerts, now_ns, age_ns, 0).oldest) {
            assert_true(told < LENGTH(expected_s));
            assert_int_equal(age_ns, expected_s[told++ % LENGTH(expected_s)] * SECOND);
        }
    }
    assert_int_equal(told, LENGTH(expected_s));
}

TEST(sleeping_for_as_long_as_it_says_misses_no_alert_by_a_nanosecond)
{
    for (uint64_t trial = 1; trial <= 200; trial++) {
        uint64_t seed = trial;
        struct alerts alerts = {.stall_ns = 100 * MS + draw_latency(&seed, 37)};
        int64_t due_ns = alerts.stall_ns;
        int64_t age_ns = (int64_t)(draw(&seed) % (uint64_t)due_ns);
        for (int told = 0; told < 8;) {
            struct alert alert = check(&alerts, age_ns, age_ns, 0);
            assert_int_equal(alert.oldest != NULL, age_ns == due_ns);
            if (alert.oldest) {
                due_ns += min64(due_ns, 60 * SECOND);
                told++;
            }
            assert_in_range(alert.next_ns, 1, min64(alerts.stall_ns, due_ns - age_ns));
            age_ns += alert.next_ns;
        }
    }
}

TEST(another_operation_starts_again_at_the_stall_age)
{
    struct alerts alerts = {.stall_ns = SECOND};
    assert_non_null(check(&alerts, 10 * SECOND, SECOND, 0).oldest);
    assert_null(check(&alerts, 11 * SECOND - 1, SECOND - 1, 0).oldest);
    assert_non_null(check(&alerts, 11 * SECOND, SECOND, 0).oldest);
}

TEST(a_pause_does_not_count_towards_the_age)
{
    struct alerts alerts = {.stall_ns = SECOND};
    struct alert alert = check(&alerts, 5300 * MS, 5300 * MS, 5 * SECOND);
    assert_null(alert.oldest);
    assert_int_equal(alert.next_ns, 700 * MS);
    assert_non_null(check(&alerts, 6 * SECOND, 6 * SECOND, 5 * SECOND).oldest);
}

TEST(a_pause_does_not_put_off_the_next_alert)
{
    const int64_t paused_ns = 3600 * SECOND;
    struct alerts alerts = {.stall_ns = SECOND};
    for (int64_t stuck_s = 1; stuck_s <= 8; stuck_s++) {
        int64_t age_ns = paused_ns + stuck_s * SECOND;
        bool has_doubled = (stuck_s & (stuck_s - 1)) == 0;
        assert_int_equal(check(&alerts, age_ns, age_ns, paused_ns).oldest != NULL, has_doubled);
    }
}

TEST(the_oldest_speaks_for_all_that_are_in_flight)
{
    struct alerts alerts = {.stall_ns = SECOND};
    struct operation flights[] = {{.latency_ns = WHOLE(2 * SECOND), .count = WHOLE(30)},
                                  {.latency_ns = WHOLE(3 * SECOND)},
                                  {.latency_ns = WHOLE(MS)}};
    struct alert alert = alerts_check(&alerts, (struct operations){flights, 3}, 0);
    assert_ptr_equal(alert.oldest, &flights[1]);
    assert_int_equal(alert.in_flight, 32);
    alert = alerts_check(&alerts, (struct operations){0}, 0);
    assert_null(alert.oldest);
    assert_int_equal(alert.next_ns, SECOND);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(
            it_is_told_at_the_stall_age_then_at_each_doubling_and_at_least_each_minute),
        cmocka_unit_test(sleeping_for_as_long_as_it_says_misses_no_alert_by_a_nanosecond),
        cmocka_unit_test(another_operation_starts_again_at_the_stall_age),
        cmocka_unit_test(a_pause_does_not_count_towards_the_age),
        cmocka_unit_test(a_pause_does_not_put_off_the_next_alert),
        cmocka_unit_test(the_oldest_speaks_for_all_that_are_in_flight),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
