/* A workload in words and in JSON. */
#include "workload/workload.h"

#include "util/units.h"
#include "workload/buffer.h"
#include "workload/verdict.h"

#include <inttypes.h>
#include <stdlib.h>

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
    w.warmup_ns = w.interval_ns = 0;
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

json_t *workload_json(const struct workload *w, int64_t size)
{
    double read_percent = w->reads && w->writes ? w->read_percent : w->reads * 100;
    json_t *json = must(json_pack("{ss* sI sI sI sI sf sI sI}", "preset", w->preset, "depth",
                                  (json_int_t)w->depth, "jobs", (json_int_t)w->jobs, "block_size",
                                  (json_int_t)w->block_size, "size", (json_int_t)size,
                                  "read_percent", read_percent, "seed", (json_int_t)w->seed,
                                  "warmup_ns", (json_int_t)w->warmup_ns));
    json_take_text(json, "engine", choice_name(ENGINE_NAMES, w->engine));
    json_take_text(json, "pattern", choice_name(PATTERN_NAMES, w->pattern));
    json_take_text(json, "cache", choice_name(CACHE_NAMES, w->cache));
    json_take_text(json, "sync", choice_name(SYNC_NAMES, w->sync));
    if (w->writes)
        json_object_set_new(json, "writes", json_string(w->appends ? "append" : "overwrite"));
    if (w->duration_ns != FOREVER)
        json_object_set_new(json, "duration_ns", json_integer(w->duration_ns));
    if (w->count)
        json_object_set_new(json, "count", json_integer(w->count));
    if (w->rate > 0)
        json_object_set_new(json, "rate", json_real(w->rate));
    return json;
}

void workload_describe(const struct workload *w, enum op_type type, const char *path,
                       int64_t true_depth, json_t *phrases)
{
    static const char *const syncs[] = {"", " + fsync", " + fdatasync", ", O_DSYNC", ", O_SYNC"};
    bool reading = type == OP_READ;
    const char *kind = w->appends ? " appends" : " overwrites";
    const char *call = reading ? "pread" : "pwrite";
    json_array_append_new(phrases,
                          json_sprintf("%s %s%s", size_words(w->block_size).text,
                                       w->pattern == PATTERN_RANDOM ? "random" : "sequential",
                                       reading ? "" : kind));
    json_array_append_new(phrases,
                          json_sprintf("%s%s, %s", w->engine == ENGINE_URING ? "io_uring" : call,
                                       reading ? "" : syncs[w->sync], path));
    /* io_uring gives all buffered writes of a file to one worker, and with them their syncs. */
    if (type == OP_COMMIT && w->cache != CACHE_DIRECT && !workload_syncs_apart(w))
        true_depth = 1;
    if (w->depth > true_depth)
        json_array_append_new(phrases, json_sprintf("depth %" PRId64 " (%" PRId64
                                                    " asked for), queueing included",
                                                    true_depth, w->depth));
    else if (w->depth > 1)
        json_array_append_new(phrases,
                              json_sprintf("depth %" PRId64 ", queueing included", w->depth));
    if (w->rested)
        json_array_append_new(phrases, json_string("each after 1 s of rest"));
    if (w->jobs > 1)
        json_array_append_new(phrases, json_sprintf("%" PRId64 " jobs", w->jobs));
}
