/* The clock is chosen once a process, so each case runs in a child that has not yet chosen. */
#include "unit.h"

#include <iolat/iolat.h>

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static bool holds_in_child(bool (*claim)(void), const char *iolat_clock_setting)
{
    int status;
    pid_t child = fork();
    if (child == 0) {
        setenv("IOLAT_CLOCK", iolat_clock_setting, 1);
        _exit(!claim());
    }
    return waitpid(child, &status, 0) == child && status == 0;
}

static int64_t kernel_ns(void)
{
    struct timespec now;
    bool on_counter = iolat_clock_init().scale > 0;
    clock_gettime(on_counter ? CLOCK_MONOTONIC_RAW : CLOCK_MONOTONIC, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

/* The kernel's readings bracket ours, so being descheduled can only widen the bounds. */
static bool agrees_with_kernel(void)
{
    int64_t outer_ns = -kernel_ns();
    iolat_time start = iolat_now_ordered();
    int64_t inner_ns = -kernel_ns();
    usleep(100000);
    inner_ns += kernel_ns();
    double ns = (double)iolat_between_ns(start, iolat_now_ordered());
    outer_ns += kernel_ns();
    return ns > (double)inner_ns * (1 - 50e-6) && ns < (double)outer_ns * (1 + 50e-6);
}

TEST(each_source_is_within_50_ppm_of_the_kernel)
{
    assert_true(holds_in_child(agrees_with_kernel, "auto"));
    assert_true(holds_in_child(agrees_with_kernel, "monotonic"));
}

static void *first_use(void *clock)
{
    errno = EDOM;
    bool sound = iolat_elapsed_ns(iolat_now()) >= 0 && errno == EDOM;
    *(iolat_clock *)clock = iolat_clock_init();
    return sound ? clock : NULL;
}

static bool threads_agree(void)
{
    enum {
        THREADS = 8
    };
    pthread_t threads[THREADS];
    iolat_clock clocks[THREADS];
    bool agree = true;
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, first_use, &clocks[i]);
    for (int i = 0; i < THREADS; i++) {
        void *sound;
        pthread_join(threads[i], &sound);
        agree = agree && sound && clocks[i].scale == clocks[0].scale;
    }
    return agree;
}

TEST(racing_threads_get_one_clock_with_no_init_call)
{
    for (int round = 0; round < 10; round++)
        assert_true(holds_in_child(threads_agree, ""));
}

static iolat_time before_fork;
static iolat_clock parents_clock;

static bool continues_parents_clock(void)
{
    return iolat_elapsed_ns(before_fork) > 0 && iolat_clock_init().scale == parents_clock.scale;
}

static bool survives_fork(void)
{
    before_fork = iolat_now();
    parents_clock = iolat_clock_init();
    return holds_in_child(continues_parents_clock, "monotonic");
}

TEST(the_source_never_changes_after_fork)
{
    assert_true(holds_in_child(survives_fork, "auto"));
}

static bool is_monotonic_by_request(void)
{
    return strcmp(iolat_clock_name(iolat_clock_init()), "monotonic") == 0 &&
           strstr(iolat_clock_reason(), "IOLAT_CLOCK");
}

TEST(environment_overrides_the_choice)
{
    assert_true(holds_in_child(is_monotonic_by_request, " Monotonic\r"));
    assert_true(holds_in_child(is_monotonic_by_request, "sundial"));
}

static bool adopts_once(void)
{
    iolat_clock other = {123456789};
    return iolat_clock_adopt((iolat_clock){0}) == -EINVAL && iolat_clock_adopt(other) == 0 &&
           iolat_clock_adopt((iolat_clock){IOLAT_SCALE_MONOTONIC}) == -EBUSY &&
           iolat_clock_init().scale == other.scale;
}

TEST(a_clock_can_be_adopted_only_before_the_choice)
{
    assert_true(holds_in_child(adopts_once, ""));
}

TEST(conversion_holds_for_a_century_in_both_directions)
{
    const int64_t century_ns = INT64_C(3155760000000000000);
    iolat_clock two_ghz = {INT64_C(1) << (IOLAT_CLOCK_SHIFT - 1)};
    iolat_time early = {5};
    iolat_time late = {5 + 2 * century_ns};
    assert_int_equal(iolat_clock_between_ns(two_ghz, early, late), century_ns);
    assert_int_equal(iolat_clock_between_ns(two_ghz, late, early), -century_ns);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_source_is_within_50_ppm_of_the_kernel),
        cmocka_unit_test(racing_threads_get_one_clock_with_no_init_call),
        cmocka_unit_test(the_source_never_changes_after_fork),
        cmocka_unit_test(environment_overrides_the_choice),
        cmocka_unit_test(a_clock_can_be_adopted_only_before_the_choice),
        cmocka_unit_test(conversion_holds_for_a_century_in_both_directions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
