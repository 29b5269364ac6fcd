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
        return w->sync != SYNC_NONE && w->sync_every <= 1;
    }
}

struct workload workload_rested(struct workload w, int64_t count)
{
    w.rested = true;
    w.rate = 1;
    w.count = count;
    w.duration_ns = 2 * count * SECOND;
    w.warmup_ns = 0;
    w.goes_on = w.accompanied = false;
    w.jobs = 1;
    /* Or it would read again what has been read, and is in a cache below the kernel. */
    w.seed ^= 1;
    return w;
}

struct workload workload_accompanied(struct workload w)
{
    w.accompanied = true;
    w.seed ^= 8;
    return w;
}

/*
 * PostgreSQL writes 8 kB pages over a 16 MB segment that it has filled before. etcd appends to a
 * segment of 64,000,000 bytes that it has only fallocated, so each sync also records newly written
 * extents. Both write through the page cache and call fdatasync.
 */
struct workload workload_as_log(struct workload w, int preset)
{
    static const struct {
        const char *name;
        int64_t block_size;
        int64_t segment_bytes;
        bool appends;
    } presets[] = {
        {"postgres", 8 * KIB, 16 * MIB, false},
        {"etcd", 2300, 64000000, true},
    };
    w.writes = true;
    w.pattern = PATTERN_SEQUENTIAL;
    w.cache = CACHE_WARM;
    w.sync = w.sync == SYNC_NONE ? SYNC_FDATASYNC : w.sync;
    w.preset = presets[preset].name;
    w.block_size = w.block_size ? w.block_size : presets[preset].block_size;
    w.appends = presets[preset].appends;
    w.ideal_size = presets[preset].segment_bytes;
    return w;
}

const char *const axis_names[AXES] = {NULL, "rate", "depth", "jobs", "block_size"};

double workload_setting(const struct workload *w, enum axis axis)
{
    const double settings[AXES] = {0, w->rate, (double)w->depth, (double)w->jobs,
                                   (double)w->block_size};
    return settings[axis];
}

struct workload workload_with(struct workload w, enum axis axis, double value)
{
    int64_t *const wholes[AXES] = {NULL, NULL, &w.depth, &w.jobs, &w.block_size};
    if (wholes[axis])
        *wholes[axis] = (int64_t)value;
    else
        w.rate = value;
    return w;
}

int64_t workload_longest_ns(const struct workload *w)
{
    return w->goes_on ? LONGEST_TRIAL_NS : w->duration_ns;
}

int64_t workload_write_blocks(const struct workload *w)
{
    return !w->writes ? 0 : w->engine == &sync_engine && w->block_size <= 4 * KIB ? 4 : 1;
}

int64_t workload_job_buffer_bytes(const struct workload *w)
{
    int64_t blocks = (w->reads + workload_write_blocks(w)) * w->depth;
    return whole_pages(buffer_block_bytes(w->block_size) * blocks);
}

const char *const op_names[OP_TYPES] = {"read", "write", "fsync", "commit"};

struct labels workload_labels(const struct workload *w, enum op_type type, const char *measure)
{
    struct labels labels = LABELS("io_type", op_names[type], "measure", measure);
    struct labels step = workload_step_labels(w);
    EACH_LABEL(label, step)
        labels_add(&labels, label.name, label.value);
    labels_clear(&step);
    labels_offer(&labels, "stream", w->stream);
    return labels;
}

struct labels workload_step_labels(const struct workload *w)
{
    struct labels labels = LABELS("part", w->part);
    if (w->step > 0) {
        char *value = format("%.15g", w->step);
        labels_add(&labels, axis_names[w->swept], value);
        free(value);
    }
    if (w->beside)
        labels_add(&labels, "phase", w->accompanied ? "beside" : "alone");
    return labels;
}

char *workload_step_words(const struct workload *w)
{
    struct labels labels = workload_step_labels(w);
    char *words = NULL;
    EACH_LABEL(label, labels)
        append_text(&words, "%s%s=%s", words ? " " : "", label.name, label.value);
    labels_clear(&labels);
    return words;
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
        .sync_every = {w->sync_every > 1, w->sync_every},
        .beside = w->beside ? choice_name(BESIDE_NAMES, w->beside) : NULL,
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
    if (!reading && w->sync_every > 1)
        APPEND(*phrases, format("a sync every %" PRId64 " writes", w->sync_every));
    if (w->random_arrivals && w->rate > 0)
        APPEND(*phrases, copy_text("random arrivals"));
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
