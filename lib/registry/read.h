/* Reading cells: what a snapshot and a reset share. Nothing that they read is trusted. */
#ifndef LIB_REGISTRY_READ_H
#define LIB_REGISTRY_READ_H

#include "format.h"

struct found_cell {
    cell *cell;
    uint32_t series;
    iolat_thread owner; /* zero unless the counts above its marks are known to be one thread's */
};

struct cell_list {
    struct found_cell *items; /* to free */
    size_t count;
    size_t series_count;
    bool stays_small; /* set it first: the reader is not to keep all the registry's pages mapped */
};

/* For such a list, unmaps the pages now and then, going by how many cells have been read. */
void iolat_private_let_go(const iolat_registry *registry, const struct cell_list *list,
                          size_t read);

/* Every cell of every slot, in the order of series and owner. Returns 0 or an errno. */
int iolat_private_list_cells(const iolat_registry *registry, struct cell_list *list);

/* A slot's owner, or zeros while it changes hands. Returns the generation that it is for. */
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

/* Where to add a cell's counters, each read once: what is above the marks, and all the rest. */
struct destination {
    struct tally *own;
    struct tally *former;
    bool raise_marks;
};

/* False if the cell is damaged. */
bool iolat_private_add_cell(const iolat_registry *registry, cell *from, struct destination to);

/* Takes a series' baseline, the marks of its common cell, away from a tally. */
void iolat_private_subtract_baseline(const iolat_registry *registry, const cell *common,
                                     struct tally *tally);

/* Fills in an entry's histogram, bytes and errors. Returns 0 or an errno. */
int iolat_private_fill_entry(iolat_entry *entry, const struct tally *tally, bool was_reset);

#endif
