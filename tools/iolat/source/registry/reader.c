#include "source/registry/reader.h"

#include "analyse/order.h"
#include "source/registry/coverage.h"
#include "source/registry/operations.h"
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

static iolat_snapshot *take_snapshot(struct registry_reader *reader, iolat_split split,
                                     struct shares *shares)
{
    if (sigsetjmp(cut_short, true)) {
        signal(SIGBUS, SIG_DFL);
        errno = ENODATA;
        return NULL;
    }
    signal(SIGBUS, on_bus_error);
    iolat_snapshot *snapshot = iolat_snapshot_visit(reader->registry, split, shares_add, shares);
    const struct logbook *logbook = logbook_of(reader->registry, false);
    reader->is_recording = logbook;
    if (logbook) {
        uint32_t audits = __atomic_load_n(&logbook->audits, __ATOMIC_ACQUIRE);
        reader->logbook = *logbook;
        reader->logbook.audits = audits;
    }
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

/* A program's own label of either name stands. */
static struct labels share_labels(const struct share *share, iolat_thread owner, int split)
{
    struct labels labels = labels_of(share->labels);
    char pid[16];
    snprintf(pid, sizeof pid, "%" PRId32, owner.pid);
    labels_offer(&labels, "pid", split == 2 ? pid : NULL);
    labels_offer(&labels, "process",
                 !split                          ? NULL
                 : owner.process[0] || owner.pid ? owner.process
                                                 : "(others)");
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

/* Takes a departed thread's counts back from pid 0, where they are under its name or under none. */
static void restore_share(struct result *result, const struct share *share, bool forgotten)
{
    iolat_thread heirs[2] = {share->owner};
    heirs[0].pid = 0;
    for (size_t i = 0; i < LENGTH(heirs); i++) {
        struct labels labels = share_labels(share, heirs[i], 2);
        struct series *heir = result_find(result, labels);
        labels_clear(&labels);
        if (!heir || heir->errors < share->errors || !hist_subtract(&heir->hist, share->hist))
            continue;
        heir->errors -= share->errors;
        heir->bytes -= heir->bytes < share->bytes ? heir->bytes : share->bytes;
        if (!forgotten)
            add_share(result, share, 2);
        return;
    }
}

/* The registry tells errnos apart for a whole series. A part of one has them where that is enough.
 */
static void add_errnos(struct result *result, const struct share *share, int split,
                       const iolat_errno_count *errnos, size_t count, uint64_t series_errors)
{
    uint64_t named = 0;
    for (size_t i = 0; i < count; i++)
        named += errnos[i].count;
    bool has_all = share->errors == series_errors;
    if (!share->errors || named > series_errors ||
        (!has_all && (count != 1 || named < series_errors)))
        return;
    struct labels labels = share_labels(share, share->owner, split);
    struct series *series = result_find(result, labels);
    labels_clear(&labels);
    uint64_t errors = series->errors;
    for (size_t i = 0; i < count && (split < 2 || share->owner.pid); i++)
        series_add_errors(series, errno_words(errnos[i].error).text,
                          has_all ? errnos[i].count : share->errors);
    series->errors = errors;
}

static void add_all_errnos(struct registry_reader *reader, struct result *result,
                           const iolat_snapshot *snapshot)
{
    for (size_t first = 0, end; first < snapshot->errno_count; first = end) {
        int series = snapshot->errnos[first].series;
        uint64_t errors = 0;
        for (end = first; end < snapshot->errno_count && snapshot->errnos[end].series == series;)
            end++;
        EACH(share, reader->last)
            errors += share->series == series ? share->errors : 0;
        EACH(share, reader->last)
            if (share->series == series && !iolat_labels_get(share->labels, UNSEEN_USER_LABEL))
                add_errnos(result, share, reader->split, &snapshot->errnos[first], end - first,
                           errors);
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
            restore_share(result, share, !share->owner.pid);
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
        .live = FLAG(snapshot->live),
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
        if ((series_is(*series, "process", "(others)") ||
             (labels_get(selection->wanted, "pid") && series_is(*series, "pid", "0"))) &&
            !selection_admits(selection, result, (*series)->labels))
            count += (*series)->hist->summary.count;
    bool asked = labels_get(selection->wanted, "process") || labels_get(selection->wanted, "pid");
    if (count && asked)
        result_warn(result, "processes-unnamed",
                    "The filter left out %" PRIu64 " operations whose process is no longer known. "
                    "Some may be those that it asks for.",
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
    iolat_snapshot *snapshot = take_snapshot(
        reader, (iolat_split[]){IOLAT_TOTALS, IOLAT_BY_PROCESS, IOLAT_BY_THREAD}[split], &now);
    if (!snapshot) {
        int error = errno;
        shares_clear(&now);
        return error;
    }
    if (snapshot->reset_unix_ns != reader->reset_unix_ns || split != reader->split) {
        shares_clear(&reader->last);
        shares_clear(&reader->departed);
    }
    if (split == 2)
        shares_note_departures(&reader->departed, &reader->last, now, reader->forgets_pids);
    shares_clear(&reader->last);
    reader->last = now;
    reader->split = split;
    reader->reset_unix_ns = snapshot->reset_unix_ns;

    add_series(reader, result);
    add_all_errnos(reader, result, snapshot);
    EACH(series, result->series) {
        (*series)->elapsed_ns = snapshot->elapsed_ns;
        (*series)->to_ns = max64(1, now_ns - snapshot->reset_unix_ns);
    }
    add_facts(result, snapshot);
    add_operations(result, snapshot, selection);
    add_warnings(result, snapshot);
    warn_of_others(result, selection);
    if (reader->is_recording) {
        add_coverage(result, &reader->logbook, snapshot->live);
        order_by_time(result->series);
        result_reindex(result);
    }
    iolat_snapshot_free(snapshot);
    return 0;
}
