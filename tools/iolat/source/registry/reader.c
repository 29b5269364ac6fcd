#include "source/registry/reader.h"

#include "../../../preload/contract.h"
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
#include <unistd.h>

bool is_registry(const void *bytes, size_t size)
{
    return size >= REGISTRY_MAGIC_SIZE &&
           memcmp(bytes, IOLAT_REGISTRY_MAGIC, REGISTRY_MAGIC_SIZE) == 0;
}

bool is_registry_file(const char *path)
{
    struct stat file;
    char start[REGISTRY_MAGIC_SIZE];
    int fd = stat(path, &file) == 0 && S_ISREG(file.st_mode) ? open(path, O_RDONLY) : -1;
    if (fd < 0)
        return false;
    bool found = pread(fd, start, sizeof start, 0) == REGISTRY_MAGIC_SIZE &&
                 is_registry(start, REGISTRY_MAGIC_SIZE);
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

/* Touching a mapped page past the end of its file raises SIGBUS. */
static sigjmp_buf cut_short;

static void on_bus_error(int signal_number)
{
    (void)signal_number;
    siglongjmp(cut_short, 1); // NOLINT(bugprone-signal-handler): the fault is synchronous
}

static iolat_snapshot *take_snapshot(const iolat_registry *registry, iolat_split split,
                                     struct shares *shares)
{
    if (sigsetjmp(cut_short, true)) {
        signal(SIGBUS, SIG_DFL);
        errno = ENODATA;
        return NULL;
    }
    signal(SIGBUS, on_bus_error);
    iolat_snapshot *snapshot = iolat_snapshot_visit(registry, split, shares_add, shares);
    signal(SIGBUS, SIG_DFL);
    return snapshot;
}

static int reset_carefully(iolat_registry *registry)
{
    signal(SIGBUS, on_bus_error);
    int error = ENODATA;
    if (!sigsetjmp(cut_short, true))
        error = -iolat_registry_reset(registry);
    signal(SIGBUS, SIG_DFL);
    return error;
}

int registry_reset(const char *path)
{
    iolat_registry *registry = iolat_registry_open(path, IOLAT_WRITE);
    int error = registry ? reset_carefully(registry) : errno;
    iolat_registry_close(registry);
    return error;
}

void registry_reader_clear(struct registry_reader *reader)
{
    shares_clear(&reader->last);
    shares_clear(&reader->departed);
    iolat_registry_close(reader->registry);
    reader->registry = NULL;
}

int registry_follow(struct registry_reader *reader, const char *path)
{
    struct stat file = {0};
    if (stat(path, &file) == 0 && reader->registry && file.st_ino == reader->inode)
        return 0;
    registry_reader_clear(reader);
    reader->registry = iolat_registry_open(path, IOLAT_READ);
    reader->inode = file.st_ino;
    return reader->registry ? 0 : errno;
}

/* pg_stat_io's labels come first, in its order. */
static struct labels labels_of(const iolat_labels *stored)
{
    static const char *const leading[] = {"backend_type", "object", "context"};
    struct labels labels = {0};
    for (size_t i = 0; i < LENGTH(leading); i++)
        labels_offer(&labels, leading[i], iolat_labels_get(stored, leading[i]));
    for (size_t i = 0; i < stored->count; i++) {
        char *name = as_utf8(stored->items[i].name);
        labels_offer(&labels, name, stored->items[i].value);
        free(name);
    }
    return labels;
}

/* A program's own label of either name stands. */
static struct labels share_labels(const struct share *share, iolat_thread owner, int split)
{
    struct labels labels = labels_of(share->labels);
    char pid[16];
    snprintf(pid, sizeof pid, "%" PRId32, owner.pid);
    labels_offer(&labels, "pid", split == 2 ? pid : NULL);
    labels_offer(&labels, "process", !split ? NULL : owner.pid ? owner.process : "(others)");
    return labels;
}

/* Threads share a series, and so do labels that differ in the registry and are equal as text. */
static void add_share(struct result *result, const struct share *share, int split)
{
    struct labels labels = share_labels(share, share->owner, split);
    struct series *series = result_find(result, labels);
    if (series) {
        hist_add(&series->hist, share->hist, hist_layout(share->hist));
        labels_clear(&labels);
    } else {
        series = result_add_series(result, labels, hist_copy(share->hist));
    }
    series->bytes += share->bytes;
    series->errors += share->errors;
}

/* Takes a departed thread's counts back from pid 0. */
static void restore_share(struct result *result, const struct share *share, int split)
{
    struct labels labels = share_labels(share, (iolat_thread){0}, split);
    struct series *others = result_find(result, labels);
    labels_clear(&labels);
    if (!others || others->errors < share->errors || !hist_subtract(&others->hist, share->hist))
        return;
    others->errors -= share->errors;
    others->bytes -= others->bytes < share->bytes ? others->bytes : share->bytes;
    if (share->owner.pid)
        add_share(result, share, split);
}

static void add_flights(struct result *result, const iolat_snapshot *snapshot)
{
    int64_t now_ns = wall_clock_ns();
    result->unfinished.items = grown(NULL, 0, sizeof(struct operation));
    for (size_t i = 0; i < snapshot->flight_count; i++) {
        const iolat_flight *flight = &snapshot->flights[i];
        APPEND(result->unfinished, (struct operation){
                                       .labels = labels_of(flight->labels),
                                       .time = copy_text(date_words(now_ns - flight->age_ns).text),
                                       .latency_ns = WHOLE(flight->age_ns),
                                       .pid = WHOLE(flight->owner.pid),
                                       .tid = WHOLE(flight->owner.tid),
                                       .process = copy_text(flight->owner.process),
                                       .count = WHOLE(flight->count),
                                   });
    }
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

static void add_series(struct registry_reader *reader, struct result *result)
{
    const iolat_labels *labels[IOLAT_MAX_SERIES] = {0};
    EACH(share, reader->last) {
        const char *unseen_user = iolat_labels_get(share->labels, UNSEEN_USER_LABEL);
        if (unseen_user) {
            warn_of_unseen_user(result, unseen_user);
        } else {
            labels[share->series] = share->labels;
            add_share(result, share, reader->split);
        }
    }
    EACH(share, reader->departed)
        if ((share->labels = labels[share->series]))
            restore_share(result, share, reader->split);
}

static void add_facts(struct result *result, const iolat_snapshot *snapshot)
{
    if (!result->environment.host) {
        result->environment.host = copy_text(snapshot->host);
        result->environment.clock = copy_text(iolat_clock_name(snapshot->clock));
    }
    result->started_unix_ns = snapshot->reset_unix_ns;
    result->registry = (struct registry_facts){
        .stats_reset = copy_text(date_words(snapshot->reset_unix_ns).text),
        .timing = FLAG(snapshot->timing),
        .writers = WHOLE(snapshot->writers),
        .lost = WHOLE(snapshot->lost),
        .used_bytes = WHOLE(snapshot->used_bytes),
        .size_bytes = WHOLE(snapshot->size_bytes),
    };
}

static void warn_of_others(struct result *result, const struct selection *selection)
{
    uint64_t count = 0;
    EACH(series, result->series)
        if (series_is(*series, "process", "(others)") &&
            !selection_admits(selection, result, (*series)->labels))
            count += (*series)->hist->summary.count;
    bool asked = labels_get(selection->wanted, "process") || labels_get(selection->wanted, "pid");
    if (count && asked)
        result_warn(result, "processes-unnamed",
                    "The filter left out %" PRIu64
                    " operations of processes that had ended and lost their "
                    "names. Some may be those that it asks for.",
                    count);
}

int registry_split(const struct selection *selection)
{
    return selection_mentions(selection, "pid") ? 2 : selection_mentions(selection, "process");
}

int registry_read(struct registry_reader *reader, const struct selection *selection,
                  struct result *result)
{
    int split = registry_split(selection);
    struct shares now = {0};
    int64_t now_ns = wall_clock_ns();
    iolat_snapshot *snapshot =
        take_snapshot(reader->registry, split ? IOLAT_BY_THREAD : IOLAT_TOTALS, &now);
    if (!snapshot) {
        int error = errno;
        shares_clear(&now);
        return error;
    }
    if (snapshot->reset_unix_ns != reader->reset_unix_ns || split != reader->split) {
        shares_clear(&reader->last);
        shares_clear(&reader->departed);
    }
    shares_note_departures(&reader->departed, &reader->last, now, split == 2, reader->forgets_pids);
    reader->last = now;
    reader->split = split;
    reader->reset_unix_ns = snapshot->reset_unix_ns;
    reader->opens = snapshot->opens;

    add_series(reader, result);
    EACH(series, result->series) {
        (*series)->elapsed_ns = snapshot->elapsed_ns;
        (*series)->to_ns = max64(1, now_ns - snapshot->reset_unix_ns);
    }
    add_flights(result, snapshot);
    add_facts(result, snapshot);
    add_warnings(result, snapshot);
    warn_of_others(result, selection);
    iolat_snapshot_free(snapshot);
    return 0;
}
