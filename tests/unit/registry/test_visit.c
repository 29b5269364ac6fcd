/* Visiting a registry's entries one at a time, against the ordinary snapshot. */
#include "helpers.h"

#include <pthread.h>

static const char *const io_types[] = {"read", "write", "fsync", "extend"};

struct writer {
    iolat_registry *registry;
    uint64_t seed;
};

/* The last series stays empty. */
static void *record_some(void *context)
{
    struct writer *writer = context;
    for (int64_t left = draw_latency(&writer->seed, 8); left; left--) {
        int series = series_named(writer->registry, io_types[draw(&writer->seed) % 3]);
        if (draw(&writer->seed) % 10)
            iolat_record(writer->registry, series, draw_latency(&writer->seed, 44), 512);
        else
            iolat_end(iolat_begin(writer->registry, series), -1);
    }
    return NULL;
}

static void record_from_a_thread_a_child_and_here(struct writer *writer)
{
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, record_some, writer), 0);
    pthread_join(thread, NULL);
    pid_t child = fork();
    record_some(writer);
    if (child == 0)
        _exit(0);
    expect_success(child);
}

struct visit {
    const iolat_snapshot *expected;
    size_t seen;
    const iolat_labels *last_labels;
};

static void compare_entry(void *context, const iolat_entry *entry)
{
    struct visit *visit = context;
    assert_true(visit->seen < visit->expected->entry_count);
    const iolat_entry *expected = &visit->expected->entries[visit->seen++];
    assert_int_equal(entry->series, expected->series);
    assert_string_equal(iolat_labels_get(entry->labels, "io_type"), io_types[entry->series]);
    assert_int_equal(entry->owner.pid, expected->owner.pid);
    assert_int_equal(entry->owner.tid, expected->owner.tid);
    assert_string_equal(entry->owner.process, expected->owner.process);
    assert_int_equal(entry->bytes, expected->bytes);
    assert_int_equal(entry->errors, expected->errors);
    for (size_t i = 0; i < iolat_layout_buckets(IOLAT_LAYOUT_REGISTRY); i++)
        assert_int_equal(iolat_hist_bucket(entry->hist, i), iolat_hist_bucket(expected->hist, i));
    iolat_summary got = iolat_hist_summary(entry->hist);
    iolat_summary wanted = iolat_hist_summary(expected->hist);
    assert_int_equal(got.sum_ns, wanted.sum_ns);
    assert_int_equal(got.min_ns, wanted.min_ns);
    assert_int_equal(got.max_ns, wanted.max_ns);
    visit->last_labels = entry->labels;
}

static void assert_visit_agrees(const iolat_registry *registry, iolat_split split)
{
    iolat_snapshot *taken = take(registry, split);
    struct visit visit = {.expected = taken};
    iolat_snapshot *visited = iolat_snapshot_visit(registry, split, compare_entry, &visit);
    assert_non_null(visited);
    assert_int_equal(visit.seen, taken->entry_count);
    assert_int_equal(visited->entry_count, 0);
    assert_int_equal(visited->flight_count, taken->flight_count);
    assert_int_equal(visited->reset_unix_ns, taken->reset_unix_ns);
    assert_int_equal(visited->writers, taken->writers);
    assert_int_equal(visited->lost, taken->lost);
    if (visit.seen)
        assert_string_equal(iolat_labels_get(visit.last_labels, "io_type"),
                            io_types[taken->entries[visit.seen - 1].series]);
    iolat_snapshot_free(visited);
    iolat_snapshot_free(taken);
}

TEST(a_visit_shows_the_entries_of_a_snapshot_in_order_and_keeps_none)
{
    struct writer writer = {new_registry(0), 1};
    for (size_t i = 0; i < sizeof io_types / sizeof *io_types; i++)
        assert_int_equal(series_named(writer.registry, io_types[i]), i);
    for (int round = 0; round < 20; round++) {
        if (round % 7 == 6)
            assert_int_equal(iolat_registry_reset(writer.registry), 0);
        record_from_a_thread_a_child_and_here(&writer);
        iolat_op in_flight = iolat_begin(writer.registry, 0);
        for (iolat_split split = IOLAT_TOTALS; split <= IOLAT_BY_THREAD; split++)
            assert_visit_agrees(writer.registry, split);
        iolat_end(in_flight, 512);
    }
    iolat_registry_close(writer.registry);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_visit_shows_the_entries_of_a_snapshot_in_order_and_keeps_none),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
