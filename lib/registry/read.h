/* Reading cells: what a snapshot and a reset share. Nothing that they read is trusted. */
#ifndef LIB_REGISTRY_READ_H
#define LIB_REGISTRY_READ_H

#include "format.h"

struct found_cell {
    struct own_cell *cell;
    uint32_t series;
    iolat_thread owner; /* the slot's name; and its ids, if the cell is the present thread's */
};

/* Makes room for one more item in an array that started as NULL. False if memory is short. */
#define GROW(items, count) iolat_private_grow(&(items), count, sizeof *(items))
bool iolat_private_grow(void *items, size_t count, size_t item_size);

struct cell_list {
    struct found_cell *items; /* to free */
    size_t count;
    size_t series_count;
    bool stays_small; /* set it first: the reader is not to keep all the registry's pages mapped */
};

/* For such a list, unmaps the pages now and then, going by how many cells have been read. */
void iolat_private_let_go(const iolat_registry *registry, const struct cell_list *list,
                          size_t read);

/* Every cell of every slot, in the order of series, name and ids. Returns 0 or an errno. */
int iolat_private_list_cells(const iolat_registry *registry, struct cell_list *list);

/* A slot's owner, with no ids while it changes hands. Returns the generation that it is for. */
uint32_t iolat_private_read_owner(const struct slot *slot, iolat_thread *owner);

/* Counters added up over cells. */
struct tally {
    uint64_t counts[CHUNKS][CHUNK_BUCKETS];
    uint64_t totals[TOTALS];
    int64_t min_ns;
    int64_t max_ns;
    uint64_t chunks_used; /* a bit for each; the others hold anything */
};

void iolat_private_clear_tally(struct tally *tally);

/* Where to add a cell's counters, each read once. Two or all of the tallies can be the same. */
struct destination {
    struct tally *own;    /* what is above the marks */
    struct tally *former; /* what is between those and the floor */
    struct tally *rest;
    const cell *floor; /* NULL for one of zeros */
    bool raise_marks;
};

static inline struct destination all_to(struct tally *tally)
{
    return (struct destination){.own = tally, .former = tally, .rest = tally};
}

/* False if the cell is damaged. */
bool iolat_private_add_cell(const iolat_registry *registry, cell *from, struct destination to);

/* Takes a series' baseline, the marks of its common cell, away from a tally. */
void iolat_private_subtract_baseline(const iolat_registry *registry, const cell *common,
                                     struct tally *tally);

/* Fills in an entry's histogram, bytes and errors. Returns 0 or an errno. */
int iolat_private_fill_entry(iolat_entry *entry, const struct tally *tally, bool was_reset);

/* These two add to a snapshot, but leave out labels. They return 0 or an errno. */
int iolat_private_read_notes(const iolat_registry *registry, size_t series,
                             iolat_snapshot *snapshot);
int iolat_private_read_flights(const iolat_registry *registry, size_t series_count,
                               iolat_snapshot *snapshot);

void iolat_private_reset_errnos(const iolat_registry *registry, const struct stored_series *series);

#endif
