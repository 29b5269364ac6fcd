#include "source/workload/prepare.h"

#include "source/workload/buffer.h"
#include "util/units.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CHUNK_BYTES (4 * MIB)
#define FILL_BUDGET_NS (2500 * MS)
#define DRIVE_CACHE_BYTES (64 * MIB)

struct preparation {
    struct target *target;
    struct watchdog *dog;
    struct buffer buffer;
    struct flight flight;
    int64_t chunk_bytes;
    int64_t position; /* how far it has come */
    int64_t size;     /* the target's, which only the main thread may change */
    bool warming;
    int error;
};

static bool going(const struct preparation *prep)
{
    return !prep->error && !IOLAT_LOAD(prep->dog->stop);
}

/* Chunks grow while they are quick, so that on a slow disk none looks stuck or holds up Ctrl-C. */
static void transfer_until(struct preparation *prep, enum op_type type, int64_t end)
{
    int fd = prep->target->fd;
    char *bytes = prep->buffer.bytes;
    while (prep->position < end && going(prep)) {
        int64_t length = min64(prep->chunk_bytes, end - prep->position);
        /* O_DIRECT cannot write a ragged end, nor go on from a ragged short write. */
        if (length > whole_pages(1))
            length -= length % whole_pages(1);
        if ((length | prep->position) % whole_pages(1))
            target_set_direct(prep->target, false);
        if (type == OP_WRITE)
            buffer_refresh(&prep->buffer.keys, bytes, length);

        flight_show(&prep->flight, prep->dog->timer, type, prep->position, length);
        ssize_t moved = type == OP_WRITE ? pwrite(fd, bytes, length, prep->position)
                                         : pread(fd, bytes, length, prep->position);
        if (moved <= 0)
            prep->error = moved ? errno : ENODATA;
        if (timer_since_ns(prep->dog->timer, prep->flight.started) < 200 * MS)
            prep->chunk_bytes = min64(prep->chunk_bytes * 2, prep->buffer.size);
        flight_end(&prep->flight);
        IOLAT_STORE(prep->position, prep->position + max64(moved, 0));
    }
}

/*
 * fallocate alone would leave unwritten extents, which read back as zeros without touching the
 * device. The file doubles for as long as the next doubling should fit in the budget.
 */
static void fill(struct preparation *prep)
{
    iolat_time start = timer_now(prep->dog->timer);
    target_set_direct(prep->target, true);
    for (int64_t end = prep->target->least_size; going(prep); end *= 2) {
        iolat_time step_start = timer_now(prep->dog->timer);
        transfer_until(prep, OP_WRITE, end);
        flight_show(&prep->flight, prep->dog->timer, OP_SYNC, 0, 0);
        if (going(prep) && fsync(prep->target->fd) != 0)
            prep->error = errno;
        flight_end(&prep->flight);
        if (end >= prep->size || timer_since_ns(prep->dog->timer, start) +
                                         2 * timer_since_ns(prep->dog->timer, step_start) >
                                     FILL_BUDGET_NS)
            return;
    }
}

static void warm(struct preparation *prep)
{
    const struct extents *extents = &prep->target->extents;
    target_set_direct(prep->target, false);
    for (size_t i = 0; i < extents->count; i++) {
        IOLAT_STORE(prep->position, extents->items[i].offset);
        transfer_until(prep, OP_READ, extents_end(extents, i));
    }
}

int prepare_segment(const struct target *target)
{
    if (ftruncate(target->fd, 0) != 0)
        return errno;
    if (fallocate(target->fd, 0, 0, target->size) != 0 &&
        (errno != EOPNOTSUPP || ftruncate(target->fd, target->size) != 0))
        return errno;
    return fsync(target->fd) == 0 ? 0 : errno;
}

static void work(void *context)
{
    struct preparation *prep = context;
    if (prep->warming)
        warm(prep);
    else
        fill(prep);
}

static int64_t tell_progress(void *context, iolat_time now, struct pulse *pulse)
{
    (void)now;
    struct preparation *prep = context;
    pulse->activity = prep->warming ? "warming the cache" : "preparing the file";
    pulse->done = IOLAT_LOAD(prep->position);
    pulse->done_is_bytes = true;
    pulse->progress = (double)pulse->done / (double)prep->size;
    return FOREVER;
}

/* Returns how far it came, or -1. */
static int64_t run_step(struct target *target, const struct workload *workload,
                        struct watchdog *dog, bool warming)
{
    struct preparation *prep = must(malloc(sizeof *prep));
    struct worker *worker = must(malloc(sizeof *worker));
    *prep = (struct preparation){
        .target = target,
        .dog = dog,
        .buffer = buffer_new(min64(target->size, CHUNK_BYTES), CHUNK_BYTES),
        .chunk_bytes = whole_pages(min64(target->size, 128 * KIB)),
        .size = target->size,
        .warming = warming,
    };
    *worker = (struct worker){work, prep, workload, 0, &prep->flight, .flight_count = 1};
    if (!warming && !workload->size)
        dog->give_up =
            iolat_time_add_ns(timer_now(dog->timer), FILL_BUDGET_NS + workload->patience_ns);
    watchdog_run(dog, (struct workers){worker, 1}, tell_progress, prep);
    if (dog->abandoned)
        return -1;

    if (prep->error) {
        result_warn(dog->result, "prepare-failed", "%s failed at %s, so nothing was measured: %s.",
                    warming ? "Warming the cache" : "Filling the file",
                    size_words(prep->position).text, strerror(prep->error));
        dog->result->status = RESULT_FAILED;
    }
    int64_t position = going(prep) ? prep->position : -1;
    buffer_free(&prep->buffer);
    free(worker);
    free(prep);
    return position;
}

bool prepare_target(struct target *target, const struct workload *workload, struct watchdog *dog)
{
    if (target->blank) {
        int64_t size = workload->appends ? target->size : run_step(target, workload, dog, false);
        if (size < 0)
            return false;
        if (!workload->size && size < DRIVE_CACHE_BYTES && workload->cache != CACHE_WARM &&
            !workload->preset && !workload_is_neighbour(workload))
            result_warn(dog->result, "small-working-set",
                        "Time or space allowed a file of only %s, which can fit in a drive's "
                        "cache. Pass --size for a larger one.",
                        size_words(size).text);
        target->size = size;
        target->blank = false;
        extents_add(&target->extents, 0, size);
    }
    /* A database does not read its log back before it writes to it, nor a page that it replaces. */
    bool warms = workload->cache == CACHE_WARM && !workload->preset &&
                 !workload_is_neighbour(workload) && !(workload->swept && target->warmed);
    if (warms && run_step(target, workload, dog, true) < 0)
        return false;
    target->warmed |= warms;
    target_set_direct(target, workload->cache == CACHE_DIRECT);
    if (workload->cache == CACHE_COLD)
        posix_fadvise(target->fd, 0, 0,
                      workload->pattern == PATTERN_RANDOM ? POSIX_FADV_RANDOM
                                                          : POSIX_FADV_SEQUENTIAL);
    return true;
}
