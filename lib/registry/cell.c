/* Cells: taking one over, and the operations that the inline path leaves to the library. */
#include "format.h"

#include <errno.h>

/* A refusal comes at once, and says nothing about the storage. */
#define SLOW_FAILURE_NS 1000000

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

static struct chunk *need_chunk(iolat_registry *registry, cell *of, size_t bucket, enum claim claim)
{
    return iolat_private_need(registry, &of->chunks[bucket / CHUNK_BUCKETS], sizeof(struct chunk),
                              claim);
}

/* Sets a cell's floor to its marks. False if there is no room. */
static bool raise_floor(iolat_registry *registry, struct own_cell *own)
{
    cell *floor = iolat_private_need(registry, &own->floor, sizeof(cell), FOR_THREAD);
    for (size_t index = 0; floor && index < CHUNKS; index++) {
        const struct chunk *chunk = chunk_of(registry, &own->cell, index);
        struct chunk *below =
            chunk ? need_chunk(registry, floor, index * CHUNK_BUCKETS, FOR_THREAD) : NULL;
        if (chunk && !below)
            return false;
        for (size_t i = 0; chunk && i < CHUNK_BUCKETS; i++)
            IOLAT_STORE(below->marks[i], IOLAT_LOAD(chunk->marks[i]));
    }
    for (size_t i = 0; floor && i < TOTALS; i++)
        IOLAT_STORE(floor->marks[i], IOLAT_LOAD(own->cell.marks[i]));
    return floor;
}

/* What was counted before a reset, or under a name that is not known, goes below the floor. */
static void inherit(iolat_registry *registry, struct own_cell *own)
{
    uint32_t stamp = stamp_of(registry);
    if (!IOLAT_LOAD(own->stamp))
        take_over(registry, &own->cell);
    if (IOLAT_LOAD(own->stamp) != stamp && raise_floor(registry, own))
        RELEASE(own->stamp, stamp);
    take_over(registry, &own->cell);
}

static struct own_cell *find_cell(const iolat_registry *registry, const struct slot *slot,
                                  size_t series)
{
    uint32_t offset = ACQUIRE(slot->cells);
    for (size_t i = 0; i < IOLAT_MAX_SERIES; i++) {
        struct own_cell *candidate = at_offset(registry, offset, sizeof *candidate);
        if (!candidate || candidate->cell.series == series)
            return candidate;
        offset = candidate->cell.next;
    }
    return NULL;
}

static struct own_cell *add_cell(iolat_registry *registry, struct slot *slot, size_t series)
{
    uint32_t offset = iolat_private_allocate(registry, sizeof(struct own_cell), FOR_THREAD);
    struct own_cell *added = at_offset(registry, offset, sizeof *added);
    if (added) {
        iolat_private_init_cell(&added->cell, series);
        added->stamp = stamp_of(registry);
        added->cell.next = IOLAT_LOAD(slot->cells);
        RELEASE(slot->cells, offset);
    }
    return added;
}

void iolat_private_link_cell(writer *self, size_t series)
{
    struct slot *slot = slot_of(self);
    self->links[series].due = &self->nowhere;
    struct own_cell *own = find_cell(self->registry, slot, series);
    bool is_new = !own;
    own = own ? own : add_cell(self->registry, slot, series);
    if (!own)
        return;
    if (!is_new)
        inherit(self->registry, own);
    RELEASE(own->cell.generation, IOLAT_LOAD(slot->generation));
    self->links[series].cell = &own->cell;
}

/* Lets the inline path take all that lies between the cell's extremes, up to a latency. */
static void open_window(struct iolat_private_link *link, int64_t most_ns)
{
    int64_t low_ns = IOLAT_LOAD(link->cell->min_ns);
    int64_t high_ns = IOLAT_LOAD(link->cell->max_ns);
    high_ns = high_ns < most_ns ? high_ns : most_ns;
    high_ns = high_ns < INT32_MAX ? high_ns : INT32_MAX;
    bool opens = low_ns >= 0 && low_ns <= high_ns;
    IOLAT_STORE(link->window,
                opens ? (uint64_t)(high_ns - low_ns + 1) << 32 | (uint64_t)low_ns : 0);
}

static bool has_chunk(const cell *of, size_t bucket)
{
    return IOLAT_LOAD(of->chunks[bucket / CHUNK_BUCKETS]);
}

static bool record_in_own(writer *self, struct iolat_private_link *link, struct outcome outcome,
                          int64_t slow_ns)
{
    cell *own = link->cell;
    if (outcome.result < 0) {
        iolat_private_add(own, IOLAT_PRIVATE_ERRORS, 1);
        return true;
    }
    if (!has_chunk(own, outcome.bucket) &&
        !need_chunk(self->registry, own, outcome.bucket, FOR_THREAD))
        return false;
    if (outcome.ns < IOLAT_LOAD(own->min_ns))
        IOLAT_STORE(own->min_ns, outcome.ns);
    if (outcome.ns > IOLAT_LOAD(own->max_ns))
        IOLAT_STORE(own->max_ns, outcome.ns);
    open_window(link, slow_ns);
    iolat_private_add(own, IOLAT_PRIVATE_BACKWARD_STEPS, outcome.backward);
    return iolat_private_count(self, link, outcome.bucket, outcome.ns, outcome.result);
}

static bool record_in_own_if_free(writer *self, struct iolat_private_link *link,
                                  struct outcome outcome, int64_t slow_ns)
{
    if (IOLAT_LOAD(self->busy))
        return false;
    iolat_private_set_busy(self, true);
    bool recorded = record_in_own(self, link, outcome, slow_ns);
    iolat_private_set_busy(self, false);
    return recorded;
}

static void add_shared(cell *common, int total, uint64_t amount)
{
    if (amount && FETCH_ADD(common->totals[total], amount) > UINT64_MAX - amount)
        IOLAT_STORE(common->totals[total], UINT64_MAX);
}

static void record_in_common(const iolat_registry *registry, cell *common, struct outcome outcome)
{
    struct chunk *chunk = chunk_of(registry, common, outcome.bucket / CHUNK_BUCKETS);
    if (outcome.result < 0) {
        add_shared(common, IOLAT_PRIVATE_ERRORS, 1);
        return;
    }
    widen(&common->min_ns, &common->max_ns, outcome.ns, outcome.ns);
    add_shared(common, IOLAT_PRIVATE_BACKWARD_STEPS, outcome.backward);
    add_shared(common, IOLAT_PRIVATE_SUM_NS, (uint64_t)outcome.ns);
    add_shared(common, IOLAT_PRIVATE_BYTES, (uint64_t)outcome.result);
    if (chunk)
        FETCH_ADD(chunk->counts[outcome.bucket % CHUNK_BUCKETS], 1);
}

void iolat_private_record_slowly(writer *self, size_t series, int64_t ns, int64_t result,
                                 int64_t offset, const char *path)
{
    /* An error with no errno is kept under the last one, which means nothing. */
    int64_t error = result == -1 ? errno : result < -LAST_ERRNO ? 0 : -result;
    if (result < 0)
        result = error > 0 && error < LAST_ERRNO ? -error : -LAST_ERRNO;
    struct outcome outcome = {iolat_layout_index(IOLAT_LAYOUT_REGISTRY, ns),
                              ns < 0 ? 0 : ns,
                              result,
                              ns < 0,
                              offset,
                              path};
    struct iolat_private_link *link = &self->links[series];
    const cell *own = link->cell;
    bool is_notable = result < 0 ? ns >= SLOW_FAILURE_NS
                                 : ns > IOLAT_SLOW_NS || !own || ns > IOLAT_LOAD(own->max_ns);
    /* A young series often has a new extreme, and its shared parts are not in the cache. */
    bool has_room = own && result >= 0 && has_chunk(own, outcome.bucket);
    if (has_room && !is_notable && record_in_own_if_free(self, link, outcome, IOLAT_SLOW_NS))
        return;

    /* The common cell has each chunk before any other cell does, so a reset needs no memory. */
    struct stored_series *stored = series_at(self->registry, series);
    if (!stored || (result >= 0 && !has_room &&
                    !need_chunk(self->registry, &stored->common, outcome.bucket, FOR_SERIES))) {
        FETCH_ADD(header_of(self->registry)->lost, 1);
        return;
    }
    int64_t slow_ns = is_notable ? iolat_private_note_slow(self, stored, outcome) : IOLAT_SLOW_NS;
    if (!own || !record_in_own_if_free(self, link, outcome, slow_ns))
        record_in_common(self->registry, &stored->common, outcome);
    /* Last, as readers take these first: so they never add up to more than the errors. */
    if (result < 0 && result != -LAST_ERRNO)
        iolat_private_note_errno(self->registry, stored, (int)-result);
}
