/*
 * Jansson's memory. It makes and frees a million small nodes a second, and among a sum's lasting
 * blocks those cost malloc a third of all the time, and more as the sum grows. So they are reused.
 */
#include "format/json.h"

#include <stdlib.h>

enum {
    STEP = 16,
    CLASSES = 6,
    CHUNK_BYTES = 64 * KIB
};

/* It stands before what Jansson is given. */
union header {
    size_t class; /* its size in steps; 0 for one of malloc's */
    union header *next_free;
};

/* Only the main thread, which does all the reading, keeps any. */
static _Thread_local bool keeps;
static union header *free_nodes[CLASSES];
static union header *last_chunk;
static size_t chunk_used = CHUNK_BYTES;

static union header *carve(size_t size)
{
    if (chunk_used + size > CHUNK_BYTES) {
        union header *chunk = malloc(CHUNK_BYTES);
        if (!chunk)
            return NULL;
        chunk->next_free = last_chunk;
        last_chunk = chunk;
        chunk_used = sizeof *chunk;
    }
    chunk_used += size;
    return (union header *)((char *)last_chunk + chunk_used - size);
}

static void *take(size_t size)
{
    size_t class = (size + sizeof(union header) + STEP - 1) / STEP;
    class = keeps && class < CLASSES ? class : 0;
    union header *node = class ? free_nodes[class] : malloc(size + sizeof *node);
    if (class && node)
        free_nodes[class] = node->next_free;
    else if (class)
        node = carve(class * STEP);
    if (!node)
        return NULL;
    node->class = class;
    return node + 1;
}

void json_release(void *memory)
{
    union header *node = memory ? (union header *)memory - 1 : NULL;
    size_t class = node ? node->class : 0;
    if (!class) {
        free(node);
        return;
    }
    node->next_free = free_nodes[class];
    free_nodes[class] = node;
}

__attribute__((constructor)) static void take_over(void)
{
    keeps = true;
    json_set_alloc_funcs(take, json_release);
}
