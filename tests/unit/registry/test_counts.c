/* One thread's view of a registry. */
#include "helpers.h"

#include <fcntl.h>
#include <stdio.h>

static void assert_same_histograms(const iolat_hist *actual, const iolat_hist *expected)
{
    for (size_t i = 0; i < iolat_layout_buckets(IOLAT_LAYOUT_REGISTRY); i++)
        assert_int_equal(iolat_hist_bucket(actual, i), iolat_hist_bucket(expected, i));
    assert_int_equal(iolat_hist_summary(actual).sum_ns, iolat_hist_summary(expected).sum_ns);
}

TEST(a_series_holds_what_a_plain_histogram_would)
{
    iolat_registry *registry = new_registry(0);
    iolat_hist *expected = iolat_hist_new(IOLAT_LAYOUT_REGISTRY);
    int reads = series_named(registry, "read");
    uint64_t seed = 1;
    for (int round = 0; round < 200; round++) {
        for (int i = 0; i < round; i++) {
            int64_t ns = draw(&seed) % 50 ? draw_latency(&seed, 44) : -5;
            iolat_record(registry, reads, ns, 8192);
            iolat_hist_record(expected, ns);
        }
        iolat_snapshot *snapshot = take(registry, IOLAT_TOTALS);
        iolat_summary got = iolat_hist_summary(snapshot->entries[0].hist);
        iolat_summary wanted = iolat_hist_summary(expected);
        assert_same_histograms(snapshot->entries[0].hist, expected);
        assert_int_equal(got.min_ns, wanted.min_ns);
        assert_int_equal(got.max_ns, wanted.max_ns);
        assert_int_equal(got.backward_steps, wanted.backward_steps);
        assert_false(got.extremes_are_bounds);
        assert_int_equal(snapshot->entries[0].bytes, wanted.count * 8192);
        iolat_snapshot_free(snapshot);
    }
    iolat_hist_free(expected);
    iolat_registry_close(registry);
}

TEST(the_sum_saturates)
{
    iolat_registry *registry = new_registry(0);
    for (int i = 0; i < 5; i++)
        iolat_record(registry, series_named(registry, "read"), INT64_MAX, 0);
    iolat_snapshot *snapshot = take(registry, IOLAT_TOTALS);
    iolat_summary summary = iolat_hist_summary(snapshot->entries[0].hist);
    assert_true(summary.sum_saturated);
    assert_int_equal(summary.max_ns, INT64_MAX);
    iolat_snapshot_free(snapshot);
    iolat_registry_close(registry);
}

TEST(labels_name_a_series_in_any_order)
{
    iolat_registry *registry = new_registry(0);
    iolat_label labels[] = {{"io_type", "read"}, {"object", "wal"}, {"backend_type", "startup"}};
    int first = iolat_registry_series(registry, labels, 3);
    assert_int_equal(iolat_registry_pg_series(registry, IOLAT_BACKEND_STARTUP, IOLAT_OBJECT_WAL,
                                              NULL, IOLAT_IO_READ),
                     first);
    assert_int_equal(iolat_registry_series(registry, labels, 2), first + 1);
    iolat_snapshot *snapshot = take(registry, IOLAT_TOTALS);
    assert_int_equal(snapshot->entry_count, 2);
    assert_string_equal(iolat_labels_get(snapshot->entries[0].labels, "object"), "wal");
    assert_null(iolat_labels_get(snapshot->entries[1].labels, "backend_type"));
    iolat_snapshot_free(snapshot);
    iolat_registry_close(registry);
}

TEST(bad_labels_are_refused_and_their_operations_count_as_lost)
{
    iolat_registry *registry = new_registry(0);
    char value[IOLAT_LABELS_SIZE] = "";
    iolat_label twice[] = {{"a", "1"}, {"a", "2"}};
    assert_int_equal(iolat_registry_series(registry, twice, 2), -EINVAL);
    assert_int_equal(iolat_registry_series(registry, &(iolat_label){"", "1"}, 1), -EINVAL);
    memset(value, 'x', sizeof value - 4);
    assert_int_equal(iolat_registry_series(registry, &(iolat_label){"a", value}, 1), 0);
    assert_int_equal(iolat_registry_series(registry, &(iolat_label){"ab", value}, 1), -E2BIG);
    iolat_end(iolat_begin(registry, -E2BIG), 0);
    iolat_record(registry, 7, 100, 0);
    assert_int_equal(figures_of(registry).lost, 2);
    iolat_registry_close(registry);
}

TEST(wrappers_keep_the_return_value_and_errno)
{
    iolat_registry *registry = new_registry(0);
    int series = series_named(registry, "any");
    int fd = memfd_create("data", 0);
    char text[8] = "";
    errno = EDOM;
    assert_int_equal(iolat_pwrite(registry, series, fd, "hello", 5, 0), 5);
    assert_int_equal(iolat_pread(registry, series, fd, text, 7, 1), 4);
    assert_int_equal(iolat_fsync(registry, series, fd), 0);
    assert_int_equal(iolat_fdatasync(registry, series, fd), 0);
    assert_int_equal(errno, EDOM);
    assert_string_equal(text, "ello");
    assert_int_equal(iolat_pread(registry, series, -1, text, 7, 0), -1);
    assert_int_equal(errno, EBADF);

    iolat_snapshot *snapshot = take(registry, IOLAT_TOTALS);
    assert_int_equal(count_in(snapshot, -1), 4);
    assert_int_equal(snapshot->entries[0].bytes, 9);
    assert_int_equal(snapshot->entries[0].errors, 1);
    iolat_snapshot_free(snapshot);
    iolat_registry_close(registry);
    close(fd);
}

TEST(an_operation_shows_with_its_age_until_it_ends)
{
    need_robust_futexes();
    iolat_registry *registry = new_registry(0);
    series_named(registry, "read");
    iolat_op op = iolat_begin(registry, series_named(registry, "fsync"));
    usleep(20000);
    iolat_snapshot *snapshot = take(registry, IOLAT_TOTALS);
    assert_int_equal(snapshot->flight_count, 1);
    assert_in_range(snapshot->flights[0].age_ns, 19000000, 60000000000);
    assert_int_equal(snapshot->flights[0].owner.pid, getpid());
    assert_string_equal(iolat_labels_get(snapshot->flights[0].labels, "io_type"), "fsync");
    iolat_snapshot_free(snapshot);

    iolat_end(op, 0);
    iolat_cancel(iolat_begin(registry, 0));
    snapshot = take(registry, IOLAT_TOTALS);
    assert_int_equal(snapshot->flight_count, 0);
    assert_int_equal(count_in(snapshot, -1), 1);
    assert_true(iolat_hist_summary(snapshot->entries[1].hist).min_ns >= 19000000);
    iolat_snapshot_free(snapshot);
    iolat_registry_close(registry);
}

TEST(readers_see_the_oldest_of_many_operations_that_end_in_any_order)
{
    enum {
        DEPTH = 40
    };
    need_robust_futexes();
    iolat_registry *registry = new_registry(0);
    iolat_async ops[DEPTH];
    bool ended[DEPTH] = {false};
    uint64_t seed = 2;
    for (int i = 0; i < DEPTH; i++)
        iolat_async_begin(registry, series_named(registry, (char[]){(char)('A' + i), 0}), &ops[i]);
    for (int left = DEPTH, oldest = 0; left; left--) {
        while (ended[oldest])
            oldest++;
        iolat_snapshot *snapshot = take(registry, IOLAT_TOTALS);
        assert_int_equal(snapshot->flight_count, left);
        assert_true(snapshot->flights[0].series == oldest ||
                    snapshot->flights[0].age_ns == snapshot->flights[1].age_ns);
        assert_int_equal(snapshot->flights[0].count, 1);
        iolat_snapshot_free(snapshot);
        size_t next = draw(&seed) % DEPTH;
        while (ended[next])
            next = (next + 1) % DEPTH;
        iolat_async_end(&ops[next], 512);
        ended[next] = true;
    }
    assert_int_equal(figures_of(registry).flight_count, 0);
    assert_int_equal(count_now(registry, IOLAT_TOTALS, -1), DEPTH);
    iolat_registry_close(registry);
}

TEST(nothing_is_counted_while_timing_is_off_not_even_time)
{
    iolat_registry *registry = new_registry(0);
    int reads = series_named(registry, "read");
    iolat_registry_set_timing(registry, false);
    int64_t elapsed_ns = figures_of(registry).elapsed_ns;
    iolat_end(iolat_begin(registry, reads), 0);
    iolat_record(registry, reads, 100, 0);
    usleep(2000);
    assert_int_equal(figures_of(registry).elapsed_ns, elapsed_ns);
    assert_int_equal(count_now(registry, IOLAT_TOTALS, -1), 0);
    iolat_registry_set_timing(registry, true);
    iolat_end(iolat_begin(registry, reads), 0);
    assert_int_equal(count_now(registry, IOLAT_TOTALS, -1), 1);
    iolat_registry_close(registry);
}

TEST(a_reset_leaves_only_what_follows_it)
{
    iolat_registry *registry = new_registry(0);
    iolat_hist *expected = iolat_hist_new(IOLAT_LAYOUT_REGISTRY);
    int reads = series_named(registry, "read");
    uint64_t seed = 3;
    for (int round = 0; round < 20; round++) {
        int64_t before_ns = figures_of(registry).reset_unix_ns;
        iolat_record(registry, reads, 1000000000, -1);
        iolat_record(registry, reads, 1000000000, 1);
        iolat_record(registry, -1, 1, 1);
        assert_int_equal(iolat_registry_reset(registry), 0);
        iolat_hist_reset(expected);
        for (int i = 0; i < 100; i++) {
            int64_t ns = draw_latency(&seed, 20);
            iolat_record(registry, reads, ns, 1);
            iolat_hist_record(expected, ns);
        }
        iolat_snapshot *snapshot = take(registry, round % 2 ? IOLAT_TOTALS : IOLAT_BY_THREAD);
        iolat_summary summary = iolat_hist_summary(snapshot->entries[0].hist);
        assert_int_equal(snapshot->entry_count, 1);
        assert_same_histograms(snapshot->entries[0].hist, expected);
        assert_true(summary.extremes_are_bounds && summary.max_ns <= 1 << 20);
        assert_int_equal(snapshot->entries[0].bytes, 100);
        assert_int_equal(snapshot->entries[0].errors + snapshot->lost, 0);
        assert_true(snapshot->reset_unix_ns > before_ns);
        iolat_snapshot_free(snapshot);
    }
    iolat_hist_free(expected);
    iolat_registry_close(registry);
}

TEST(a_full_registry_accounts_for_every_operation)
{
    iolat_registry *registry = new_registry(IOLAT_REGISTRY_MIN_SIZE);
    uint64_t seed = 4;
    for (int i = 0; i < 10000; i++) {
        char name[16];
        sprintf(name, "%d", i % 100);
        iolat_record(registry, series_named(registry, name), draw_latency(&seed, 30), 0);
    }
    iolat_snapshot figures = figures_of(registry);
    assert_true(figures.crowded && figures.lost > 0);
    assert_int_equal(count_now(registry, IOLAT_TOTALS, -1) + figures.lost, 10000);
    iolat_registry_close(registry);
}

TEST(a_thread_can_record_into_several_registries)
{
    iolat_registry *registries[3];
    for (size_t i = 0; i < 3; i++)
        series_named(registries[i] = new_registry(0), "read");
    for (size_t round = 0; round < 3; round++)
        for (size_t i = round; i < 3; i++)
            iolat_end(iolat_begin(registries[i], 0), 0);
    for (size_t i = 0; i < 3; i++) {
        assert_int_equal(count_now(registries[i], IOLAT_TOTALS, -1), i + 1);
        iolat_registry_close(registries[i]);
    }
}

TEST(supplied_memory_works_at_any_address)
{
    enum {
        SIZE = 1 << 20
    };
    int fd = memfd_create("engine", 0);
    assert_int_equal(ftruncate(fd, SIZE), 0);
    void *here = mmap(NULL, SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    void *there = mmap(NULL, SIZE, PROT_READ, MAP_SHARED, fd, 0);
    iolat_registry *writer = iolat_registry_init(memset(here, 0xff, SIZE), SIZE);
    iolat_registry *reader = iolat_registry_attach(there, SIZE, IOLAT_READ);
    iolat_record(writer, series_named(writer, "read"), 100, 0);
    iolat_record(reader, 0, 100, 0);
    assert_int_equal(count_now(reader, IOLAT_TOTALS, -1), 1);
    assert_int_equal(iolat_registry_reset(reader), -EACCES);
    iolat_registry_close(writer);
    assert_int_equal(figures_of(reader).writers, 0);
    iolat_registry_close(reader);
    munmap(here, SIZE);
    munmap(there, SIZE);
    close(fd);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_series_holds_what_a_plain_histogram_would),
        cmocka_unit_test(the_sum_saturates),
        cmocka_unit_test(labels_name_a_series_in_any_order),
        cmocka_unit_test(bad_labels_are_refused_and_their_operations_count_as_lost),
        cmocka_unit_test(wrappers_keep_the_return_value_and_errno),
        cmocka_unit_test(an_operation_shows_with_its_age_until_it_ends),
        cmocka_unit_test(readers_see_the_oldest_of_many_operations_that_end_in_any_order),
        cmocka_unit_test(nothing_is_counted_while_timing_is_off_not_even_time),
        cmocka_unit_test(a_reset_leaves_only_what_follows_it),
        cmocka_unit_test(a_full_registry_accounts_for_every_operation),
        cmocka_unit_test(a_thread_can_record_into_several_registries),
        cmocka_unit_test(supplied_memory_works_at_any_address),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
