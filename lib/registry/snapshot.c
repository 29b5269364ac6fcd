/* Snapshots: the entries, the operations in flight, and the registry's own figures. */
#include "read.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

struct named_series {
    iolat_labels labels;
    char text[IOLAT_LABELS_SIZE];
};

struct whole_snapshot {
    iolat_snapshot public;
    struct named_series *series;
};

struct reader {
    const iolat_registry *registry;
    iolat_split split;
    void (*visit)(void *context, const iolat_entry *entry); /* NULL to keep the entries */
    void *context;
    struct whole_snapshot *snapshot;
    struct cell_list cells;
    size_t next_cell;
    bool was_reset; /* the series being read: its extremes may date from before that */
    struct tally own;
    struct tally rest;
};

/* A cell's owner, as far as the split tells owners apart. */
static iolat_thread owner_in_split(const struct reader *reader, size_t index)
{
    iolat_thread owner = reader->cells.items[index].owner;
    owner.tid = reader->split == IOLAT_BY_THREAD ? owner.tid : 0;
    return reader->split == IOLAT_TOTALS ? (iolat_thread){0} : owner;
}

static bool next_cell_is(const struct reader *reader, size_t series, const iolat_thread *owner)
{
    size_t index = reader->next_cell;
    if (index == reader->cells.count || reader->cells.items[index].series != series)
        return false;
    iolat_thread next = owner_in_split(reader, index);
    return !owner || memcmp(&next, owner, sizeof next) == 0;
}

static bool is_empty(const struct tally *tally)
{
    uint64_t any = tally->totals[IOLAT_PRIVATE_ERRORS];
    for (size_t index = 0; index < CHUNKS && !any; index++)
        for (size_t i = 0; (tally->chunks_used >> index & 1) && i < CHUNK_BUCKETS; i++)
            any |= tally->counts[index][i];
    return !any;
}

static int add_entry(struct reader *reader, size_t series, iolat_thread owner,
                     const struct tally *tally)
{
    if (reader->split != IOLAT_TOTALS && is_empty(tally))
        return 0;
    iolat_snapshot *snapshot = &reader->snapshot->public;
    iolat_entry *entry = &snapshot->entries[snapshot->entry_count++];
    *entry = (iolat_entry){
        .series = (int)series, .labels = &reader->snapshot->series[series].labels, .owner = owner};
    int error = iolat_private_fill_entry(entry, tally, reader->was_reset);
    if (!error && reader->visit) {
        reader->visit(reader->context, entry);
        iolat_hist_free(entry->hist);
        snapshot->entry_count--;
    }
    return error;
}

static int read_owner(struct reader *reader, size_t series)
{
    iolat_thread owner = owner_in_split(reader, reader->next_cell);
    struct destination to = {owner.pid ? &reader->own : &reader->rest, &reader->rest, false};
    iolat_private_clear_tally(&reader->own);
    while (next_cell_is(reader, series, &owner)) {
        if (!iolat_private_add_cell(reader->registry, reader->cells.items[reader->next_cell++].cell,
                                    to))
            return EBADMSG;
        iolat_private_let_go(reader->registry, &reader->cells, reader->next_cell);
    }
    return owner.pid ? add_entry(reader, series, owner, &reader->own) : 0;
}

static int read_series(struct reader *reader, size_t series)
{
    struct stored_series *stored = series_at(reader->registry, series);
    struct named_series *named = &reader->snapshot->series[series];
    struct destination to_rest = {&reader->rest, &reader->rest, false};
    iolat_private_clear_tally(&reader->rest);
    if (!stored || !iolat_private_read_labels(stored, named->text, &named->labels) ||
        !iolat_private_add_cell(reader->registry, &stored->common, to_rest))
        return EBADMSG;
    reader->was_reset = IOLAT_LOAD(stored->common.marks[IOLAT_PRIVATE_SUM_NS]) != 0;
    while (next_cell_is(reader, series, NULL)) {
        int error = read_owner(reader, series);
        if (error)
            return error;
    }
    iolat_private_subtract_baseline(reader->registry, &stored->common, &reader->rest);
    return add_entry(reader, series, (iolat_thread){0}, &reader->rest);
}

static void read_flight(struct reader *reader, const struct slot *slot, size_t kind)
{
    const struct iolat_private_flight *flight = &slot->flights[kind];
    iolat_clock clock = reader->registry->clock;
    /* The clock comes first: if this thread is held up, it must not make the operation look old. */
    iolat_time now = iolat_clock_read(clock);
    iolat_time start = {ACQUIRE(flight->start_ticks)};
    uint32_t series = ACQUIRE(flight->series);
    if (!start.ticks || series >= reader->cells.series_count)
        return;
    int64_t age_ns = iolat_clock_between_ns(clock, start, now);
    iolat_snapshot *snapshot = &reader->snapshot->public;
    iolat_flight *seen = &snapshot->flights[snapshot->flight_count];
    *seen = (iolat_flight){
        .series = (int)series,
        .labels = &reader->snapshot->series[series].labels,
        .age_ns = age_ns < 0 ? 0 : age_ns,
        .count = (uint64_t)ACQUIRE(flight->others) + 1,
    };
    iolat_private_read_owner(slot, &seen->owner);
    snapshot->flight_count += seen->owner.pid && start.ticks == ACQUIRE(flight->start_ticks);
}

static int oldest_first(const void *left, const void *right)
{
    const iolat_flight *a = left;
    const iolat_flight *b = right;
    return (a->age_ns < b->age_ns) - (a->age_ns > b->age_ns);
}

static void read_flights(struct reader *reader, uint32_t slot_count)
{
    iolat_snapshot *snapshot = &reader->snapshot->public;
    for (uint32_t i = 0; i < slot_count; i++) {
        const struct slot *slot = &slots_of(reader->registry)[i];
        if (!iolat_private_slot_running(reader->registry, slot))
            continue;
        snapshot->writers++;
        for (size_t kind = 0; kind < IOLAT_PRIVATE_FLIGHTS; kind++)
            read_flight(reader, slot, kind);
    }
    qsort(snapshot->flights, snapshot->flight_count, sizeof(iolat_flight), oldest_first);
}

static int64_t time_counted_ns(const iolat_registry *registry, int64_t reset_unix_ns)
{
    const struct header *header = header_of(registry);
    int64_t end_ns = IOLAT_LOAD(header->stopped_unix_ns);
    if (!end_ns)
        end_ns = registry->access == IOLAT_READ_COPY ? registry->copied_unix_ns
                                                     : iolat_private_unix_ns();
    iolat_private_int128 ns =
        (iolat_private_int128)end_ns - reset_unix_ns - IOLAT_LOAD(header->stopped_for_ns);
    return ns < 0 || ns > INT64_MAX ? 0 : (int64_t)ns;
}

static int read_header(const iolat_registry *registry, iolat_snapshot *snapshot)
{
    const struct header *header = header_of(registry);
    uint64_t lost_mark = ACQUIRE(header->lost_mark);
    uint64_t lost = ACQUIRE(header->lost);
    snapshot->reset_unix_ns = ACQUIRE(header->reset_unix_ns);
    snapshot->elapsed_ns = time_counted_ns(registry, snapshot->reset_unix_ns);
    snapshot->lost = lost - lost_mark;
    snapshot->opens = IOLAT_LOAD(header->opens);
    snapshot->used_bytes = IOLAT_LOAD(header->used);
    snapshot->size_bytes = registry->size;
    snapshot->crowded = IOLAT_LOAD(header->crowded);
    snapshot->timing = IOLAT_LOAD(header->timing);
    snapshot->clock = registry->clock;
    memcpy(snapshot->host, header->host, sizeof header->host);
    bool sound = lost_mark <= lost && lost <= INT64_MAX && snapshot->reset_unix_ns >= 0 &&
                 snapshot->used_bytes >= arena_start(registry) &&
                 snapshot->used_bytes <= registry->size;
    return sound ? 0 : EBADMSG;
}

static int read_all(struct reader *reader)
{
    iolat_snapshot *snapshot = &reader->snapshot->public;
    int error = read_header(reader->registry, snapshot);
    reader->cells.stays_small =
        reader->visit && reader->split != IOLAT_TOTALS && snapshot->used_bytes > 24 << 20;
    error = error ? error : iolat_private_list_cells(reader->registry, &reader->cells);
    if (error)
        return error;

    size_t series_count = reader->cells.series_count;
    uint32_t slot_count = slots_used(reader->registry);
    reader->snapshot->series = calloc(series_count + 1, sizeof(struct named_series));
    snapshot->entries =
        calloc((reader->visit ? 0 : series_count + reader->cells.count) + 1, sizeof(iolat_entry));
    snapshot->flights = calloc(slot_count * IOLAT_PRIVATE_FLIGHTS + 1, sizeof(iolat_flight));
    if (!reader->snapshot->series || !snapshot->entries || !snapshot->flights)
        return ENOMEM;
    for (size_t series = 0; series < series_count && !error; series++)
        error = read_series(reader, series);
    read_flights(reader, slot_count);
    return error;
}

iolat_snapshot *iolat_snapshot_visit(const iolat_registry *registry, iolat_split split,
                                     void (*visit)(void *context, const iolat_entry *entry),
                                     void *context)
{
    struct whole_snapshot *snapshot = calloc(1, sizeof *snapshot);
    struct reader *reader = calloc(1, sizeof *reader);
    int error = ENOMEM;
    if (snapshot && reader) {
        reader->registry = registry;
        reader->split = split;
        reader->visit = visit;
        reader->context = context;
        reader->snapshot = snapshot;
        error = read_all(reader);
        free(reader->cells.items);
    }
    free(reader);
    if (!error)
        return &snapshot->public;
    iolat_snapshot_free((iolat_snapshot *)snapshot);
    return iolat_private_refuse(error);
}

iolat_snapshot *iolat_snapshot_take(const iolat_registry *registry, iolat_split split)
{
    return iolat_snapshot_visit(registry, split, NULL, NULL);
}

void iolat_snapshot_free(iolat_snapshot *snapshot)
{
    if (!snapshot)
        return;
    for (size_t i = 0; i < snapshot->entry_count; i++)
        iolat_hist_free(snapshot->entries[i].hist);
    free(snapshot->entries);
    free(snapshot->flights);
    free(((struct whole_snapshot *)snapshot)->series);
    free(snapshot);
}
