#include "unit.h"

#include "source/workload/evidence.h"

#include <stdlib.h>

enum {
    OPS = 10000
};

static struct disk disk = {.directory = "/sys/block/sda",
                           .whole = "/sys/block/sda",
                           .queued = true,
                           .counted = true,
                           .write_back = true};

static const struct storage ext4 = {
    .counts_reads = true, .serving = {&disk, 1}, .keeping = {&disk, 1}};

static struct workload workload_of(enum cache_mode cache, enum sync_method sync)
{
    return (struct workload){.cache = cache,
                             .sync = sync,
                             .reads = sync == SYNC_NONE,
                             .writes = sync != SYNC_NONE,
                             .depth = 1,
                             .jobs = 1,
                             .block_size = 4096};
}

/* What is seen if so many of the reads made a request of so many bytes. */
static struct observations reads_seen(int64_t requests, int64_t bytes)
{
    return (struct observations){.ops[OP_READ] = {OPS, 0, 100 * US},
                                 .counted = {requests * bytes,
                                             true,
                                             true,
                                             {.reads = requests, .read_bytes = requests * bytes},
                                             {0}},
                                 .waits = requests};
}

static double unreached(const struct storage *storage, enum cache_mode cache,
                        struct observations seen)
{
    struct workload workload = workload_of(cache, SYNC_NONE);
    return evidence_weigh(storage, &workload, &seen).unreached[0];
}

static bool is_durable(struct workload workload, int64_t writes, int64_t flushes)
{
    struct disk_counts counts = {0, 0, writes, writes * 4096, flushes};
    struct tally slow = {OPS, 0, 100 * US};
    struct observations seen = {
        {{0}, slow, slow, slow}, {0, true, true, counts, counts}, .waits = OPS};
    char *cause = evidence_weigh(&ext4, &workload, &seen).not_durable;
    bool durable = !cause;
    free(cause);
    return durable;
}

TEST(hits_are_found_by_requests_where_whole_extents_inflate_the_bytes)
{
    assert_true(unreached(&ext4, CACHE_COLD, reads_seen(OPS, 4096)) == 0);
    assert_true(unreached(&ext4, CACHE_COLD, reads_seen(OPS * 94 / 100, 131072)) > 0.059);
}

TEST(other_load_on_the_device_does_not_hide_what_the_process_counted)
{
    struct observations seen = reads_seen(OPS / 2, 4096);
    seen.counted.serving = (struct disk_counts){.reads = 100 * OPS, .read_bytes = GIB * GIB};
    assert_true(unreached(&ext4, CACHE_DIRECT, seen) == 0.5);
}

TEST(other_load_never_invents_a_lack)
{
    for (uint64_t round = 0; round < 1000; round++) {
        uint64_t seed = round;
        struct observations seen = reads_seen((int64_t)(draw(&seed) % (2 * OPS)), 4096);
        double alone = unreached(&ext4, CACHE_DIRECT, seen);
        seen.counted.serving.reads += (int64_t)(draw(&seed) % OPS);
        seen.counted.serving.read_bytes += (int64_t)(draw(&seed) % GIB);
        seen.waits += (int64_t)(draw(&seed) % OPS);
        assert_true(unreached(&ext4, CACHE_DIRECT, seen) <= alone);
    }
}

TEST(without_counters_it_takes_a_job_that_never_waits)
{
    const struct storage nfs = {0};
    struct observations seen = {.ops[OP_READ] = {OPS, 0, 5 * US}, .waits = OPS / 2};
    assert_true(unreached(&nfs, CACHE_DIRECT, seen) == 0);
    seen.waits = 10;
    assert_true(unreached(&nfs, CACHE_DIRECT, seen) > 0.99);
    seen.waits = -1;
    assert_true(unreached(&nfs, CACHE_DIRECT, seen) == 0);
}

TEST(each_commit_needs_a_write_and_a_flush)
{
    struct workload wal = workload_of(CACHE_WARM, SYNC_FDATASYNC);
    assert_true(is_durable(wal, OPS, OPS));
    assert_false(is_durable(wal, OPS / 2, OPS));
    assert_false(is_durable(wal, OPS, OPS * 98 / 100));
    /* Before Linux 5.5, flushes were not counted. */
    assert_true(is_durable(wal, OPS, -1));
    wal.jobs = 8;
    assert_true(is_durable(wal, OPS / 8, OPS / 8));
}

TEST(no_flush_is_needed_without_a_cache_or_for_a_write_past_it)
{
    struct workload wal = workload_of(CACHE_WARM, SYNC_FDATASYNC);
    struct workload direct = workload_of(CACHE_DIRECT, SYNC_DSYNC);
    assert_false(is_durable(direct, OPS, 0));
    disk.fua = true;
    assert_true(is_durable(direct, OPS, 0));
    assert_false(is_durable(wal, OPS, 0));
    disk.fua = disk.write_back = false;
    assert_true(is_durable(wal, OPS, 0));
    disk.write_back = true;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hits_are_found_by_requests_where_whole_extents_inflate_the_bytes),
        cmocka_unit_test(other_load_on_the_device_does_not_hide_what_the_process_counted),
        cmocka_unit_test(other_load_never_invents_a_lack),
        cmocka_unit_test(without_counters_it_takes_a_job_that_never_waits),
        cmocka_unit_test(each_commit_needs_a_write_and_a_flush),
        cmocka_unit_test(no_flush_is_needed_without_a_cache_or_for_a_write_past_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
