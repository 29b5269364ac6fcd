/* Cells: taking one over, and the operations that the inline path leaves to the library. */
#include "format.h"

void iolat_private_init_cell(cell *blank, size_t series)
{
    blank->series = (uint32_t)series;
    blank->min_ns = blank->former_min_ns = INT64_MAX;
    blank->max_ns = blank->former_max_ns = -1;
}

static size_t latest_bucket(uint64_t latest)
{
    return latest % (1U << IOLAT_PRIVATE_BUCKET_BITS);
}

void iolat_private_read_chunk(const struct chunk *chunk, size_t index, uint64_t latest,
                              uint64_t counts[CHUNK_BUCKETS])
{
    for (size_t i = 0; i < CHUNK_BUCKETS; i++)
        counts[i] = IOLAT_LOAD(chunk->counts[i]);
    uint64_t *count = &counts[latest_bucket(latest) % CHUNK_BUCKETS];
    uint64_t latest_count = latest >> IOLAT_PRIVATE_BUCKET_BITS;
    if (latest_bucket(latest) / CHUNK_BUCKETS == index && *count < latest_count)
        *count = latest_count;
}

// NOLINTNEXTLINE(readability-non-const-parameter): SWAP_IF writes to them
static void widen(int64_t *min_ns, int64_t *max_ns, int64_t low_ns, int64_t high_ns)
{
    int64_t seen = IOLAT_LOAD(*min_ns);
    while (low_ns < seen && !SWAP_IF(*min_ns, seen, low_ns)) {
    }
    seen = IOLAT_LOAD(*max_ns);
    while (high_ns > seen && !SWAP_IF(*max_ns, seen, high_ns)) {
    }
}

/* Marks all that is in a cell as its former owners'. If a kill cuts it short, it can be redone. */
static void take_over(const iolat_registry *registry, cell *old)
{
    for (size_t index = 0; index < CHUNKS; index++) {
        struct chunk *chunk = chunk_of(registry, old, index);
        uint64_t counts[CHUNK_BUCKETS];
        if (!chunk)
            continue;
        iolat_private_read_chunk(chunk, index, IOLAT_LOAD(old->latest), counts);
        for (size_t i = 0; i < CHUNK_BUCKETS; i++) {
            IOLAT_STORE(chunk->counts[i], counts[i]);
            raise_to(&chunk->marks[i], counts[i]);
        }
    }
    for (size_t i = 0; i < TOTALS; i++)
        raise_to(&old->marks[i], IOLAT_LOAD(old->totals[i]));
    widen(&old->former_min_ns, &old->former_max_ns, IOLAT_LOAD(old->min_ns),
          IOLAT_LOAD(old->max_ns));
    RELEASE(old->min_ns, INT64_MAX);
    RELEASE(old->max_ns, -1);
}

static cell *find_cell(const iolat_registry *registry, const struct slot *slot, size_t series)
{
    uint32_t offset = ACQUIRE(slot->cells);
    for (size_t i = 0; i < IOLAT_MAX_SERIES; i++) {
        cell *candidate = at_offset(registry, offset, sizeof(cell));
        if (!candidate || candidate->series == series)
            return candidate;
        offset = candidate->next;
    }
    return NULL;
}

static cell *add_cell(iolat_registry *registry, struct slot *slot, size_t series)
{
    uint32_t offset = iolat_private_allocate(registry, sizeof(cell), FOR_THREAD);
    cell *added = at_offset(registry, offset, sizeof(cell));
    if (added) {
        iolat_private_init_cell(added, series);
        added->next = IOLAT_LOAD(slot->cells);
        RELEASE(slot->cells, offset);
    }
    return added;
}

void iolat_private_link_cell(writer *self, size_t series)
{
    static uint64_t nowhere;
    struct slot *slot = slot_of(self);
    self->links[series].due = &nowhere;
    cell *own = find_cell(self->registry, slot, series);
    own = own ? own : add_cell(self->registry, slot, series);
    if (!own)
        return;
    take_over(self->registry, own);
    RELEASE(own->generation, IOLAT_LOAD(slot->generation));
    self->links[series].cell = own;
}

static struct chunk *need_chunk(iolat_registry *registry, cell *of, size_t bucket, enum claim claim)
{
    uint32_t *offset = &of->chunks[bucket / CHUNK_BUCKETS];
    uint32_t seen = ACQUIRE(*offset);
    if (!seen)
        SWAP_IF(*offset, seen, iolat_private_allocate(registry, sizeof(struct chunk), claim));
    return chunk_of(registry, of, bucket / CHUNK_BUCKETS);
}

struct outcome {
    size_t bucket;
    int64_t ns;
    int64_t result;
    bool backward;
};

static bool record_in_own(writer *self, struct iolat_private_link *link, struct outcome outcome)
{
    cell *own = link->cell;
    if (outcome.result < 0) {
        iolat_private_add(own, IOLAT_PRIVATE_ERRORS, 1);
        return true;
    }
    if (!need_chunk(self->registry, own, outcome.bucket, FOR_THREAD))
        return false;
    widen(&own->min_ns, &own->max_ns, outcome.ns, outcome.ns);
    iolat_private_add(own, IOLAT_PRIVATE_BACKWARD_STEPS, outcome.backward);
    return iolat_private_count(self, link, outcome.bucket, outcome.ns, outcome.result);
}

static void add_shared(cell *common, int total, uint64_t amount)
{
    if (amount && FETCH_ADD(common->totals[total], amount) > UINT64_MAX - amount)
        IOLAT_STORE(common->totals[total], UINT64_MAX);
}

static void record_in_common(cell *common, struct chunk *chunk, struct outcome outcome)
{
    if (outcome.result < 0) {
        add_shared(common, IOLAT_PRIVATE_ERRORS, 1);
        return;
    }
    widen(&common->min_ns, &common->max_ns, outcome.ns, outcome.ns);
    add_shared(common, IOLAT_PRIVATE_BACKWARD_STEPS, outcome.backward);
    add_shared(common, IOLAT_PRIVATE_SUM_NS, (uint64_t)outcome.ns);
    add_shared(common, IOLAT_PRIVATE_BYTES, (uint64_t)outcome.result);
    FETCH_ADD(chunk->counts[outcome.bucket % CHUNK_BUCKETS], 1);
}

void iolat_private_record_slowly(writer *self, size_t series, int64_t ns, int64_t result)
{
    struct outcome outcome = {iolat_layout_index(IOLAT_LAYOUT_REGISTRY, ns), ns < 0 ? 0 : ns,
                              result, ns < 0};
    struct stored_series *stored = series_at(self->registry, series);
    /* The common cell has each chunk before any other cell does, so a reset needs no memory. */
    struct chunk *chunk = NULL;
    if (stored && result >= 0)
        chunk = need_chunk(self->registry, &stored->common, outcome.bucket, FOR_SERIES);
    if (!stored || (result >= 0 && !chunk)) {
        FETCH_ADD(header_of(self->registry)->lost, 1);
        return;
    }

    bool recorded = false;
    if (self->links[series].cell && !IOLAT_LOAD(self->busy)) {
        iolat_private_set_busy(self, true);
        recorded = record_in_own(self, &self->links[series], outcome);
        iolat_private_set_busy(self, false);
    }
    if (!recorded)
        record_in_common(&stored->common, chunk, outcome);
}
