/* Operations that end anywhere. Each shows in a place of the slot whose thread began it. */
#include "../lines.h"
#include "format.h"

#include <errno.h>
#include <signal.h>

typedef struct iolat_private_flight flight;

/* The block at an offset; NULL at the end of the list, or where it is damaged. */
static struct async_block *block_at(const iolat_registry *registry, uint32_t offset, uint32_t above)
{
    return offset < above ? at_offset(registry, offset, sizeof(struct async_block)) : NULL;
}

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define EACH_BLOCK(block, offset, registry, first)      \
    for (uint32_t offset = (first), above = UINT32_MAX; \
         (block = block_at(registry, offset, above));   \
         above = offset, offset = ACQUIRE(block->next))
/* NOLINTEND(bugprone-macro-parentheses) */

/* Looks from a place to the end of the list, and leaves the writer's hand on what it finds. */
IOLAT_PRIVATE flight *find_place(writer *self, uint32_t first_block, uint32_t index)
{
    struct async_block *block;
    EACH_BLOCK(block, offset, self->registry, first_block) {
        for (; index < BLOCK_FLIGHTS; index++) {
            if (!IOLAT_LOAD(block->flights[index].start_ticks)) {
                self->async_block = offset;
                self->async_index = index;
                return &block->flights[index];
            }
        }
        index = 0;
    }
    return NULL;
}

/* Looks from the start of the list, and then lengthens it. */
__attribute__((noinline)) static flight *find_place_afresh(writer *self)
{
    struct slot *slot = slot_of(self);
    flight *place = find_place(self, IOLAT_LOAD(slot->async_blocks), 0);
    if (place)
        return place;
    uint32_t offset =
        iolat_private_allocate(self->registry, sizeof(struct async_block), FOR_THREAD);
    struct async_block *added = block_at(self->registry, offset, UINT32_MAX);
    if (!added)
        return NULL;
    IOLAT_STORE(added->next, IOLAT_LOAD(slot->async_blocks));
    RELEASE(slot->async_blocks, offset);
    return find_place(self, offset, 0);
}

void iolat_private_async_begin(iolat_registry *registry, int series, int fd, iolat_async *async)
{
    writer *self = iolat_private_writer_for(registry, series);
    *async = (iolat_async){.series = series};
    if (!self)
        return;
    async->registry = registry;
    async->registry_id = IOLAT_LOAD(header_of(registry)->id);
    async->process = IOLAT_LOAD(iolat_private_process_key);
    bool shows = self->flight && !IOLAT_LOAD(self->busy);
    if (shows)
        iolat_private_set_busy(self, true);
    flight *place = shows ? find_place(self, self->async_block, self->async_index) : NULL;
    if (IOLAT_UNLIKELY(shows && !place))
        place = find_place_afresh(self);
    async->start = iolat_clock_read(self->clock);
    if (place) {
        async->flight = (uint32_t)((char *)place - registry->base);
        iolat_private_show(place, iolat_private_index(series), fd, async->start);
    }
    if (shows)
        iolat_private_set_busy(self, false);
}

void iolat_async_begin(iolat_registry *registry, int series, iolat_async *async)
{
    iolat_private_async_begin(registry, series, -1, async);
}

struct search {
    uintptr_t address;
    bool is_shared;
};

static bool look_for_mapping(void *context, char *line)
{
    struct search *search = context;
    struct iolat_private_mapping mapping = iolat_private_parse_mapping(line);
    search->is_shared = mapping.is_shared;
    return search->address >= mapping.end;
}

static bool is_in_shared_memory(const void *address)
{
    int saved_errno = errno;
    struct search search = {(uintptr_t)address, false};
    iolat_private_each_line("/proc/self/maps", look_for_mapping, &search);
    errno = saved_errno;
    return search.is_shared;
}

/* This process's handle for it; NULL if it has none, or the struct is only a fork's copy. */
__attribute__((noinline)) static iolat_registry *handle_for_foreign(const iolat_async *async)
{
    iolat_registry *registry = iolat_private_enlisted(async->registry_id);
    bool may_be_a_copy = registry && async->start.ticks <= registry->forked.ticks;
    return may_be_a_copy && !is_in_shared_memory(async) ? NULL : registry;
}

/* Takes it out of flight. Returns the registry to record it in, or NULL. */
IOLAT_PRIVATE iolat_registry *land(iolat_async *async)
{
    iolat_registry *registry = async->registry;
    if (IOLAT_UNLIKELY(registry && async->process != IOLAT_LOAD(iolat_private_process_key)))
        registry = handle_for_foreign(async);
    if (!registry)
        return NULL;
    async->registry = NULL;
    if (async->flight < arena_start(registry) || async->flight > registry->size - sizeof(flight))
        return registry;
    /* If the process that began it has died, the place may be another operation's by now. */
    flight *place = (flight *)(registry->base + async->flight);
    if (IOLAT_LOAD(place->start_ticks) == async->start.ticks)
        RELEASE(place->start_ticks, 0);
    return registry;
}

void iolat_async_cancel(iolat_async *async)
{
    land(async);
}

void iolat_async_end_at(iolat_async *async, int64_t result, int64_t offset, const char *path)
{
    iolat_registry *registry = land(async);
    if (!registry)
        return;
    iolat_clock clock = registry->clock;
    int64_t ns = iolat_clock_between_ns(clock, async->start, iolat_clock_read(clock));
    writer *self = iolat_private_writer_for(registry, async->series);
    if (self)
        iolat_private_record(self, iolat_private_index(async->series), ns, result, offset, path);
}

void iolat_async_end(iolat_async *async, int64_t result)
{
    iolat_async_end_at(async, result, -1, NULL);
}

bool iolat_private_each_async(const iolat_registry *registry, const struct slot *slot,
                              bool (*visit)(void *context, flight seen), void *context)
{
    const struct async_block *block;
    EACH_BLOCK(block, offset, registry, ACQUIRE(slot->async_blocks)) {
        for (size_t i = 0; i < BLOCK_FLIGHTS; i++) {
            flight seen = iolat_private_read_flight(&block->flights[i]);
            if (seen.start_ticks && (!visit || !visit(context, seen)))
                return false;
        }
    }
    return true;
}

bool iolat_private_has_heirs(const iolat_registry *registry, const struct slot *slot)
{
    int32_t pid = ACQUIRE(slot->pid);
    return registry->access != IOLAT_READ_COPY && ACQUIRE(slot->bequeathed) && pid > 0 &&
           !iolat_private_each_async(registry, slot, NULL, NULL) &&
           (kill(pid, 0) == 0 || errno == EPERM);
}

void iolat_private_clear_asyncs(const iolat_registry *registry, struct slot *slot)
{
    struct async_block *block;
    RELEASE(slot->bequeathed, false);
    EACH_BLOCK(block, offset, registry, ACQUIRE(slot->async_blocks))
        for (size_t i = 0; i < BLOCK_FLIGHTS; i++)
            RELEASE(block->flights[i].start_ticks, 0);
}
