#include "source/workload/workload.h"

#include "source/workload/buffer.h"
#include "source/workload/verdict.h"
#include "util/names.h"
#include "util/units.h"

#include <inttypes.h>
#include <stdlib.h>

const struct engine *const engines[] = {&sync_engine, &uring_engine, NULL};

struct workload workload_defaults(void)
{
    return (struct workload){
        .engine = engines[0],
        .read_percent = 70,
        .depth = 1,
        .jobs = 1,
        .block_size = 4 * KIB,
        .ideal_size = GIB, /* larger than a drive's own cache */
        .seed = wall_clock_ns() % SECOND,
        .stall_ns = SECOND,
        .patience_ns = 60 * SECOND,
    };
}

bool workload_has(const struct workload *w, enum op_type type)
{
    switch (type) {
    case OP_READ:
        return w->reads;
    case OP_WRITE:
        return w->writes && (w->sync == SYNC_NONE || workload_syncs_apart(w));
    case OP_SYNC:
        return workload_syncs_apart(w);
    default:
        return w->sync != SYNC_NONE;
    }
}

struct workload workload_rested(struct workload w, int64_t count)
{
    w.rested = true;
    w.rate = 1;
    w.count = count;
    w.duration_ns = 2 * count * SECOND;
    w.warmup_ns = 0;
    w.goes_on = false;
    /* Or it would read again what has been read, and is in a cache below the kernel. */
    w.seed ^= 1;
    return w;
}

int64_t workload_longest_ns(const struct workload *w)
{
    return w->goes_on ? LONGEST_TRIAL_NS : w->duration_ns;
}

int64_t workload_job_buffer_bytes(const struct workload *w)
{
    return whole_pages(buffer_block_bytes(w->block_size) * (w->reads + w->writes) * w->depth);
}

const char *const op_names[OP_TYPES] = {"read", "write", "fsync", "commit"};

struct labels workload_labels(const struct workload *w, enum op_type type, const char *measure)
{
    return LABELS("io_type", op_names[type], "measure", measure, "part", w->part, "stream",
                  w->stream);
}

struct workload_facts workload_facts(const struct workload *w)
{
    const char *writes = w->appends ? "append" : "overwrite";
    return (struct workload_facts){
        .name = copy_text(w->part),
        .preset = copy_text(w->preset),
        .engine = copy_text(w->engine->name),
        .pattern = choice_name(PATTERN_NAMES, w->pattern),
        .cache = choice_name(CACHE_NAMES, w->cache),
        .sync = choice_name(SYNC_NAMES, w->sync),
        .writes = copy_text(w->writes ? writes : NULL),
        .depth = WHOLE(w->depth),
        .jobs = WHOLE(w->jobs),
        .block_size = WHOLE(w->block_size),
        .size_asked = {w->size > 0, true},
        .seed = WHOLE(w->seed),
        .warmup_ns = WHOLE(w->warmup_ns),
        .duration_ns = {w->duration_ns != FOREVER, w->duration_ns},
        .count = {w->count > 0, w->count},
        .read_percent = REAL(w->reads && w->writes ? w->read_percent : w->reads * 100),
        .rate = {w->rate > 0, w->rate},
    };
}

void workload_describe(const struct workload *w, enum op_type type, const char *path,
                       int64_t true_depth, struct texts *phrases)
{
    static const char *const syncs[] = {"", " + fsync", " + fdatasync", ", O_DSYNC", ", O_SYNC"};
    bool reading = type == OP_READ;
    const char *kind = w->appends ? " appends" : " overwrites";
    APPEND(*phrases,
           format("%s %s%s", size_words(w->block_size).text,
                  w->pattern == PATTERN_RANDOM ? "random" : "sequential", reading ? "" : kind));
    APPEND(*phrases,
           format("%s%s, %s", w->engine->calls[!reading], reading ? "" : syncs[w->sync], path));
    /* io_uring gives all buffered writes of a file to one worker, and with them their syncs. */
    if (type == OP_COMMIT && w->cache != CACHE_DIRECT && !workload_syncs_apart(w))
        true_depth = 1;
    if (w->depth > true_depth)
        APPEND(*phrases, format("depth %" PRId64 " (%" PRId64 " asked for), queueing included",
                                true_depth, w->depth));
    else if (w->depth > 1)
        APPEND(*phrases, format("depth %" PRId64 ", queueing included", w->depth));
    if (w->rested)
        APPEND(*phrases, copy_text("each after 1 s of rest"));
    if (w->jobs > 1)
        APPEND(*phrases, format("%" PRId64 " jobs", w->jobs));
}
