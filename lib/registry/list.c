/* Finding every cell, and whose it is. */
#include "read.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

uint32_t iolat_private_read_owner(const struct slot *slot, iolat_thread *owner)
{
    uint32_t generation = ACQUIRE(slot->generation);
    union packed_name name;
    for (size_t i = 0; i < sizeof name.words / sizeof *name.words; i++)
        name.words[i] = ACQUIRE(slot->process.words[i]);
    *owner = (iolat_thread){.pid = ACQUIRE(slot->pid), .tid = ACQUIRE(slot->tid)};
    memcpy(owner->process, name.text, strnlen(name.text, sizeof name.text - 1));
    if (generation % 2 || generation != ACQUIRE(slot->generation) || owner->pid <= 0)
        owner->pid = owner->tid = 0;
    return generation;
}

/* The file keeps them, and its writers' mappings are their own. */
void iolat_private_let_go(const iolat_registry *registry, const struct cell_list *list, size_t read)
{
    if (list->stays_small && registry->mapped && registry->access == IOLAT_READ && read % 128 == 0)
        madvise(registry->base, registry->size, MADV_DONTNEED);
}

bool iolat_private_grow(void *items, size_t count, size_t item_size)
{
    void *array;
    if (count & (count - 1))
        return true;
    memcpy(&array, items, sizeof array);
    array = realloc(array, (count * 2 + 1) * item_size);
    if (array)
        memcpy(items, &array, sizeof array);
    return array;
}

static int list_slot(const iolat_registry *registry, const struct slot *slot,
                     struct cell_list *list)
{
    iolat_thread owner;
    uint32_t generation = iolat_private_read_owner(slot, &owner);
    /* Each was allocated after the next, so a list that does not descend is damaged. */
    for (uint32_t offset = ACQUIRE(slot->cells), above = UINT32_MAX; offset;) {
        struct found_cell found = {at_offset(registry, offset, sizeof *found.cell), 0, owner};
        if (!found.cell || offset >= above || list->count > registry->size / sizeof(cell))
            return EBADMSG;
        found.series = found.cell->cell.series;
        if (ACQUIRE(found.cell->cell.generation) != generation)
            found.owner.pid = found.owner.tid = 0;
        if (!GROW(list->items, list->count))
            return ENOMEM;
        list->items[list->count++] = found;
        above = offset;
        offset = found.cell->cell.next;
        iolat_private_let_go(registry, list, list->count);
    }
    return 0;
}

static int compare_cells(const void *left, const void *right)
{
    const struct found_cell *a = left;
    const struct found_cell *b = right;
    if (a->series != b->series)
        return a->series < b->series ? -1 : 1;
    int by_name = strcmp(a->owner.process, b->owner.process);
    if (by_name)
        return by_name;
    if (a->owner.pid != b->owner.pid)
        return a->owner.pid < b->owner.pid ? -1 : 1;
    return (a->owner.tid > b->owner.tid) - (a->owner.tid < b->owner.tid);
}

int iolat_private_list_cells(const iolat_registry *registry, struct cell_list *list)
{
    const struct header *header = header_of(registry);
    *list = (struct cell_list){.stays_small = list->stays_small};
    int error = ACQUIRE(header->slots_used) > slot_capacity(registry) ? EBADMSG : 0;
    for (uint32_t i = 0, used = slots_used(registry); i < used && !error; i++)
        error = list_slot(registry, &slots_of(registry)[i], list);
    if (error)
        return error;

    /* After the cells, so that each one's series is among them. */
    while (list->series_count < IOLAT_MAX_SERIES && ACQUIRE(header->series[list->series_count]))
        list->series_count++;
    if (!list->count)
        return 0;
    qsort(list->items, list->count, sizeof *list->items, compare_cells);
    return list->items[list->count - 1].series < list->series_count ? 0 : EBADMSG;
}
