#include "unit.h"

#include <iolat/instr_time.h>

#include <unistd.h>

TEST(lazy_set_happens_once)
{
    instr_time time;
    INSTR_TIME_SET_ZERO(time);
    assert_true(INSTR_TIME_IS_ZERO(time));
    assert_true(INSTR_TIME_SET_CURRENT_LAZY(time));
    instr_time first = time;
    assert_false(INSTR_TIME_SET_CURRENT_LAZY(time));
    assert_false(INSTR_TIME_GT(time, first));
}

TEST(intervals_add_and_subtract)
{
    instr_time start;
    instr_time end;
    instr_time total;
    INSTR_TIME_SET_ZERO(total);
    INSTR_TIME_SET_CURRENT(start);
    usleep(2000);
    INSTR_TIME_SET_CURRENT_FAST(end);
    assert_true(INSTR_TIME_GT(end, start));
    INSTR_TIME_ACCUM_DIFF(total, end, start);
    INSTR_TIME_SUBTRACT(end, start);
    assert_true(INSTR_TIME_GET_MICROSEC(end) >= 1999);
    INSTR_TIME_ADD(total, end);
    assert_int_equal(total.ticks, 2 * end.ticks);
}

TEST(getters_agree_on_added_nanoseconds)
{
    /* A tick can be 40 ns long on aarch64. */
    instr_time time;
    INSTR_TIME_SET_ZERO(time);
    INSTR_TIME_ADD_NANOSEC(time, 1500000000);
    assert_in_range(INSTR_TIME_GET_NANOSEC(time), 1500000000, 1500000050);
    assert_int_equal(INSTR_TIME_GET_MICROSEC(time), 1500000);
    assert_float_equal(INSTR_TIME_GET_MILLISEC(time), 1500, 1e-3);
    assert_float_equal(INSTR_TIME_GET_DOUBLE(time), 1.5, 1e-6);
    INSTR_TIME_ADD_NANOSEC(time, -2000000000);
    assert_float_equal(INSTR_TIME_GET_DOUBLE(time), -0.5, 1e-6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lazy_set_happens_once),
        cmocka_unit_test(intervals_add_and_subtract),
        cmocka_unit_test(getters_agree_on_added_nanoseconds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
