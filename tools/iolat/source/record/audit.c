#include "source/record/audit.h"

#include <iolat/iolat.h>

#include <math.h>
#include <string.h>

/* What libc and the loader do by themselves, as for dlopen or sysconf; and su, for PAM. */
static const struct traffic usual[DIRECTIONS] = {{32, 64 * KIB}, {4, 4 * KIB}};
static const struct traffic usual_a_second[DIRECTIONS] = {{2, KIB}, {0, 0}};
static const struct traffic usual_for_a_switcher[DIRECTIONS] = {{500, MIB}, {20, 16 * KIB}};

enum {
    FEW_SUBMISSIONS = 32,
    FEW_MAPPED_BYTES = 256 << 10
};

struct judgement {
    double seen[DIRECTIONS];
    double least;
    enum bypass bypass;
};

/* Notes that so much was seen and so much more was not. Returns whether that is partial. */
static bool weigh(struct judgement *judgement, size_t way, int64_t seen, int64_t unseen,
                  enum bypass bypass)
{
    double share = unseen > 0 ? (double)seen / ((double)seen + (double)unseen) : 1;
    judgement->seen[way] = fmin(judgement->seen[way], share);
    /* Of two causes that are about as grave, the later one is the more particular. */
    if (share < LEAST_WHOLE && share <= judgement->least + 0.05)
        judgement->bypass = bypass;
    judgement->least = fmin(judgement->least, share);
    return share < LEAST_WHOLE;
}

static struct traffic seen_in(const struct accounts *accounts, size_t way)
{
    return (struct traffic){accounts->timed[way].calls + accounts->copies.calls,
                            accounts->timed[way].bytes + accounts->copies.bytes};
}

static void weigh_calls(struct judgement *judgement, const struct accounts *accounts, size_t way,
                        bool has_shim)
{
    struct traffic seen = seen_in(accounts, way);
    struct traffic unseen = accounts->kernel.calls[way];
    unseen.calls -= accounts->timed[way].calls + accounts->elsewhere[way].calls;
    unseen.bytes -= accounts->timed[way].bytes + accounts->elsewhere[way].bytes;
    /* A call on a pipe that a signal restarts counts twice in the kernel, but moves no more. */
    unseen.calls =
        max64(min64(unseen.calls, unseen.bytes), unseen.calls - accounts->elsewhere[way].calls);
    const struct {
        struct traffic traffic;
        int64_t times;
    } explained[] = {{usual[way], has_shim},
                     {usual_a_second[way], accounts->elapsed_ns / SECOND},
                     {usual_for_a_switcher[way], has_shim * accounts->switchers}};
    for (size_t i = 0; i < LENGTH(explained); i++) {
        unseen.calls -= explained[i].traffic.calls * explained[i].times;
        unseen.bytes -= explained[i].traffic.bytes * explained[i].times;
    }
    weigh(judgement, way, seen.calls, unseen.calls, BYPASS_UNKNOWN);
    weigh(judgement, way, seen.bytes, unseen.bytes, BYPASS_UNKNOWN);
    weigh(judgement, way, seen.calls, accounts->untimed[way], BYPASS_AIO);
}

/*
 * A small call can move much more: read-ahead, or a whole large folio. And metadata, and a cold
 * program's own pages, move with no call. So without a suspect, only a vast excess of writes
 * counts.
 */
static bool weigh_device(struct judgement *judgement, const struct accounts *accounts, size_t way,
                         enum bypass suspect)
{
    struct traffic seen = seen_in(accounts, way);
    bool is_wary = suspect != BYPASS_KERNEL;
    int64_t a_call = !is_wary                    ? 2 * MIB
                     : way == READING            ? 128 * KIB
                     : suspect == BYPASS_MAPPING ? 8 * KIB
                                                 : 0;
    double excess = (double)(accounts->kernel.device_bytes[way] - seen.bytes) -
                    (double)a_call * (double)seen.calls - (double)(is_wary ? 256 * KIB : 32 * MIB);
    return (is_wary || way == WRITING) &&
           weigh(judgement, way, seen.bytes, (int64_t)fmax(excess, 0), suspect);
}

struct audit audit_judge(const struct accounts *accounts, struct signs signs)
{
    struct judgement judgement = {{1, 1}, 1, BYPASS_NONE};
    int64_t submissions = accounts->submissions > FEW_SUBMISSIONS ? accounts->submissions : 0;
    enum bypass suspect = submissions || signs.has_ring ? BYPASS_IO_URING
                          : signs.has_foreign_aio       ? BYPASS_PROCESS
                                                        : BYPASS_KERNEL;
    bool moved[DIRECTIONS];
    for (size_t way = 0; way < DIRECTIONS; way++)
        weigh_calls(&judgement, accounts, way, signs.has_shim);
    weigh(&judgement, READING, seen_in(accounts, READING).bytes,
          accounts->mapped_bytes < FEW_MAPPED_BYTES ? 0 : accounts->mapped_bytes, BYPASS_MAPPING);
    moved[READING] = weigh_device(&judgement, accounts, READING, suspect);
    moved[WRITING] =
        weigh_device(&judgement, accounts, WRITING,
                     suspect == BYPASS_KERNEL && signs.maps_for_writing ? BYPASS_MAPPING : suspect);

    /* What a ring reads from the cache is in no counter, and its requests have no direction. */
    struct audit audit = {0};
    for (size_t way = 0; way < DIRECTIONS; way++) {
        bool may_be_this_way = moved[way] || !moved[!way];
        if (may_be_this_way)
            weigh(&judgement, way, seen_in(accounts, way).calls, submissions, BYPASS_IO_URING);
        audit.seen[way] = (int32_t)(judgement.seen[way] * WHOLLY_SEEN);
    }
    audit.bypass = judgement.bypass;
    if (signs.has_ring && !audit.bypass)
        audit = (struct audit){{NOT_MEASURED, NOT_MEASURED}, .bypass = BYPASS_IO_URING};
    return audit;
}

static void add_entry(void *context, const iolat_entry *entry)
{
    struct accounts *accounts = context;
    const char *io_type = or_empty(iolat_labels_get(entry->labels, "io_type"));
    bool writes = same_text(io_type, IOLAT_IO_WRITE) || same_text(io_type, IOLAT_IO_EXTEND);
    struct traffic *traffic = same_text(io_type, IOLAT_IO_READ)   ? &accounts->timed[READING]
                              : same_text(io_type, IOLAT_IO_COPY) ? &accounts->copies
                              : writes                            ? &accounts->timed[WRITING]
                                                                  : NULL;
    if (traffic) {
        traffic->calls += (int64_t)(iolat_hist_count(entry->hist) + entry->errors);
        traffic->bytes += (int64_t)entry->bytes;
    }
}

static void add_logbook(struct accounts *accounts, const struct logbook *logbook)
{
    for (size_t way = 0; way < DIRECTIONS; way++) {
        for (size_t i = 0; i < LOGBOOK_SHARDS; i++) {
            accounts->elsewhere[way].calls += IOLAT_LOAD(logbook->shards[i].elsewhere[way].calls);
            accounts->elsewhere[way].bytes += IOLAT_LOAD(logbook->shards[i].elsewhere[way].bytes);
        }
        accounts->untimed[way] = IOLAT_LOAD(logbook->untimed[way]);
    }
    accounts->mapped_bytes = IOLAT_LOAD(logbook->mapped_bytes);
    accounts->submissions = max64(accounts->submissions, IOLAT_LOAD(logbook->submissions));
    accounts->switchers = IOLAT_LOAD(logbook->switchers);
}

/* A reset zeroes the series alone. All else counts from the first look after it. */
static void count_from_reset(struct auditor *auditor, struct accounts *accounts,
                             int64_t reset_unix_ns)
{
    if (auditor->reset_unix_ns && auditor->reset_unix_ns != reset_unix_ns) {
        struct accounts *base = &auditor->at_reset;
        *base = *accounts;
        for (size_t way = 0; way < DIRECTIONS; way++) {
            base->kernel.calls[way].calls -= accounts->timed[way].calls;
            base->kernel.calls[way].bytes -= accounts->timed[way].bytes;
            base->timed[way] = base->copies = (struct traffic){0};
        }
    }
    auditor->reset_unix_ns = reset_unix_ns;
    int64_t figures[2][sizeof *accounts / sizeof(int64_t)];
    memcpy(figures[0], accounts, sizeof *accounts);
    memcpy(figures[1], &auditor->at_reset, sizeof *accounts);
    for (size_t i = 0; i < LENGTH(figures[0]); i++)
        figures[0][i] -= figures[1][i];
    memcpy(accounts, figures[0], sizeof *accounts);
}

/* One that made most of the calls that were not seen is to blame. */
static void name_culprit(struct audit *audit, const struct family *family,
                         const struct accounts *accounts)
{
    int64_t all = 0;
    int64_t explained = 0;
    for (size_t way = 0; way < DIRECTIONS; way++) {
        all += accounts->kernel.calls[way].calls;
        explained += accounts->timed[way].calls + accounts->elsewhere[way].calls;
    }
    for (size_t i = 0; i < LENGTH(family->busiest) && audit->bypass == BYPASS_UNKNOWN; i++) {
        const struct busiest *busiest = &family->busiest[i];
        int64_t unseen = busiest->calls - (busiest->has_shim ? explained : 0);
        if (unseen > usual[READING].calls && unseen > (all - explained) / 4) {
            audit->bypass = busiest->has_shim ? BYPASS_RAW_CALLS : BYPASS_PROCESS;
            memcpy(audit->process, busiest->name, sizeof audit->process);
        }
    }
}

int64_t auditor_run(struct auditor *auditor, iolat_registry *registry)
{
    int64_t from_ns = thread_cpu_ns();
    struct family *family = &auditor->family;
    struct logbook *logbook = logbook_of(registry, false);
    /* The kernel's figures come first, so that what happens meanwhile is not taken for unseen. */
    family_look(family);
    struct accounts accounts = {family->counters, .submissions = family_submissions(family)};
    iolat_snapshot *snapshot = iolat_snapshot_visit(registry, IOLAT_TOTALS, add_entry, &accounts);
    if (!snapshot || !logbook) {
        iolat_snapshot_free(snapshot);
        return SECOND;
    }
    add_logbook(&accounts, logbook);
    struct signs signs = {IOLAT_LOAD(logbook->loads), IOLAT_LOAD(logbook->maps_for_writing),
                          IOLAT_LOAD(logbook->silent_rings) > 0, family->has_foreign_aio};
    count_from_reset(auditor, &accounts, snapshot->reset_unix_ns);
    accounts.elapsed_ns = snapshot->elapsed_ns;
    iolat_snapshot_free(snapshot);

    struct audit audit = audit_judge(&accounts, signs);
    name_culprit(&audit, family, &accounts);
    if (!audit.bypass && (!family->is_known || family->has_secrets))
        audit.seen[READING] = audit.seen[WRITING] = NOT_MEASURED;
    audit.pid = family->eldest;
    uint32_t next = IOLAT_LOAD(logbook->audits) + 1;
    logbook->last_audits[next % 2] = audit;
    __atomic_store_n(&logbook->audits, next, __ATOMIC_RELEASE);

    /* Often at first, to catch a short program's rings; later, with a 500th of a CPU at most. */
    bool is_young = accounts.elapsed_ns < 3 * SECOND;
    family->seeks_busiest = is_young || audit.bypass;
    return max64(min64(accounts.elapsed_ns / 2 + 5 * MS, SECOND),
                 (thread_cpu_ns() - from_ns) * (is_young ? 50 : 500));
}
