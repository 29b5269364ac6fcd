#include "live/load.h"

#include "../../preload/contract.h"
#include "util/terminal.h"
#include "util/units.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum {
    MAGIC_SIZE = sizeof IOLAT_REGISTRY_MAGIC - 1
};

bool is_registry(const void *bytes, size_t size)
{
    return size >= MAGIC_SIZE && memcmp(bytes, IOLAT_REGISTRY_MAGIC, MAGIC_SIZE) == 0;
}

bool is_registry_file(const char *path)
{
    struct stat file;
    char start[MAGIC_SIZE];
    int fd = stat(path, &file) == 0 && S_ISREG(file.st_mode) ? open(path, O_RDONLY) : -1;
    if (fd < 0)
        return false;
    bool found = pread(fd, start, sizeof start, 0) == MAGIC_SIZE && is_registry(start, MAGIC_SIZE);
    close(fd);
    return found;
}

int fail_to_read(const char *path, int error)
{
    fail(EXIT_REFUSED, "cannot read %s: %s", path, iolat_registry_strerror(error));
    if (error == EACCES)
        hint("a registry is private to its owner: run this as that user");
    if (error == EPROTONOSUPPORT)
        hint("read it with the iolat that made it");
    return EXIT_REFUSED;
}

bool selects_processes(const struct selection *selection)
{
    return selection_mentions(selection, "pid") || selection_mentions(selection, "process");
}

void label_process(json_t *labels, const iolat_thread *owner)
{
    json_take_text(labels, "pid", format("%" PRId32, owner->pid));
    json_object_set_new(labels, "process", json_text(owner->pid ? owner->process : "(others)"));
}

/* Touching a mapped page past the end of its file raises SIGBUS. */
static sigjmp_buf cut_short;

static void on_bus_error(int signal_number)
{
    (void)signal_number;
    siglongjmp(cut_short, 1); // NOLINT(bugprone-signal-handler): the fault is synchronous
}

iolat_snapshot *take_snapshot(const iolat_registry *registry, bool by_process)
{
    if (sigsetjmp(cut_short, true)) {
        signal(SIGBUS, SIG_DFL);
        errno = ENODATA;
        return NULL;
    }
    signal(SIGBUS, on_bus_error);
    iolat_snapshot *snapshot =
        iolat_snapshot_take(registry, by_process ? IOLAT_BY_PROCESS : IOLAT_TOTALS);
    signal(SIGBUS, SIG_DFL);
    return snapshot;
}

int reset_registry(iolat_registry *registry)
{
    signal(SIGBUS, on_bus_error);
    int error = -ENODATA;
    if (!sigsetjmp(cut_short, true))
        error = iolat_registry_reset(registry);
    signal(SIGBUS, SIG_DFL);
    return error;
}

/* pg_stat_io's labels come first, in its order. */
static json_t *labels_json(const iolat_labels *labels)
{
    static const char *const leading[] = {"backend_type", "object", "context"};
    json_t *object = must(json_object());
    for (size_t i = 0; i < LENGTH(leading); i++)
        if (iolat_labels_get(labels, leading[i]))
            json_object_set_new(object, leading[i], json_null());
    for (size_t i = 0; i < labels->count; i++) {
        json_t *name = json_text(labels->items[i].name);
        json_object_set_new(object, json_string_value(name), json_text(labels->items[i].value));
        json_decref(name);
    }
    return object;
}

/* Labels that differ in the registry can be equal as text; seen finds the series they share. */
static void add_entry(struct result *result, json_t *seen, json_t *labels, iolat_entry *entry,
                      int64_t elapsed_ns)
{
    char *key = labels_key(labels);
    json_t *index = json_object_get(seen, key);
    struct series *series;
    if (index) {
        series = result->series[json_integer_value(index)];
        iolat_hist_merge(series->hist, entry->hist);
        json_decref(labels);
    } else {
        json_object_set_new(seen, key, json_integer((json_int_t)result->series_count));
        series = result_add_series(result, labels, entry->hist);
        entry->hist = NULL;
    }
    series->elapsed_ns = elapsed_ns;
    series->bytes += entry->bytes;
    series->errors += entry->errors;
    free(key);
}

static json_t *flight_json(const iolat_flight *flight, int64_t now_unix_ns)
{
    json_t *operation = labels_json(flight->labels);
    int64_t began_ns = max64(now_unix_ns - flight->age_ns, 0);
    json_object_update_new(
        operation,
        json_pack("{ss sI si si so sI}", "time", date_words(began_ns).text, "latency_ns",
                  (json_int_t)flight->age_ns, "pid", flight->owner.pid, "tid", flight->owner.tid,
                  "process", json_text(flight->owner.process), "count", (json_int_t)flight->count));
    return operation;
}

static void add_warnings(struct result *result, const iolat_snapshot *snapshot)
{
    if (snapshot->lost)
        result_warn(result, "registry-lost-counts", "%" PRIu64 " operations are in no series: %s.",
                    snapshot->lost,
                    snapshot->crowded ? "the registry is full, so make it larger"
                                      : "they were recorded under a series that was never added");
    else if (snapshot->crowded)
        result_warn(result, "registry-full",
                    "The registry ran out of room for threads. Totals are exact, but some "
                    "operations belong to no process and were not seen in flight. Make it larger.");
}

static void warn_of_unseen_user(struct result *result, const char *uid)
{
    result_warn(result, "user-not-recorded",
                "A process of root's became user %s, and any program that it then started could "
                "not open root's registry. To record those, become that user first: runuser -u "
                "USER -- iolat record -- COMMAND.",
                uid);
}

void result_add_snapshot(struct result *result, iolat_snapshot *snapshot, bool by_process)
{
    json_t *seen = must(json_object());
    for (size_t i = 0; i < snapshot->entry_count; i++) {
        iolat_entry *entry = &snapshot->entries[i];
        const char *unseen_user = iolat_labels_get(entry->labels, UNSEEN_USER_LABEL);
        if (unseen_user) {
            warn_of_unseen_user(result, unseen_user);
            continue;
        }
        json_t *labels = labels_json(entry->labels);
        if (by_process)
            label_process(labels, &entry->owner);
        add_entry(result, seen, labels, entry, snapshot->elapsed_ns);
    }
    json_decref(seen);

    json_t *unfinished = must(json_array());
    for (size_t i = 0; i < snapshot->flight_count; i++)
        json_array_append_new(unfinished, flight_json(&snapshot->flights[i], wall_clock_ns()));
    result_set(result, "unfinished", unfinished);

    if (!json_object_get(result->sections, "environment"))
        result_set(result, "environment",
                   json_pack("{so ss}", "host", json_text(snapshot->host), "clock",
                             iolat_clock_name(snapshot->clock)));
    result->started_unix_ns = snapshot->reset_unix_ns;
    result_set(result, "registry",
               json_pack("{ss sb sI sI sI sI}", "stats_reset",
                         date_words(snapshot->reset_unix_ns).text, "timing", snapshot->timing,
                         "writers", (json_int_t)snapshot->writers, "lost",
                         (json_int_t)snapshot->lost, "used_bytes", (json_int_t)snapshot->used_bytes,
                         "size_bytes", (json_int_t)snapshot->size_bytes));
    add_warnings(result, snapshot);
}

/* Closes the registry, which is NULL, with errno set, if it could not be had. */
static struct result *load(const char *name, iolat_registry *registry, bool by_process)
{
    iolat_snapshot *snapshot = registry ? take_snapshot(registry, by_process) : NULL;
    struct result *result = snapshot ? result_new() : NULL;
    if (snapshot)
        result_add_snapshot(result, snapshot, by_process);
    else
        fail_to_read(name, errno);
    iolat_snapshot_free(snapshot);
    iolat_registry_close(registry);
    return result;
}

struct result *load_registry(const char *path, bool by_process)
{
    return load(path, iolat_registry_open(path, IOLAT_READ), by_process);
}

struct result *load_registry_bytes(const char *name, const void *bytes, size_t size,
                                   bool by_process)
{
    void *aligned = memcpy(must(malloc(size + 1)), bytes, size);
    struct result *result =
        load(name, iolat_registry_attach(aligned, size, IOLAT_READ_COPY), by_process);
    free(aligned);
    return result;
}
