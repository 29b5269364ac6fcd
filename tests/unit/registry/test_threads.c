/* Threads that race. The suite also builds this with ThreadSanitizer. */
#include "helpers.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/time.h>

static iolat_registry *registry;
static pthread_barrier_t barrier;

static void start(pthread_t *threads, size_t count, void *(*run)(void *))
{
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 256 << 10);
    for (size_t i = 0; i < count; i++)
        assert_int_equal(pthread_create(&threads[i], &small, run, NULL), 0);
    pthread_attr_destroy(&small);
}

static void join(pthread_t *threads, size_t count)
{
    for (size_t i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}

enum {
    SERIES = 5,
    OPERATIONS = 300 * SERIES
};

static void *record_some(void *argument)
{
    static uint64_t threads_started;
    uint64_t seed = __atomic_add_fetch(&threads_started, 1, __ATOMIC_RELAXED);
    for (int i = 0; i < SERIES; i++) {
        int series = series_named(registry, (char[]){(char)('a' + i), 0});
        for (int j = 0; j < OPERATIONS / SERIES / 3; j++) {
            iolat_async async;
            iolat_async_begin(registry, series, &async);
            iolat_record(registry, series, draw_latency(&seed, 12), 1);
            iolat_end(iolat_begin(registry, series), 1);
            iolat_async_end(&async, 1);
        }
    }
    return argument;
}

TEST(totals_only_grow_and_end_exact_as_threads_come_and_go)
{
    pthread_t threads[8];
    uint64_t seen = 0;
    registry = new_registry(0);
    for (int round = 0; round < 25; round++) {
        start(threads, 8, record_some);
        for (int i = 0; i < 3; i++) {
            uint64_t count = count_now(registry, (iolat_split)i, -1);
            assert_true(count >= seen);
            seen = count;
        }
        join(threads, 8);
    }
    assert_int_equal(count_now(registry, IOLAT_TOTALS, -1), 200 * OPERATIONS);
    assert_int_equal(count_now(registry, IOLAT_BY_THREAD, -1), 200 * OPERATIONS);
    assert_int_equal(figures_of(registry).entry_count, SERIES);
    assert_int_equal(figures_of(registry).writers, 0);
    iolat_registry_close(registry);
}

TEST(a_reused_slot_shows_only_its_new_threads_counts)
{
    pthread_t thread;
    need_robust_futexes();
    registry = new_registry(0);
    for (int i = 0; i < 100; i++) {
        start(&thread, 1, record_some);
        join(&thread, 1);
    }
    iolat_snapshot *snapshot = take(registry, IOLAT_BY_THREAD);
    for (size_t i = 0; i < snapshot->entry_count; i++)
        if (snapshot->entries[i].owner.tid)
            assert_int_equal(iolat_hist_count(snapshot->entries[i].hist), OPERATIONS / SERIES);
    assert_int_equal(count_in(snapshot, getpid()), 64 * OPERATIONS);
    assert_int_equal(count_in(snapshot, 0), 36 * OPERATIONS);
    iolat_snapshot_free(snapshot);
    iolat_registry_close(registry);
}

TEST(resets_that_race_with_writers_leave_later_counts_exact)
{
    pthread_t threads[8];
    registry = new_registry(0);
    for (int round = 0; round < 12; round++) {
        start(threads, 8, record_some);
        assert_int_equal(iolat_registry_reset(registry), 0);
        join(threads, 8);
        assert_int_equal(count_now(registry, IOLAT_BY_THREAD, -1),
                         count_now(registry, IOLAT_TOTALS, -1));
    }
    iolat_registry_reset(registry);
    start(threads, 8, record_some);
    join(threads, 8);
    assert_int_equal(count_now(registry, IOLAT_TOTALS, -1), 8 * OPERATIONS);
    assert_int_equal(count_now(registry, IOLAT_BY_PROCESS, -1), 8 * OPERATIONS);
    iolat_registry_close(registry);
}

static void *record_and_wait(void *argument)
{
    record_some(argument);
    pthread_barrier_wait(&barrier);
    pthread_barrier_wait(&barrier);
    return NULL;
}

TEST(more_threads_than_slots_are_accounted_for_and_outlive_the_handle)
{
    pthread_t threads[80];
    need_robust_futexes();
    registry = new_registry(512 << 10);
    pthread_barrier_init(&barrier, NULL, 81);
    start(threads, 80, record_and_wait);
    pthread_barrier_wait(&barrier);
    iolat_snapshot figures = figures_of(registry);
    assert_true(figures.crowded);
    assert_int_equal(figures.writers, 64);
    assert_int_equal(count_now(registry, IOLAT_TOTALS, -1) + figures.lost, 80 * OPERATIONS);
    iolat_registry_close(registry);
    pthread_barrier_wait(&barrier);
    join(threads, 80);
    pthread_barrier_destroy(&barrier);
}

static void *abandon_an_operation(void *argument)
{
    iolat_begin(registry, series_named(registry, "read"));
    return argument;
}

TEST(a_thread_that_ends_leaves_nothing_in_flight)
{
    pthread_t thread;
    registry = new_registry(0);
    start(&thread, 1, abandon_an_operation);
    join(&thread, 1);
    assert_int_equal(figures_of(registry).flight_count, 0);
    iolat_registry_close(registry);
}

static int handled;

static void record_in_handler(int signal_number)
{
    (void)signal_number;
    iolat_record(registry, 0, 1000, 0);
    IOLAT_STORE(handled, IOLAT_LOAD(handled) + 1);
}

TEST(a_signal_handler_can_interrupt_a_record_of_the_same_series)
{
    registry = new_registry(0);
    int reads = series_named(registry, "read");
    uint64_t recorded = 1;
    iolat_record(registry, reads, 1000, 0);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = record_in_handler}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, NULL);
    for (; IOLAT_LOAD(handled) < 1000; recorded++)
        iolat_record(registry, reads, 1000, 0);
    signal(SIGALRM, SIG_IGN);
    setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
    assert_int_equal(count_now(registry, IOLAT_TOTALS, -1), recorded + (uint64_t)handled);
    iolat_registry_close(registry);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(totals_only_grow_and_end_exact_as_threads_come_and_go),
        cmocka_unit_test(a_reused_slot_shows_only_its_new_threads_counts),
        cmocka_unit_test(resets_that_race_with_writers_leave_later_counts_exact),
        cmocka_unit_test(more_threads_than_slots_are_accounted_for_and_outlive_the_handle),
        cmocka_unit_test(a_thread_that_ends_leaves_nothing_in_flight),
        cmocka_unit_test(a_signal_handler_can_interrupt_a_record_of_the_same_series),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
