/* Processes that fork, exec, crowd in and get killed. */
#include "helpers.h"

#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <time.h>

/* A sanitizer makes a fork ten times as dear. */
#ifdef IOLAT_SANITIZED
enum {
    SHORT_LIVED = 2000
};
#else
enum {
    SHORT_LIVED = 100000
};
#endif

/* A child that a failed test does not leave behind. */
static pid_t spawn(void)
{
    pid_t child = fork();
    assert_true(child >= 0);
    if (!child)
        prctl(PR_SET_PDEATHSIG, SIGKILL);
    return child;
}

static void kill_and_reap(pid_t child)
{
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);
}

static void record_many(iolat_registry *registry, int count)
{
    for (int i = 0; i < count; i++)
        iolat_record(registry, 0, 1000 + i % 100, 1);
}

static iolat_registry *registry_of_reads(void)
{
    need_robust_futexes();
    iolat_registry *registry = new_registry(0);
    assert_int_equal(series_named(registry, "read"), 0);
    return registry;
}

TEST(a_forked_child_counts_under_its_own_pid_and_name)
{
    iolat_registry *registry = registry_of_reads();
    iolat_async inherited;
    iolat_async_begin(registry, 0, &inherited);
    pid_t child = spawn();
    if (!child) {
        prctl(PR_SET_NAME, "backend");
        record_many(registry, 300000);
        iolat_async_end(&inherited, 0);
        _exit(0);
    }
    record_many(registry, 500000);
    expect_success(child);
    iolat_snapshot *snapshot = take(registry, IOLAT_BY_PROCESS);
    assert_int_equal(count_in(snapshot, child), 300000);
    assert_int_equal(count_in(snapshot, getpid()), 500000);
    assert_string_equal(snapshot->entries[child > getpid()].owner.process, "backend");
    assert_int_equal(snapshot->writers, 1);
    assert_int_equal(snapshot->flight_count, 1);
    iolat_snapshot_free(snapshot);
    iolat_async_cancel(&inherited);
    iolat_registry_close(registry);
}

TEST(a_child_of_a_raw_clone_stays_out_of_its_parents_counters)
{
    iolat_registry *registry = registry_of_reads();
    record_many(registry, 1);
    pid_t child = (pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
    record_many(registry, 500000);
    if (!child)
        _exit(0);
    expect_success(child);
    assert_int_equal(count_now(registry, IOLAT_BY_PROCESS, getpid()), 500001);
    assert_int_equal(count_now(registry, IOLAT_TOTALS, -1), 1000001);
    iolat_registry_close(registry);
}

static void wait_for_flights(const iolat_registry *registry, size_t count)
{
    for (int tries = 0; figures_of(registry).flight_count != count; tries++) {
        assert_true(tries < 30000);
        usleep(1000);
    }
}

static _Noreturn void hang_in_flight(iolat_registry *registry)
{
    iolat_begin(registry, 0);
    for (;;)
        pause();
}

TEST(neither_a_zombie_nor_a_program_that_took_over_the_pid_shows_as_stuck)
{
    iolat_registry *registry = registry_of_reads();
    pid_t zombie = spawn();
    if (!zombie)
        hang_in_flight(registry);
    wait_for_flights(registry, 1);
    kill(zombie, SIGKILL);
    wait_for_flights(registry, 0);

    pid_t replaced = spawn();
    if (!replaced) {
        record_many(registry, 1);
        iolat_begin(registry, 0);
        execlp("sleep", "sleep", "600", NULL);
        _exit(1);
    }
    while (!count_now(registry, IOLAT_TOTALS, -1) || figures_of(registry).writers)
        usleep(1000);
    assert_int_equal(figures_of(registry).flight_count, 0);
    assert_int_equal(waitpid(replaced, NULL, WNOHANG), 0);
    kill_and_reap(replaced);
    kill_and_reap(zombie);
    iolat_registry_close(registry);
}

TEST(a_writer_in_another_pid_namespace_is_judged_rightly)
{
    iolat_registry *registry = registry_of_reads();
    int *refused = shared_memory(sizeof *refused);
    pid_t outside = spawn();
    if (!outside) {
        IOLAT_STORE(*refused, unshare(CLONE_NEWPID) && unshare(CLONE_NEWUSER | CLONE_NEWPID));
        if (!spawn())
            hang_in_flight(registry);
        for (;;)
            pause();
    }
    wait_for_flights(registry, 1);
    iolat_snapshot *snapshot = take(registry, IOLAT_TOTALS);
    int32_t pid = snapshot->flights[0].owner.pid;
    iolat_snapshot_free(snapshot);
    kill_and_reap(outside);
    wait_for_flights(registry, 0); /* although there is always a pid 1 here */
    iolat_registry_close(registry);
    if (IOLAT_LOAD(*refused)) {
        print_message("pid namespaces are not allowed here\n");
        skip();
    }
    assert_int_equal(pid, 1);
}

static void run_short_lived(iolat_registry *registry, int count)
{
    for (int i = 0; i < count; i++) {
        pid_t child = fork();
        if (!child) {
            record_many(registry, 3);
            _exit(0);
        }
        expect_success(child);
    }
}

TEST(a_thousand_live_writers_and_a_stream_of_short_lived_ones_fit_and_add_up)
{
    static pid_t live[1000];
    iolat_registry *registry = registry_of_reads();
    for (size_t i = 0; i < 1000; i++) {
        if (!(live[i] = spawn())) {
            record_many(registry, 10);
            hang_in_flight(registry);
        }
    }
    wait_for_flights(registry, 1000);
    run_short_lived(registry, 100);
    size_t used_bytes = figures_of(registry).used_bytes;
    run_short_lived(registry, SHORT_LIVED - 100);

    iolat_snapshot *snapshot = take(registry, IOLAT_BY_PROCESS);
    assert_int_equal(count_in(snapshot, -1), 1000 * 10 + SHORT_LIVED * 3);
    assert_int_equal(snapshot->used_bytes, used_bytes);
    assert_true(used_bytes < 3 << 20);
    assert_int_equal(snapshot->writers, 1000);
    assert_false(snapshot->crowded);
    for (size_t i = 0; i < 1000; i++) {
        assert_int_equal(count_in(snapshot, live[i]), 10);
        kill_and_reap(live[i]);
    }
    iolat_snapshot_free(snapshot);
    iolat_registry_close(registry);
}

TEST(the_default_size_holds_a_hundred_connections_with_twenty_busy_series_each)
{
    iolat_registry *registry = registry_of_reads();
    pid_t backends[110];
    for (size_t i = 0; i < 110; i++) {
        if ((backends[i] = spawn()))
            continue;
        for (char name = 'a'; name <= (char)'t'; name++)
            for (int doubling = 0; doubling < 12; doubling++)
                iolat_record(registry, series_named(registry, (char[]){name, 0}), 2000 << doubling,
                             0);
        hang_in_flight(registry);
    }
    wait_for_flights(registry, 110);
    assert_false(figures_of(registry).crowded);
    for (size_t i = 0; i < 110; i++)
        kill_and_reap(backends[i]);
    iolat_registry_close(registry);
}

/* The kernel sends the SIGKILL, so it lands on any instruction, even among the first. */
static _Noreturn void record_until_killed(iolat_registry *registry, uint64_t seed, uint64_t *done)
{
    timer_t timer;
    timer_create(CLOCK_MONOTONIC,
                 &(struct sigevent){.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGKILL}, &timer);
    timer_settime(timer, 0,
                  &(struct itimerspec){.it_value.tv_nsec = 1 + draw_latency(&seed, 6) * 8000},
                  NULL);
    for (uint64_t count = 1;; count++) {
        if (count % 2)
            iolat_end(iolat_begin(registry, 0), 1);
        else
            iolat_record(registry, 0, draw_latency(&seed, 30), 1);
        __atomic_store_n(done, count, __ATOMIC_RELEASE);
    }
}

TEST(a_killed_writer_loses_at_most_its_last_operation_and_leaves_nothing_stuck)
{
    iolat_registry *registry = registry_of_reads();
    uint64_t *done = shared_memory(sizeof *done);
    uint64_t total = 0;
    uint64_t seed = 5;
    for (int i = 0; i < 1000; i++) {
        *done = 0;
        draw(&seed);
        pid_t child = spawn();
        if (!child)
            record_until_killed(registry, seed, done);
        assert_true(count_now(registry, IOLAT_TOTALS, -1) >= total);
        waitpid(child, NULL, 0);
        iolat_snapshot *snapshot = take(registry, IOLAT_BY_PROCESS);
        uint64_t gained = count_in(snapshot, -1) - total;
        assert_in_range(gained, *done, *done + 1);
        assert_int_equal(count_in(snapshot, child), gained);
        assert_int_equal(snapshot->flight_count + snapshot->writers + snapshot->lost, 0);
        total += gained;
        iolat_snapshot_free(snapshot);
    }
    assert_true(total > 1000);
    iolat_registry_close(registry);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_forked_child_counts_under_its_own_pid_and_name),
        cmocka_unit_test(a_child_of_a_raw_clone_stays_out_of_its_parents_counters),
        cmocka_unit_test(neither_a_zombie_nor_a_program_that_took_over_the_pid_shows_as_stuck),
        cmocka_unit_test(a_writer_in_another_pid_namespace_is_judged_rightly),
        cmocka_unit_test(a_thousand_live_writers_and_a_stream_of_short_lived_ones_fit_and_add_up),
        cmocka_unit_test(the_default_size_holds_a_hundred_connections_with_twenty_busy_series_each),
        cmocka_unit_test(a_killed_writer_loses_at_most_its_last_operation_and_leaves_nothing_stuck),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
