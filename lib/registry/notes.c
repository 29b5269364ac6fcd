/* What a series keeps beside its counts: its slowest operations, and which errors it met. */
#include "read.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define ERRNOS_BYTES (ERRNOS * sizeof(struct stored_errno))

/* Some of a series' slowest. */
struct ranking {
    uint32_t *offset;
    size_t count;
    struct stored_slow *entries; /* NULL until the first */
};

/* Keeping ten of those that are all quick would take many of a young series off the fast path. */
static struct ranking ranking_for(const iolat_registry *registry, struct stored_series *series,
                                  int64_t ns)
{
    struct ranking ranking = {&series->slowest, IOLAT_SLOWEST, NULL};
    if (ns <= IOLAT_SLOW_NS)
        ranking = (struct ranking){&series->slowest_quick, 1, NULL};
    ranking.entries =
        at_offset(registry, ACQUIRE(*ranking.offset), ranking.count * sizeof(struct stored_slow));
    return ranking;
}

/* The entry to replace next. An empty one counts as -1 ns. */
struct last {
    struct stored_slow *entry; /* NULL if all are being written */
    uint32_t version;
    int64_t ns;
};

static struct last last_in(const iolat_registry *registry, struct ranking ranking)
{
    struct last last = {.ns = INT64_MAX};
    int64_t stamp = stamp_of(registry);
    for (struct stored_slow *slow = ranking.entries; slow < ranking.entries + ranking.count;
         slow++) {
        uint32_t version = ACQUIRE(slow->version);
        int64_t ns =
            ACQUIRE(slow->words[SLOW_STAMP]) == stamp ? ACQUIRE(slow->words[SLOW_LATENCY_NS]) : -1;
        if (version % 2 == 0 && ns < last.ns)
            last = (struct last){slow, version, ns};
    }
    return last;
}

bool iolat_private_ranks(const iolat_registry *registry, size_t series, int64_t ns)
{
    struct stored_series *stored = series_at(registry, series);
    if (!stored)
        return false;
    struct ranking ranking = ranking_for(registry, stored, ns);
    return !ranking.entries || ns > last_in(registry, ranking).ns;
}

void iolat_private_fit_path(char fitted[IOLAT_PATH_SIZE], const char *path)
{
    size_t length = strlen(path);
    if (length >= IOLAT_PATH_SIZE) {
        fitted = stpcpy(fitted, "...");
        path += length - (IOLAT_PATH_SIZE - sizeof "...");
        while ((*path & 0xc0) == 0x80) /* not in the middle of a UTF-8 character */
            path++;
    }
    stpcpy(fitted, path);
}

static void write_path(iolat_registry *registry, struct stored_slow *slow, const char *path)
{
    union packed_path *stored =
        path ? iolat_private_need(registry, &slow->path, sizeof *stored, FOR_THREAD)
             : at_offset(registry, ACQUIRE(slow->path), sizeof *stored);
    if (!stored)
        return;
    union packed_path packed = {""};
    iolat_private_fit_path(packed.text, path ? path : "");
    for (size_t i = 0; i < sizeof packed / 8; i++)
        RELEASE(stored->words[i], packed.words[i]);
}

static void write_slow(writer *self, struct stored_slow *slow, struct outcome outcome)
{
    const struct slot *slot = slot_of(self);
    int64_t words[SLOW_WORDS] = {
        [SLOW_LATENCY_NS] = outcome.ns,
        [SLOW_STAMP] = stamp_of(self->registry),
        [SLOW_UNIX_NS] = iolat_private_unix_ns() - outcome.ns,
        [SLOW_OFFSET] = outcome.offset,
        [SLOW_RESULT] = outcome.result,
        [SLOW_PID] = slot ? IOLAT_LOAD(slot->pid) : 0,
        [SLOW_TID] = slot ? IOLAT_LOAD(slot->tid) : 0,
    };
    for (size_t i = 0; slot && i < IOLAT_NAME_SIZE / 8; i++)
        words[SLOW_PROCESS + i] = (int64_t)IOLAT_LOAD(slot->process.words[i]);
    for (size_t i = 0; i < SLOW_WORDS; i++)
        RELEASE(slow->words[i], words[i]);
    write_path(self->registry, slow, outcome.path);
}

int64_t iolat_private_note_slow(writer *self, struct stored_series *series, struct outcome outcome)
{
    struct ranking ranking = ranking_for(self->registry, series, outcome.ns);
    if (!ranking.entries)
        ranking.entries = iolat_private_need(
            self->registry, ranking.offset, ranking.count * sizeof(struct stored_slow), FOR_THREAD);
    if (!ranking.entries)
        return INT64_MAX;
    /* A swap fails only because another writer's succeeded. */
    for (bool kept = false;;) {
        struct last last = last_in(self->registry, ranking);
        if (kept || outcome.ns <= last.ns)
            return last.entry && last.ns > IOLAT_SLOW_NS ? last.ns : IOLAT_SLOW_NS;
        kept = SWAP_IF(last.entry->version, last.version, last.version + 1);
        if (kept) {
            write_slow(self, last.entry, outcome);
            RELEASE(last.entry->version, last.version + 2);
        }
    }
}

void iolat_private_note_errno(iolat_registry *registry, struct stored_series *series, int error)
{
    struct stored_errno *errnos =
        iolat_private_need(registry, &series->errnos, ERRNOS_BYTES, FOR_THREAD);
    for (size_t i = 0; errnos && i < ERRNOS; i++) {
        uint64_t seen = ACQUIRE(errnos[i].error);
        if ((!seen && SWAP_IF(errnos[i].error, seen, (uint64_t)error)) || seen == (uint64_t)error) {
            FETCH_ADD(errnos[i].count, 1);
            return;
        }
    }
}

void iolat_private_reset_errnos(const iolat_registry *registry, const struct stored_series *series)
{
    struct stored_errno *errnos = at_offset(registry, ACQUIRE(series->errnos), ERRNOS_BYTES);
    for (size_t i = 0; errnos && i < ERRNOS; i++)
        raise_to(&errnos[i].mark, ACQUIRE(errnos[i].count));
}

/* False if it is empty, being written or damaged. */
static bool read_slow(const iolat_registry *registry, const struct stored_slow *slow,
                      iolat_slow *seen)
{
    int64_t words[SLOW_WORDS];
    uint32_t version = ACQUIRE(slow->version);
    for (size_t i = 0; i < SLOW_WORDS; i++)
        words[i] = ACQUIRE(slow->words[i]);
    if (version % 2 || words[SLOW_STAMP] != stamp_of(registry))
        return false;
    union packed_path path = {""};
    const union packed_path *stored = at_offset(registry, ACQUIRE(slow->path), sizeof path);
    for (size_t i = 0; stored && i < sizeof path / 8; i++)
        path.words[i] = ACQUIRE(stored->words[i]);
    *seen = (iolat_slow){
        .owner = {.pid = (int32_t)words[SLOW_PID], .tid = (int32_t)words[SLOW_TID]},
        .unix_ns = words[SLOW_UNIX_NS],
        .latency_ns = words[SLOW_LATENCY_NS],
        .offset = words[SLOW_OFFSET] < 0 ? -1 : words[SLOW_OFFSET],
        .result = words[SLOW_RESULT],
    };
    memcpy(seen->owner.process, &words[SLOW_PROCESS], IOLAT_NAME_SIZE - 1);
    memcpy(seen->path, path.text, IOLAT_PATH_SIZE - 1);
    return version == ACQUIRE(slow->version) && seen->latency_ns >= 0 &&
           seen->result >= -LAST_ERRNO;
}

static int slowest_first(const void *left, const void *right)
{
    const iolat_slow *a = left;
    const iolat_slow *b = right;
    return (a->latency_ns < b->latency_ns) - (a->latency_ns > b->latency_ns);
}

static size_t read_ranking(const iolat_registry *registry, struct ranking ranking, iolat_slow *seen)
{
    size_t count = 0;
    for (size_t i = 0; ranking.entries && i < ranking.count; i++)
        count += read_slow(registry, &ranking.entries[i], &seen[count]);
    qsort(seen, count, sizeof *seen, slowest_first);
    return count;
}

/* A quick one is noted only as a thread's new maximum, and after a reset that is not known. */
static size_t read_slowest(const iolat_registry *registry, struct stored_series *series,
                           iolat_slow seen[IOLAT_SLOWEST])
{
    size_t count = read_ranking(registry, ranking_for(registry, series, INT64_MAX), seen);
    return count || stamp_of(registry) != 1
               ? count
               : read_ranking(registry, ranking_for(registry, series, 0), seen);
}

int iolat_private_read_notes(const iolat_registry *registry, size_t series,
                             iolat_snapshot *snapshot)
{
    struct stored_series *stored = series_at(registry, series);
    if (!stored)
        return EBADMSG;
    iolat_slow seen[IOLAT_SLOWEST];
    for (size_t i = 0, count = read_slowest(registry, stored, seen); i < count; i++) {
        seen[i].series = (int)series;
        if (!GROW(snapshot->slowest, snapshot->slowest_count))
            return ENOMEM;
        snapshot->slowest[snapshot->slowest_count++] = seen[i];
    }
    const struct stored_errno *errnos = at_offset(registry, ACQUIRE(stored->errnos), ERRNOS_BYTES);
    for (size_t i = 0; errnos && i < ERRNOS; i++) {
        uint64_t mark = ACQUIRE(errnos[i].mark);
        uint64_t count = ACQUIRE(errnos[i].count);
        uint64_t error = ACQUIRE(errnos[i].error);
        if (count <= mark)
            continue;
        if (!error || error > LAST_ERRNO || count > INT64_MAX)
            return EBADMSG;
        if (!GROW(snapshot->errnos, snapshot->errno_count))
            return ENOMEM;
        snapshot->errnos[snapshot->errno_count++] =
            (iolat_errno_count){(int)series, (int)error, count - mark};
    }
    return 0;
}
