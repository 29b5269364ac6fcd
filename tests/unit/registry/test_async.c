/* Asynchronous operations that end on another thread, or in another process. */
#include "helpers.h"

#include <pthread.h>
#include <signal.h>

enum {
    DEPTH = 500,
    SIZE = 1 << 20
};

static iolat_registry *registry;
static iolat_async ops[DEPTH];

static void *begin_all(void *unused)
{
    for (size_t i = 0; i < DEPTH; i++)
        iolat_async_begin(registry, 0, &ops[i]);
    return unused;
}

static void *end_all(void *unused)
{
    for (size_t i = 0; i < DEPTH; i++)
        iolat_async_end(&ops[i * 7 % DEPTH], 512);
    return unused;
}

static void *record_one(void *unused)
{
    iolat_record(registry, 0, 1, 0);
    return unused;
}

static void on_a_thread(void *(*work)(void *))
{
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, work, NULL), 0);
    pthread_join(thread, NULL);
}

static uint64_t in_flight(void)
{
    iolat_snapshot *snapshot = take(registry, IOLAT_TOTALS);
    uint64_t count = 0;
    for (size_t i = 0; i < snapshot->flight_count; i++)
        count += snapshot->flights[i].count;
    iolat_snapshot_free(snapshot);
    return count;
}

TEST(a_reaper_ends_them_and_their_places_are_used_again)
{
    need_robust_futexes();
    registry = new_registry(0);
    series_named(registry, "read");
    for (int round = 0; round < 200; round++) {
        begin_all(NULL);
        assert_int_equal(in_flight(), DEPTH);
        on_a_thread(end_all);
        assert_int_equal(in_flight(), 0);
    }
    assert_int_equal(count_now(registry, IOLAT_TOTALS, -1), 200 * DEPTH);
    assert_true(figures_of(registry).used_bytes < 3 << 20);
    iolat_registry_close(registry);
}

TEST(they_still_show_after_their_thread_has_ended_and_others_have_come)
{
    need_robust_futexes();
    registry = new_registry(0);
    series_named(registry, "read");
    on_a_thread(begin_all);
    for (int i = 0; i < 200; i++)
        on_a_thread(record_one);
    assert_int_equal(in_flight(), DEPTH);
    end_all(NULL);
    end_all(NULL);
    assert_int_equal(in_flight(), 0);
    assert_int_equal(count_now(registry, IOLAT_TOTALS, -1), DEPTH + 200);
    iolat_registry_close(registry);
}

/* The second worker has a handle of its own, at another address. */
TEST(a_worker_process_ends_one_in_shared_memory)
{
    need_robust_futexes();
    void *memory = shared_memory(SIZE);
    iolat_async *shared = shared_memory(sizeof *shared);
    registry = iolat_registry_init(memory, SIZE);
    for (int attaches = 0; attaches < 2; attaches++) {
        iolat_async_begin(registry, series_named(registry, "read"), shared);
        usleep(5000);
        assert_int_equal(in_flight(), 1);
        pid_t worker = fork();
        if (!worker) {
            if (attaches) {
                void *elsewhere = mremap(memory, 0, SIZE, MREMAP_MAYMOVE);
                iolat_registry_close(registry);
                munmap(memory, SIZE);
                iolat_registry_attach(elsewhere, SIZE, IOLAT_WRITE);
            }
            iolat_async_end_at(shared, 8192, 16384, "base/1");
            _exit(0);
        }
        expect_success(worker);
        assert_int_equal(in_flight(), 0);
        assert_int_equal(count_now(registry, IOLAT_BY_PROCESS, worker), 1);
    }
    iolat_snapshot *snapshot = take(registry, IOLAT_TOTALS);
    assert_true(iolat_hist_summary(snapshot->entries[0].hist).min_ns >= 4900000);
    assert_string_equal(snapshot->slowest[0].path, "base/1");
    iolat_snapshot_free(snapshot);
    iolat_registry_close(registry);
}

TEST(that_of_a_killed_process_stops_showing_and_can_still_be_ended)
{
    need_robust_futexes();
    iolat_async *shared = shared_memory(sizeof *shared);
    registry = new_registry(0);
    pid_t backend = fork();
    if (!backend) {
        iolat_async_begin(registry, series_named(registry, "read"), shared);
        raise(SIGKILL);
    }
    waitpid(backend, NULL, 0);
    assert_int_equal(in_flight(), 0);
    iolat_async_end(shared, 0);
    assert_int_equal(count_now(registry, IOLAT_TOTALS, -1), 1);
    iolat_registry_close(registry);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_reaper_ends_them_and_their_places_are_used_again),
        cmocka_unit_test(they_still_show_after_their_thread_has_ended_and_others_have_come),
        cmocka_unit_test(a_worker_process_ends_one_in_shared_memory),
        cmocka_unit_test(that_of_a_killed_process_stops_showing_and_can_still_be_ended),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
