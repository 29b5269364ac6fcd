#include "model/index.h"

#include <stdlib.h>

struct index_entry {
    struct labels key;
    uint32_t hash;
    uint32_t number; /* the place plus 1; 0 in a free entry */
};

static struct index_entry *entry_for(const struct index *index, struct labels key, uint32_t hash)
{
    for (size_t i = hash;; i++) {
        struct index_entry *entry = &index->entries[i & (index->room - 1)];
        if (!entry->number || (entry->hash == hash && labels_equal(entry->key, key)))
            return entry;
    }
}

size_t index_find(const struct index *index, struct labels key)
{
    if (!index->room)
        return NOWHERE;
    return (size_t)entry_for(index, key, (uint32_t)labels_hash(key))->number - 1;
}

void index_add(struct index *index, struct labels key, size_t place)
{
    if (index->count * 4 >= index->room * 3) {
        struct index old = *index;
        index->room = old.room ? old.room * 2 : 8;
        index->entries = must(calloc(index->room, sizeof *index->entries));
        for (size_t i = 0; i < old.room; i++)
            if (old.entries[i].number)
                *entry_for(index, old.entries[i].key, old.entries[i].hash) = old.entries[i];
        free(old.entries);
    }
    uint32_t hash = (uint32_t)labels_hash(key);
    struct index_entry *entry = entry_for(index, key, hash);
    if (entry->number)
        return;
    *entry = (struct index_entry){key, hash, (uint32_t)place + 1};
    index->count++;
}

void index_clear(struct index *index)
{
    free(index->entries);
    *index = (struct index){0};
}
