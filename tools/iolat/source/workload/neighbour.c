#include "source/workload/neighbour.h"

#include <libgen.h>
#include <stdlib.h>

enum {
    BURST_WRITES = 2048,
    LEAST_CHECKPOINT_BYTES = 8 << 20, /* bursts of 128 pages */
    SCANNING_JOBS = 2
};

void neighbour_join(struct neighbour *neighbour, const struct workload *host)
{
    struct workload w = workload_defaults();
    if (host->beside == BESIDE_CHECKPOINT) {
        w.stream = "checkpoint";
        w.writes = w.named = true;
        w.cache = CACHE_WARM;
        w.block_size = 8 * KIB;
        w.sync = SYNC_FDATASYNC;
        /* Pages that lie close together would go to the disk as one long write. */
        w.sync_every = max64(2, min64(BURST_WRITES, neighbour->target.size / w.block_size / 8));
    } else {
        w.stream = "scan";
        w.reads = true;
        w.pattern = PATTERN_SEQUENTIAL;
        w.block_size = MIB;
        w.jobs = SCANNING_JOBS;
    }
    w.duration_ns = FOREVER;
    w.seed = host->seed;
    w.patience_ns = host->patience_ns;
    w.part = host->part;
    w.swept = host->swept;
    w.step = host->step;
    w.beside = host->beside;
    w.accompanied = true;
    neighbour->workload = w;
}

static char *directory_of(const struct target *host)
{
    if (host->kind == TARGET_DIRECTORY)
        return copy_text(host->path);
    char *absolute = realpath(host->path, NULL);
    char *directory = copy_text(absolute ? dirname(absolute) : NULL);
    free(absolute);
    return directory;
}

/* Each mount of a file system has its options, and an overlay has no one device for all files. */
static bool is_on_same_disk(const struct storage *a, const struct storage *b)
{
    return same_text(a->device, b->device) && same_text(a->mount.type, b->mount.type);
}

struct refusal neighbour_open(struct neighbour *neighbour, const struct target *host,
                              const struct workload *workload)
{
    const char *way_out = "give a directory on that disk which you can write to";
    const char *cause = NULL;
    char *directory = host->kind == TARGET_DEVICE ? NULL : directory_of(host);
    if (!directory)
        return (struct refusal){
            EXIT_REFUSED,
            format("--beside conflicts with %s: a neighbour works on a temporary file of its own, "
                   "and that has no directory for one",
                   host->path),
            way_out};

    neighbour_join(neighbour, workload);
    struct refusal own = target_open(&neighbour->target, directory, &neighbour->workload);
    if (own.status) {
        cause = own.cause;
        way_out = neighbour->workload.reads ? "a scan needs a directory to write to, and direct I/O"
                                            : way_out;
    } else if (host->kind == TARGET_FILE &&
               !is_on_same_disk(&host->storage, &neighbour->target.storage)) {
        cause = "the directory of the file is on another disk";
    } else if (neighbour->workload.writes && neighbour->target.size < LEAST_CHECKPOINT_BYTES) {
        cause = "a checkpoint needs a file of 8 MiB, and there is too little free space";
        way_out = "free some space";
    } else if (!target_has_room(&neighbour->target,
                                neighbour->target.size + (host->blank ? host->size : 0))) {
        cause = "there is not enough free space for both files";
        way_out = "free some space, or pass a smaller --size";
    }
    neighbour->directory = directory;
    if (!cause)
        return own;
    struct refusal refusal = {EXIT_REFUSED, format("--beside has no neighbour: %s", cause),
                              way_out};
    free(own.cause);
    neighbour_close(neighbour);
    return refusal;
}

void neighbour_close(struct neighbour *neighbour)
{
    if (neighbour->directory)
        target_close(&neighbour->target);
    free(neighbour->directory);
    neighbour->directory = NULL;
}
