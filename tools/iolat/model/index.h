/* Finding a place in a list by labels. */
#ifndef MODEL_INDEX_H
#define MODEL_INDEX_H

#include "model/labels.h"

/* All zeros is an empty one. */
struct index {
    struct index_entry *entries;
    size_t room;
    size_t count;
};

#define NOWHERE SIZE_MAX

size_t index_find(const struct index *index, struct labels key);

/* The key is borrowed, and must stay as it is. If it is there already, its earlier place stands. */
void index_add(struct index *index, struct labels key, size_t place);

void index_clear(struct index *index);

#endif
