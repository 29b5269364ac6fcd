/* What a series keeps beside its counts: its slowest operations, and which errors it met. */
#include "read.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define SLOWEST_BYTES (IOLAT_SLOWEST * sizeof(struct stored_slow))
#define ERRNOS_BYTES (ERRNOS * sizeof(struct stored_errno))

/* Where a series' slowest stand. An empty entry counts as -1 ns. */
struct standing {
    struct stored_slow *last; /* the one to replace; NULL if all are being written */
    uint32_t last_version;
    int64_t last_ns;
    int64_t first_ns;
};

static struct standing standing_of(const iolat_registry *registry, struct stored_slow *slowest)
{
    struct standing standing = {.last_ns = INT64_MAX, .first_ns = -1};
    int64_t stamp = stamp_of(registry);
    for (struct stored_slow *slow = slowest; slow < slowest + IOLAT_SLOWEST; slow++) {
        uint32_t version = ACQUIRE(slow->version);
        int64_t ns =
            ACQUIRE(slow->words[SLOW_STAMP]) == stamp ? ACQUIRE(slow->words[SLOW_LATENCY_NS]) : -1;
        if (version % 2)
            continue;
        standing.first_ns = ns > standing.first_ns ? ns : standing.first_ns;
        if (ns < standing.last_ns)
            standing = (struct standing){slow, version, ns, standing.first_ns};
    }
    return standing;
}

/* Keeping ten of those that are all quick would take many of a young series off the fast path. */
static bool ranks(struct standing standing, int64_t ns)
{
    return ns > standing.last_ns && (ns > IOLAT_SLOW_NS || ns > standing.first_ns);
}

bool iolat_private_ranks(const iolat_registry *registry, size_t series, int64_t ns)
{
    const struct stored_series *stored = series_at(registry, series);
    struct stored_slow *slowest =
        stored ? at_offset(registry, ACQUIRE(stored->slowest), SLOWEST_BYTES) : NULL;
    return !slowest || ranks(standing_of(registry, slowest), ns);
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
    union packed_path packed = {""};
    iolat_private_fit_path(packed.text, path ? path : "");
    for (size_t i = 0; stored && i < sizeof packed / 8; i++)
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
    struct stored_slow *slowest =
        iolat_private_need(self->registry, &series->slowest, SLOWEST_BYTES, FOR_THREAD);
    if (!slowest)
        return INT64_MAX;
    /* A swap fails only because another writer's succeeded. */
    for (bool kept = false;;) {
        struct standing standing = standing_of(self->registry, slowest);
        if (kept || !ranks(standing, outcome.ns))
            return standing.last_ns > IOLAT_SLOW_NS ? standing.last_ns : IOLAT_SLOW_NS;
        kept = SWAP_IF(standing.last->version, standing.last_version, standing.last_version + 1);
        if (kept) {
            write_slow(self, standing.last, outcome);
            RELEASE(standing.last->version, standing.last_version + 2);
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

static size_t read_slowest(const iolat_registry *registry, const struct stored_series *series,
                           iolat_slow seen[IOLAT_SLOWEST])
{
    const struct stored_slow *slowest =
        at_offset(registry, ACQUIRE(series->slowest), SLOWEST_BYTES);
    size_t count = 0;
    for (size_t i = 0; slowest && i < IOLAT_SLOWEST; i++)
        count += read_slow(registry, &slowest[i], &seen[count]);
    qsort(seen, count, sizeof *seen, slowest_first);
    /* Of quick ones only a new maximum is kept, and after a reset the maximum is not known. */
    size_t certain = stamp_of(registry) == 1;
    while (count > certain && seen[count - 1].latency_ns <= IOLAT_SLOW_NS)
        count--;
    return count;
}

int iolat_private_read_notes(const iolat_registry *registry, size_t series,
                             iolat_snapshot *snapshot)
{
    const struct stored_series *stored = series_at(registry, series);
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
