/* Snapshots: the entries, and the registry's own figures. */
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
    uint32_t stamp;
    struct tally own;
    struct tally former; /* of the name being read */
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

static struct destination destination_of(struct reader *reader, const struct own_cell *own,
                                         iolat_thread owner)
{
    uint32_t stamp = ACQUIRE(own->stamp);
    struct destination to = all_to(&reader->rest);
    if (owner.pid || (stamp && owner.process[0]))
        to.own = owner.pid ? &reader->own : &reader->former;
    if (stamp == reader->stamp && owner.process[0]) {
        to.former = &reader->former;
        to.floor = at_offset(reader->registry, ACQUIRE(own->floor), sizeof(cell));
    }
    return to;
}

static int read_owner(struct reader *reader, size_t series)
{
    iolat_thread owner = owner_in_split(reader, reader->next_cell);
    iolat_private_clear_tally(&reader->own);
    while (next_cell_is(reader, series, &owner)) {
        struct own_cell *own = reader->cells.items[reader->next_cell++].cell;
        if (!iolat_private_add_cell(reader->registry, &own->cell,
                                    destination_of(reader, own, owner)))
            return EBADMSG;
        iolat_private_let_go(reader->registry, &reader->cells, reader->next_cell);
    }
    return owner.pid ? add_entry(reader, series, owner, &reader->own) : 0;
}

/* The threads of all processes of one name, and then those that they followed. */
static int read_name(struct reader *reader, size_t series)
{
    iolat_thread name = owner_in_split(reader, reader->next_cell);
    int error = 0;
    name.pid = name.tid = 0;
    iolat_private_clear_tally(&reader->former);
    while (!error && next_cell_is(reader, series, NULL) &&
           strcmp(owner_in_split(reader, reader->next_cell).process, name.process) == 0)
        error = read_owner(reader, series);
    return error || !name.process[0] ? error : add_entry(reader, series, name, &reader->former);
}

static int read_series(struct reader *reader, size_t series)
{
    struct stored_series *stored = series_at(reader->registry, series);
    struct named_series *named = &reader->snapshot->series[series];
    int error = iolat_private_read_notes(reader->registry, series, &reader->snapshot->public);
    if (error)
        return error;
    iolat_private_clear_tally(&reader->rest);
    if (!stored || !iolat_private_read_labels(stored, named->text, &named->labels) ||
        !iolat_private_add_cell(reader->registry, &stored->common, all_to(&reader->rest)))
        return EBADMSG;
    reader->was_reset = IOLAT_LOAD(stored->common.marks[IOLAT_PRIVATE_SUM_NS]) != 0;
    while (next_cell_is(reader, series, NULL)) {
        error = read_name(reader, series);
        if (error)
            return error;
    }
    iolat_private_subtract_baseline(reader->registry, &stored->common, &reader->rest);
    return add_entry(reader, series, (iolat_thread){0}, &reader->rest);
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
    snapshot->timing = IOLAT_LOAD(header->switches.timing);
    snapshot->clock = registry->clock;
    memcpy(snapshot->host, header->host, sizeof header->host);
    bool sound = lost_mark <= lost && lost <= INT64_MAX && snapshot->reset_unix_ns >= 0 &&
                 snapshot->used_bytes >= arena_start(registry) &&
                 snapshot->used_bytes <= registry->size;
    return sound ? 0 : EBADMSG;
}

static int in_order(const void *left, const void *right)
{
    const iolat_entry *a = left;
    const iolat_entry *b = right;
    const int64_t keys[][2] = {{a->series, b->series},
                               {(uint32_t)a->owner.pid - 1, (uint32_t)b->owner.pid - 1},
                               {!a->owner.process[0], !b->owner.process[0]},
                               {strcmp(a->owner.process, b->owner.process), 0},
                               {a->owner.tid, b->owner.tid}};
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++)
        if (keys[i][0] != keys[i][1])
            return keys[i][0] < keys[i][1] ? -1 : 1;
    return 0;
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
    size_t most_entries = reader->visit ? 0 : series_count + 2 * reader->cells.count;
    struct named_series *named = calloc(series_count + 1, sizeof *named);
    reader->snapshot->series = named;
    reader->stamp = stamp_of(reader->registry);
    snapshot->entries = calloc(most_entries + 1, sizeof(iolat_entry));
    if (!named || !snapshot->entries)
        return ENOMEM;
    for (size_t series = 0; series < series_count && !error; series++)
        error = read_series(reader, series);
    qsort(snapshot->entries, snapshot->entry_count, sizeof(iolat_entry), in_order);
    error = error ? error : iolat_private_read_flights(reader->registry, series_count, snapshot);
    for (size_t i = 0; i < snapshot->flight_count; i++)
        snapshot->flights[i].labels = &named[snapshot->flights[i].series].labels;
    for (size_t i = 0; i < snapshot->slowest_count; i++)
        snapshot->slowest[i].labels = &named[snapshot->slowest[i].series].labels;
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
    free(snapshot->slowest);
    free(snapshot->errnos);
    free(((struct whole_snapshot *)snapshot)->series);
    free(snapshot);
}
