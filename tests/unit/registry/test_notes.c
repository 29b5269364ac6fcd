/* The slowest operations, errnos, and the names of processes that have ended. */
#include "helpers.h"

#include <stdio.h>
#include <sys/prctl.h>
#include <time.h>

static int descending(const void *a, const void *b)
{
    return (*(const int64_t *)a < *(const int64_t *)b) -
           (*(const int64_t *)a > *(const int64_t *)b);
}

TEST(the_slowest_are_exactly_the_ten_slowest_since_the_last_reset)
{
    iolat_registry *registry = new_registry(0);
    uint64_t seed = 1;
    for (unsigned bits = 40; bits > 16; bits--) {
        int64_t all_ns[2000];
        for (size_t i = 0; i < 2000; i++)
            iolat_record(registry, series_named(registry, "read"),
                         all_ns[i] = draw_latency(&seed, bits), 512);
        qsort(all_ns, 2000, sizeof *all_ns, descending);
        iolat_snapshot *snapshot = take(registry, IOLAT_TOTALS);
        assert_int_equal(snapshot->slowest_count, IOLAT_SLOWEST);
        for (size_t i = 0; i < IOLAT_SLOWEST; i++)
            assert_int_equal(snapshot->slowest[i].latency_ns, all_ns[i]);
        iolat_snapshot_free(snapshot);
        iolat_registry_reset(registry);
    }
    assert_int_equal(figures_of(registry).slowest_count, 0);
    iolat_registry_close(registry);
}

TEST(of_quick_ones_only_the_slowest_is_kept)
{
    iolat_registry *registry = new_registry(0);
    for (int64_t i = 0; i < 1000; i++)
        iolat_record(registry, series_named(registry, "read"), i * 387 % 1000, i);
    iolat_snapshot *snapshot = take(registry, IOLAT_TOTALS);
    assert_int_equal(snapshot->slowest_count, 1);
    assert_int_equal(snapshot->slowest[0].latency_ns, 999);
    iolat_snapshot_free(snapshot);
    iolat_registry_close(registry);
}

TEST(one_has_its_time_offset_size_and_the_end_of_a_long_path)
{
    char path[1000];
    sprintf(path, "/%0900d/wal", 0);
    iolat_registry *registry = new_registry(0);
    time_t began = time(NULL);
    iolat_end_at(iolat_begin(registry, series_named(registry, "write")), 8192, 1 << 30, path);
    iolat_snapshot *snapshot = take(registry, IOLAT_TOTALS);
    const iolat_slow *slow = snapshot->slowest;
    assert_in_range(slow->unix_ns / 1000000000, began - 1, time(NULL) + 1);
    assert_int_equal(slow->offset, 1 << 30);
    assert_int_equal(slow->result, 8192);
    assert_memory_equal(slow->path, "...000", 6);
    assert_string_equal(slow->path + IOLAT_PATH_SIZE - 6, "0/wal");
    assert_string_equal(iolat_labels_get(slow->labels, "io_type"), "write");
    iolat_snapshot_free(snapshot);
    iolat_registry_close(registry);
}

TEST(errors_keep_their_errno_in_either_form)
{
    iolat_registry *registry = new_registry(0);
    int reads = series_named(registry, "read");
    iolat_record(registry, reads, 100, -EIO);
    iolat_registry_reset(registry);
    errno = ENOSPC;
    iolat_end(iolat_begin(registry, reads), -1);
    iolat_record(registry, reads, 100, -ENOSPC);
    iolat_record(registry, reads, 30000000000, -EIO);
    iolat_record(registry, reads, 100, INT64_MIN);
    assert_int_equal(errno, ENOSPC);
    iolat_snapshot *snapshot = take(registry, IOLAT_TOTALS);
    const iolat_errno_count expected[] = {{reads, EIO, 1}, {reads, ENOSPC, 2}};
    assert_int_equal(snapshot->entries[0].errors, 4);
    assert_int_equal(snapshot->errno_count, 2);
    assert_memory_equal(snapshot->errnos, expected, sizeof expected);
    assert_int_equal(snapshot->slowest[0].result, -EIO);
    iolat_snapshot_free(snapshot);
    iolat_registry_close(registry);
}

static void expect_by_name(const iolat_registry *registry, const uint64_t expected[4])
{
    uint64_t counts[4] = {0};
    iolat_snapshot *snapshot = take(registry, IOLAT_BY_PROCESS);
    for (size_t i = 0; i < snapshot->entry_count; i++) {
        assert_in_range(snapshot->entries[i].owner.process[0], 'a', 'd');
        counts[snapshot->entries[i].owner.process[0] - 'a'] +=
            iolat_hist_count(snapshot->entries[i].hist);
    }
    assert_memory_equal(counts, expected, sizeof counts);
    iolat_snapshot_free(snapshot);
}

TEST(processes_keep_their_names_through_reuse_and_resets)
{
    need_robust_futexes();
    iolat_registry *registry = new_registry(0);
    uint64_t expected[4] = {0};
    uint64_t seed = 2;
    for (int i = 1; i < 600; i++) {
        size_t name = draw(&seed) % 4;
        int64_t ns = draw_latency(&seed, 20);
        pid_t child = fork();
        if (!child) {
            prctl(PR_SET_NAME, (char[]){(char)('a' + name), 0});
            iolat_record(registry, series_named(registry, ns % 3 ? "read" : "write"), ns, 0);
            _exit(0);
        }
        expect_success(child);
        expected[name]++;
        if (i % 20 == 0)
            expect_by_name(registry, expected);
        if (i % 200 == 0) {
            iolat_registry_reset(registry);
            memset(expected, 0, sizeof expected);
        }
    }
    iolat_registry_close(registry);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_slowest_are_exactly_the_ten_slowest_since_the_last_reset),
        cmocka_unit_test(of_quick_ones_only_the_slowest_is_kept),
        cmocka_unit_test(one_has_its_time_offset_size_and_the_end_of_a_long_path),
        cmocka_unit_test(errors_keep_their_errno_in_either_form),
        cmocka_unit_test(processes_keep_their_names_through_reuse_and_resets),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
