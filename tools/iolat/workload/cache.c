#include "workload/cache.h"

#include "util/file.h"
#include "workload/buffer.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

/* The cache holds folios of up to this size, and drops only those that a range covers whole. */
#define LARGEST_FOLIO (2 * MIB)

/* To others, mincore reports every page as resident. */
static bool may_see_residency(const struct target *target)
{
    struct stat info;
    return (fstat(target->fd, &info) == 0 && info.st_uid == geteuid()) ||
           access(target->path, W_OK) == 0;
}

static int64_t resident_bytes(int fd, int64_t start, int64_t end)
{
    unsigned char pages[16384];
    int64_t page = whole_pages(1);
    int64_t window = (int64_t)sizeof pages * page;
    int64_t resident = 0;
    for (start = whole_pages(start); start < end; start += window) {
        int64_t length = min64(window, end - start);
        void *map = mmap(NULL, length, PROT_READ, MAP_SHARED, fd, start);
        if (map == MAP_FAILED)
            break;
        if (mincore(map, length, pages) == 0)
            for (int64_t i = 0; i * page < length; i++)
                resident += (pages[i] & 1) * page;
        munmap(map, length);
    }
    return resident;
}

bool cache_evict(const struct target *target, int64_t start, int64_t end)
{
    int64_t from = start / LARGEST_FOLIO * LARGEST_FOLIO;
    int64_t to = (end + LARGEST_FOLIO - 1) / LARGEST_FOLIO * LARGEST_FOLIO;
    /* Pages that are still being read ahead or written back survive a first try. */
    for (int attempt = 0; attempt < 4; attempt++) {
        if (attempt)
            usleep(1000 << attempt);
        posix_fadvise(target->fd, from, to - from, POSIX_FADV_DONTNEED);
        if (target->storage.in_memory || !may_see_residency(target) ||
            resident_bytes(target->fd, start, end) <= (end - start) / 100)
            return true;
        fdatasync(target->fd);
    }
    return false;
}

struct io_evidence cache_evidence(void)
{
    struct rusage all;
    struct rusage watchdog;
    getrusage(RUSAGE_SELF, &all);
    getrusage(RUSAGE_THREAD, &watchdog);
    return (struct io_evidence){
        .device_bytes = read_number("/proc/self/io", "read_bytes"),
        .sleeps = all.ru_nvcsw + all.ru_nivcsw - watchdog.ru_nvcsw - watchdog.ru_nivcsw,
    };
}

static void judge_writes(struct result *result, const struct target *target,
                         const struct workload *workload, bool in_memory)
{
    const char *options = get_text(target->storage.facts, "mount_options");
    if (in_memory && workload->cache == CACHE_DIRECT)
        result_warn(result, "served-from-cache",
                    "The writes never reached a device: the file system kept them in memory. These "
                    "are not the latencies of a disk.");
    if (workload->sync == SYNC_NONE)
        return;
    if (in_memory)
        result_warn(result, "not-durable",
                    "The syncs never left memory, as on tmpfs, so none made a write durable.");
    else if (strstr(options, "nobarrier") || strstr(options, "volatile"))
        result_warn(result, "not-durable",
                    "The mount options turn flushes off, so a sync may not make a write durable.");
}

void cache_judge(struct result *result, const struct target *target,
                 const struct workload *workload, struct io_evidence before, int64_t reads,
                 int64_t writes, int64_t fastest_ns)
{
    /*
     * FUSE and network file systems count no device bytes, but an operation that reaches their
     * server sleeps. One sleep may cover a whole queue, or all that is read ahead.
     */
    struct io_evidence after = cache_evidence();
    int64_t sleeps = max64(0, after.sleeps - before.sleeps);
    int64_t reads_a_sleep = workload->depth;
    if (workload->cache == CACHE_COLD && workload->pattern == PATTERN_SEQUENTIAL)
        reads_a_sleep += 16 * MIB / workload->block_size;
    const struct storage *storage = &target->storage;
    /* A FUSE server on another CPU can answer before the caller sleeps, but not this quickly. */
    if (storage->fuse && fastest_ns >= 2 * US)
        sleeps = INT64_MAX;
    if (writes)
        judge_writes(result, target, workload,
                     storage->in_memory ||
                         (!storage->local && sleeps < writes / workload->depth / 4));
    if (!reads)
        return;

    double device_share = (double)(after.device_bytes - before.device_bytes) /
                          ((double)reads * (double)workload->block_size);
    bool counted = storage->in_memory || (storage->local && before.device_bytes >= 0);
    if (workload->cache == CACHE_WARM && !writes && device_share > 0.05)
        result_warn(result, "not-cached",
                    "The cache did not stay warm: some reads went to the device.");
    if (workload->cache != CACHE_WARM && (device_share < 0.5 || storage->in_memory) &&
        (counted || sleeps < reads / reads_a_sleep / 4))
        result_warn(result, "served-from-cache",
                    "Most reads never reached a device: the file system answered them from "
                    "memory. These are not the latencies of a disk.");
}
