/* A workload in words and in JSON. */
#include "workload/workload.h"

#include "util/units.h"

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

void workload_describe(const struct workload *w, enum op_type type, json_t *phrases)
{
    static const char *const syncs[] = {"", " + fsync", " + fdatasync", ", O_DSYNC", ", O_SYNC"};
    static const char *const caches[] = {"O_DIRECT", "warm cache", "cold cache"};
    bool reading = type == OP_READ;
    const char *kind = w->appends ? " appends" : " overwrites";
    const char *call = reading ? "pread" : "pwrite";
    json_array_append_new(phrases,
                          json_sprintf("%s %s%s", size_words(w->block_size).text,
                                       w->pattern == PATTERN_RANDOM ? "random" : "sequential",
                                       reading ? "" : kind));
    json_array_append_new(phrases,
                          json_sprintf("%s%s, %s", w->engine == ENGINE_URING ? "io_uring" : call,
                                       reading ? "" : syncs[w->sync],
                                       w->preset ? "buffered" : caches[w->cache]));
    if (w->depth > 1)
        json_array_append_new(phrases,
                              json_sprintf("depth %" PRId64 ", queueing included", w->depth));
    if (w->jobs > 1)
        json_array_append_new(phrases, json_sprintf("%" PRId64 " jobs", w->jobs));
}
