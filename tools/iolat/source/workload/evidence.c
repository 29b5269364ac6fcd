#include "source/workload/evidence.h"

#include "util/file.h"
#include "util/units.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* The share of operations that may go the wrong way: of reads or writes, and of commits. */
#define TOLERATED 0.05
#define TOLERATED_COMMITS 0.01

/* A buffered write that takes longer may have synced itself, as under chattr +S. */
#define UNSYNCED_WRITE_NS (10 * US)

struct counters counters_read(const struct storage *storage)
{
    struct counters counters = {.read_bytes = read_number("/proc/self/io", "read_bytes")};
    counters.has_serving = disks_count(&storage->serving, &counters.serving);
    counters.has_keeping = disks_count(&storage->keeping, &counters.keeping);
    return counters;
}

static void subtract(struct disk_counts *counts, const struct disk_counts *before)
{
    counts->reads -= before->reads;
    counts->read_bytes -= before->read_bytes;
    counts->writes -= before->writes;
    counts->written_bytes -= before->written_bytes;
    counts->flushes -= max64(before->flushes, 0);
}

struct counters counters_since(const struct storage *storage, const struct counters *before)
{
    struct counters counters = counters_read(storage);
    counters.read_bytes -= max64(before->read_bytes, 0);
    counters.has_serving &= before->has_serving;
    counters.has_keeping &= before->has_keeping;
    subtract(&counters.serving, &before->serving);
    subtract(&counters.keeping, &before->keeping);
    return counters;
}

struct tally tally_of(const iolat_hist *hist)
{
    struct tally tally = {(int64_t)iolat_hist_count(hist), .median_ns = dense_percentile(hist, 50)};
    iolat_range bucket;
    /* A latency of 0 speaks of a coarse clock, and not of a cache. */
    for (size_t cursor = 0; iolat_hist_next(hist, &cursor, &bucket);)
        tally.instant += bucket.low_ns && bucket.high_ns <= INSTANT_NS ? (int64_t)bucket.count : 0;
    return tally;
}

/* A run, and what was seen of it. */
struct hearing {
    const struct storage *storage;
    const struct workload *workload;
    const struct observations *seen;
};

static double in_flight(const struct workload *workload)
{
    return (double)workload_in_flight(workload);
}

/* A device counts a request just after it has woken the caller, so the last ones may be missing. */
static double most_by_device(const struct workload *workload, int64_t requests, int64_t bytes)
{
    return fmin((double)requests, (double)bytes / (double)workload->block_size) +
           in_flight(workload);
}

/*
 * Where no device counts, as on NFS, an operation that reaches a server makes its job wait. One
 * wait may cover a whole queue, or all that is read ahead, and a quick answer can come before the
 * job sleeps: so this witness tells only of a gross lack.
 */
static double most_by_waits(const struct hearing *hearing, struct tally ops, bool read_ahead)
{
    const struct workload *workload = hearing->workload;
    int64_t ops_a_wait = workload->depth + (read_ahead ? 16 * MIB / workload->block_size : 0);
    if (hearing->seen->waits < 0 || (hearing->storage->fuse && !ops.instant))
        return INFINITY;
    return 4 * (double)(hearing->seen->waits + 1) * (double)ops_a_wait;
}

static double most_by_time(const struct storage *storage, struct tally ops)
{
    for (size_t i = 0; i < storage->serving.count; i++)
        if (!storage->serving.items[i].queued || storage->serving.items[i].in_memory)
            return INFINITY;
    return (double)(ops.count - ops.instant);
}

/* Of operations that reach a device by reading from it. */
static double most_read(const struct hearing *hearing, struct tally ops)
{
    const struct workload *workload = hearing->workload;
    const struct counters *counted = &hearing->seen->counted;
    /* Then one request serves many reads, and only the bytes can be held against them. */
    bool read_ahead = workload->cache == CACHE_COLD && workload->pattern == PATTERN_SEQUENTIAL;
    double most = (double)counted->read_bytes / (double)workload->block_size;
    if (!hearing->storage->counts_reads || counted->read_bytes < 0) {
        most = fmax(most, most_by_waits(hearing, ops, read_ahead));
        /* Jobs read ahead into each other's shares, which then look as if they had stayed. */
        if (!read_ahead || workload->jobs == 1)
            most = fmin(most, (double)ops.count * (1 - hearing->seen->resident_share));
    }
    if (counted->has_serving)
        most = fmin(most, most_by_device(workload, read_ahead ? INT64_MAX : counted->serving.reads,
                                         counted->serving.read_bytes));
    return read_ahead ? most : fmin(most, most_by_time(hearing->storage, ops));
}

static double most_written(const struct hearing *hearing, struct tally ops)
{
    const struct disk_counts *disks = &hearing->seen->counted.serving;
    double most = hearing->seen->counted.has_serving
                      ? most_by_device(hearing->workload, disks->writes, disks->written_bytes)
                      : most_by_waits(hearing, ops, false);
    return fmin(most, most_by_time(hearing->storage, ops));
}

static double share_over(double most, struct tally ops)
{
    return ops.count ? fmax(0, 1 - most / (double)ops.count) : 0;
}

/* A write past the cache needs no flush. O_DIRECT syncs are such, and so are some stacks' own. */
static bool needs_flushes(const struct storage *storage, const struct workload *workload)
{
    bool may_write_past = workload->cache == CACHE_DIRECT && !workload_syncs_apart(workload);
    for (size_t i = 0; i < storage->keeping.count; i++) {
        const struct disk *disk = &storage->keeping.items[i];
        if (!disk->write_back || (disk->fua && (may_write_past || disk->stacked)))
            return false;
    }
    return true;
}

/* Where a sync follows many writes, it stands for the commit. */
static struct tally commits_of(const struct hearing *hearing)
{
    return hearing->seen->ops[workload_has(hearing->workload, OP_COMMIT) ? OP_COMMIT : OP_SYNC];
}

/* Commits that are in flight together can share one write, and one flush. */
static char *lack_at_disks(const struct hearing *hearing)
{
    const struct disk_counts *disks = &hearing->seen->counted.keeping;
    int64_t commits = commits_of(hearing).count;
    double least = (1 - TOLERATED_COMMITS) * (double)commits / in_flight(hearing->workload);
    const char *name = device_name(hearing->storage->keeping.items[0].whole);
    if (most_by_device(hearing->workload, disks->writes, disks->written_bytes) < least)
        return format("%" PRId64 " commits sent only %" PRId64 " writes, of %" PRId64
                      " bytes, to %s",
                      commits, disks->writes, disks->written_bytes, name);
    if (disks->flushes >= 0 && needs_flushes(hearing->storage, hearing->workload) &&
        (double)disks->flushes + in_flight(hearing->workload) < least)
        return format("%" PRId64 " commits sent only %" PRId64 " flushes to the write cache of %s",
                      commits, disks->flushes, name);
    return NULL;
}

/* As when a FUSE server has no fsync, or a preloaded library skips it. */
static bool syncs_were_idle(const struct hearing *hearing)
{
    const struct tally *ops = hearing->seen->ops;
    bool had_work = hearing->storage->fuse || ops[OP_WRITE].median_ns < UNSYNCED_WRITE_NS;
    return hearing->workload->cache != CACHE_DIRECT && had_work &&
           most_by_time(hearing->storage, ops[OP_SYNC]) < (double)ops[OP_SYNC].count / 2;
}

static char *why_not_durable(const struct hearing *hearing)
{
    struct tally commits = commits_of(hearing);
    if (hearing->storage->not_durable)
        return format("%s", hearing->storage->not_durable);
    if (hearing->storage->mapped)
        return NULL;
    char *lack = hearing->seen->counted.has_keeping ? lack_at_disks(hearing) : NULL;
    if (!lack && syncs_were_idle(hearing))
        lack = format("the syncs returned at once, without waiting for a device or a server");
    if (!lack && !hearing->seen->counted.has_keeping &&
        most_by_waits(hearing, commits, false) < (double)commits.count)
        lack = format("the commits returned without waiting for a device or a server");
    return lack;
}

struct evidence evidence_weigh(const struct storage *storage, const struct workload *workload,
                               const struct observations *seen)
{
    const struct hearing hearing = {storage, workload, seen};
    struct tally reads = seen->ops[OP_READ];
    struct tally writes = seen->ops[workload_has(workload, OP_WRITE) ? OP_WRITE : OP_COMMIT];
    struct evidence evidence = {0};
    if (workload->sync != SYNC_NONE)
        evidence.not_durable = why_not_durable(&hearing);
    if (storage->in_memory || storage->mapped)
        return evidence;

    if (workload->cache != CACHE_WARM)
        evidence.unreached[0] = share_over(most_read(&hearing, reads), reads);
    else if (!workload->writes && reads.count)
        evidence.uncached = fmin(1, (double)seen->counted.read_bytes /
                                        ((double)reads.count * (double)workload->block_size));
    if (workload->cache == CACHE_DIRECT)
        evidence.unreached[1] = share_over(most_written(&hearing, writes), writes);
    /* With no sync, a buffered write waits for a device only to read the rest of its page. */
    bool never_synced = workload->sync == SYNC_NONE ||
                        (workload->sync_every > 1 && seen->ended && !seen->ops[OP_SYNC].count);
    if (workload->cache == CACHE_COLD && !workload->reads && never_synced)
        evidence.unreached[1] = share_over(most_read(&hearing, writes), writes);
    /* A checkpoint that has ended has synced all that it wrote, in requests of any size. */
    if (workload_is_neighbour(workload) && seen->ended && seen->counted.has_serving)
        evidence.unreached[1] = share_over(
            most_by_device(workload, INT64_MAX, seen->counted.serving.written_bytes), writes);
    return evidence;
}

static struct words share_words(double least)
{
    struct words words = {"all"};
    if (least < 0.995)
        snprintf(words.text, sizeof words.text, "at least %.0f%%", floor(least * 100));
    return words;
}

void evidence_report(const struct evidence *evidence, const struct storage *storage,
                     const struct workload *workload, struct result *result)
{
    for (int writes = 0; writes < 2; writes++) {
        if (evidence->unreached[writes] <= TOLERATED)
            continue;
        result_warn(result, "served-from-cache",
                    "This run did not measure the disk: %s of the %s stopped short of a device.%s",
                    share_words(evidence->unreached[writes]).text, writes ? "writes" : "reads",
                    writes && workload->cache == CACHE_COLD
                        ? " A buffered write ends in the page cache: add --sync fdatasync."
                        : "");
        if (result->status == RESULT_COMPLETE)
            result->status = RESULT_FAILED;
    }
    if (storage->in_memory && workload->cache != CACHE_WARM)
        result_warn(result, "served-from-cache",
                    "The file system is in memory. These are not the latencies of a disk.");
    if (evidence->uncached > TOLERATED)
        result_warn(result, "not-cached",
                    "The cache did not stay warm: some reads went to the device.");
    if (evidence->not_durable)
        result_warn(result, "not-durable", "The syncs made nothing durable: %s.",
                    evidence->not_durable);
}

char *evidence_path(const struct evidence *evidence, const struct storage *storage,
                    const struct workload *workload, enum op_type type)
{
    static const char *const asked[] = {"O_DIRECT", "warm cache", "cold cache"};
    bool writes = type != OP_READ;
    const char *durability = writes && evidence->not_durable ? ", not durable" : "";
    if (storage->in_memory)
        return format("in memory");
    if (evidence->unreached[writes] > TOLERATED)
        return format("%s in memory%s", share_words(evidence->unreached[writes]).text, durability);
    if (evidence->uncached > TOLERATED)
        return format("partly cached");
    bool buffered = writes && workload->cache != CACHE_DIRECT;
    return format("%s%s%s", buffered && !workload->preset ? "buffered, " : "",
                  buffered && workload->preset ? "buffered" : asked[workload->cache], durability);
}
