/* Adding up cells, and turning the sum into a histogram. */
#include "../edges.h"
#include "read.h"

#include <errno.h>
#include <string.h>

static uint64_t plus(uint64_t a, uint64_t b)
{
    uint64_t sum = a + b;
    return sum | -(uint64_t)(sum < a);
}

static uint64_t least(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

void iolat_private_clear_tally(struct tally *tally)
{
    memset(tally->totals, 0, sizeof tally->totals);
    tally->min_ns = INT64_MAX;
    tally->max_ns = -1;
    tally->chunks_used = 0;
}

static bool has_chunk(const struct tally *tally, size_t index)
{
    return tally->chunks_used >> index & 1;
}

static uint64_t *use_chunk(struct tally *tally, size_t index)
{
    if (!has_chunk(tally, index))
        memset(tally->counts[index], 0, sizeof tally->counts[index]);
    tally->chunks_used |= UINT64_C(1) << index;
    return tally->counts[index];
}

/* One counter of each of a destination's tallies. */
struct counters {
    uint64_t *own;
    uint64_t *former;
    uint64_t *rest;
};

IOLAT_PRIVATE void add_counter(uint64_t value, uint64_t *mark, const uint64_t *floor,
                               struct counters to, bool raise_mark)
{
    if (raise_mark)
        raise_to(mark, value);
    uint64_t below_mark = to.own == to.rest ? value : least(value, IOLAT_LOAD(*mark));
    uint64_t below_floor = floor ? least(below_mark, IOLAT_LOAD(*floor)) : 0;
    *to.own = plus(*to.own, value - below_mark);
    *to.former = plus(*to.former, below_mark - below_floor);
    *to.rest = plus(*to.rest, below_floor);
}

static void add_extremes(struct tally *tally, int64_t min_ns, int64_t max_ns)
{
    tally->min_ns = min_ns < tally->min_ns ? min_ns : tally->min_ns;
    tally->max_ns = max_ns > tally->max_ns ? max_ns : tally->max_ns;
}

/* A cell's chunks lie apart, and were last written by another CPU. */
static void prefetch_counts(const iolat_registry *registry, const cell *from)
{
    for (size_t index = 0; index < CHUNKS; index++) {
        const struct chunk *chunk = chunk_of(registry, from, index);
        for (size_t i = 0; chunk && i < CHUNK_BUCKETS; i += UNIT / sizeof *chunk->counts)
            __builtin_prefetch(&chunk->counts[i]);
    }
}

bool iolat_private_add_cell(const iolat_registry *registry, cell *from, struct destination to)
{
    prefetch_counts(registry, from);
    uint64_t latest = ACQUIRE(from->latest);
    for (size_t index = 0; index < CHUNKS; index++) {
        if (!ACQUIRE(from->chunks[index]))
            continue;
        struct chunk *chunk = chunk_of(registry, from, index);
        if (!chunk)
            return false;
        uint64_t counts[CHUNK_BUCKETS];
        uint64_t *own = use_chunk(to.own, index);
        uint64_t *former = use_chunk(to.former, index);
        uint64_t *rest = use_chunk(to.rest, index);
        const struct chunk *floor = to.floor ? chunk_of(registry, to.floor, index) : NULL;
        iolat_private_read_chunk(chunk, index, latest, counts);
        /* Where it all goes to one tally, marks do not matter, and no branch is mispredicted. */
        bool is_whole = own == rest && !floor && !to.raise_marks;
        for (size_t i = 0; is_whole && i < CHUNK_BUCKETS; i++)
            own[i] = plus(own[i], counts[i]);
        for (size_t i = 0; !is_whole && i < CHUNK_BUCKETS; i++)
            if (counts[i])
                add_counter(counts[i], &chunk->marks[i], floor ? &floor->marks[i] : NULL,
                            (struct counters){&own[i], &former[i], &rest[i]}, to.raise_marks);
    }
    for (size_t i = 0; i < TOTALS; i++)
        add_counter(
            ACQUIRE(from->totals[i]), &from->marks[i], to.floor ? &to.floor->marks[i] : NULL,
            (struct counters){&to.own->totals[i], &to.former->totals[i], &to.rest->totals[i]},
            to.raise_marks);
    add_extremes(to.own, ACQUIRE(from->min_ns), ACQUIRE(from->max_ns));
    add_extremes(to.former, ACQUIRE(from->former_min_ns), ACQUIRE(from->former_max_ns));
    if (to.floor)
        add_extremes(to.rest, ACQUIRE(from->former_min_ns), ACQUIRE(from->former_max_ns));
    return true;
}

void iolat_private_subtract_baseline(const iolat_registry *registry, const cell *common,
                                     struct tally *tally)
{
    for (size_t index = 0; index < CHUNKS; index++) {
        const struct chunk *chunk = chunk_of(registry, common, index);
        uint64_t *counts = tally->counts[index];
        for (size_t i = 0; chunk && has_chunk(tally, index) && i < CHUNK_BUCKETS; i++)
            counts[i] -= least(counts[i], IOLAT_LOAD(chunk->marks[i]));
    }
    for (size_t i = 0; i < TOTALS; i++)
        if (tally->totals[i] != UINT64_MAX)
            tally->totals[i] -= least(tally->totals[i], IOLAT_LOAD(common->marks[i]));
}

/*
 * A measured extreme that lies in the outermost bucket. If it does not, as after a reset, the
 * bucket's own bound stands in.
 */
static int64_t fit_extreme(int64_t measured_ns, size_t bucket, bool upper, bool *is_bound)
{
    int64_t low_ns = low_edge_ns(IOLAT_LAYOUT_REGISTRY, bucket);
    int64_t high_ns = high_edge_ns(IOLAT_LAYOUT_REGISTRY, bucket);
    high_ns -= high_ns != IOLAT_OPEN_END;
    if (measured_ns >= low_ns && measured_ns <= high_ns)
        return measured_ns;
    *is_bound = true;
    return upper ? high_ns : low_ns;
}

int iolat_private_fill_entry(iolat_entry *entry, const struct tally *tally, bool was_reset)
{
    const uint64_t most = UINT64_C(1) << 62;
    iolat_summary summary = {
        .sum_ns = (int64_t)least(tally->totals[IOLAT_PRIVATE_SUM_NS], INT64_MAX),
        .backward_steps = least(tally->totals[IOLAT_PRIVATE_BACKWARD_STEPS], most),
        .extremes_are_bounds = was_reset,
    };
    size_t first = BUCKETS;
    size_t last = 0;
    entry->bytes = least(tally->totals[IOLAT_PRIVATE_BYTES], INT64_MAX);
    entry->errors = least(tally->totals[IOLAT_PRIVATE_ERRORS], INT64_MAX);
    entry->hist = iolat_hist_new(IOLAT_LAYOUT_REGISTRY);
    if (!entry->hist)
        return ENOMEM;

    for (size_t index = 0; index < CHUNKS; index++) {
        for (size_t i = 0; has_chunk(tally, index) && i < CHUNK_BUCKETS; i++) {
            uint64_t count = tally->counts[index][i];
            if (!count)
                continue;
            last = index * CHUNK_BUCKETS + i;
            first = least(first, last);
            summary.count = plus(summary.count, count);
            if (last >= BUCKETS || summary.count > most)
                return EBADMSG;
            iolat_hist_record_many(entry->hist, low_edge_ns(IOLAT_LAYOUT_REGISTRY, last), count);
        }
    }
    if (!summary.count)
        return 0;
    summary.min_ns = fit_extreme(tally->min_ns, first, false, &summary.extremes_are_bounds);
    summary.max_ns = fit_extreme(tally->max_ns, last, true, &summary.extremes_are_bounds);
    return iolat_hist_restore(entry->hist, &summary) == 0 ? 0 : EBADMSG;
}
