/* Slots: which thread holds one, and which one a new thread gets. */
#include "format.h"

#include <errno.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

enum {
/* Where a mutex keeps the word that the kernel knows; readers go by the header instead. */
#ifdef __GLIBC__
    LOCK_WORD_OFFSET = 0,
#else
    LOCK_WORD_OFFSET = 4,
#endif
    LOCK_TID_MASK = 0x3fffffff, /* FUTEX_TID_MASK */
    /* No slot is reused before this many exist, so that recent processes can be told apart. */
    SLOTS_BEFORE_REUSE = 64,
};

void iolat_private_init_slots(iolat_registry *registry)
{
    pthread_mutexattr_t robust;
    pthread_mutexattr_init(&robust);
    pthread_mutexattr_setpshared(&robust, PTHREAD_PROCESS_SHARED);
    bool supported = pthread_mutexattr_setrobust(&robust, PTHREAD_MUTEX_ROBUST) == 0;
    for (uint32_t i = 0; supported && i < slot_capacity(registry); i++)
        supported = pthread_mutex_init(&slots_of(registry)[i].lock.mutex, &robust) == 0;
    pthread_mutexattr_destroy(&robust);
    /* Without robust mutexes, as in qemu-user, nobody gets a slot. */
    header_of(registry)->lock_size = supported ? sizeof(pthread_mutex_t) : 0;
    header_of(registry)->lock_word_offset = LOCK_WORD_OFFSET;
}

static int32_t holder_of(const iolat_registry *registry, const struct slot *slot)
{
    size_t word = header_of(registry)->lock_word_offset % sizeof slot->lock / sizeof(uint32_t);
    return (int32_t)(ACQUIRE(slot->lock.words[word]) & LOCK_TID_MASK);
}

/* A new holder sets tid last, so what its predecessor had in flight never shows as its own. */
bool iolat_private_slot_running(const iolat_registry *registry, const struct slot *slot)
{
    int32_t holder = registry->access == IOLAT_READ_COPY ? 0 : holder_of(registry, slot);
    return holder && holder == ACQUIRE(slot->tid);
}

static bool try_to_hold(const iolat_registry *registry, struct slot *slot)
{
    if (holder_of(registry, slot) || iolat_private_has_heirs(registry, slot))
        return false;
    int error = pthread_mutex_trylock(&slot->lock.mutex);
    if (error == EOWNERDEAD)
        pthread_mutex_consistent(&slot->lock.mutex);
    return error == 0 || error == EOWNERDEAD;
}

static bool has_name(const struct slot *slot, const union packed_name *name)
{
    return IOLAT_LOAD(slot->process.words[0]) == name->words[0] &&
           IOLAT_LOAD(slot->process.words[1]) == name->words[1];
}

/* With a series, only a slot whose last thread began with it: its cells are likely to suit. */
static struct slot *reuse_slot(iolat_registry *registry, const union packed_name *name,
                               const size_t *series)
{
    uint32_t used = slots_used(registry);
    uint32_t hand = IOLAT_LOAD(header_of(registry)->slot_hand);
    for (uint32_t step = 0; step < used; step++) {
        uint32_t index = (hand + step) % used;
        struct slot *slot = &slots_of(registry)[index];
        if ((!series || IOLAT_LOAD(slot->first_series) == *series) && has_name(slot, name) &&
            try_to_hold(registry, slot)) {
            IOLAT_STORE(header_of(registry)->slot_hand, index + 1);
            return slot;
        }
    }
    return NULL;
}

static struct slot *fresh_slot(iolat_registry *registry)
{
    struct header *header = header_of(registry);
    uint32_t index = IOLAT_LOAD(header->slots_used);
    while (index < slot_capacity(registry))
        if (SWAP_IF(header->slots_used, index, index + 1) &&
            try_to_hold(registry, &slots_of(registry)[index]))
            return &slots_of(registry)[index];
    return NULL;
}

static struct slot *find_slot(iolat_registry *registry, const union packed_name *name,
                              size_t series)
{
    struct slot *slot = NULL;
    size_t arena_used = IOLAT_LOAD(header_of(registry)->used) - arena_start(registry);
    if (slots_used(registry) < SLOTS_BEFORE_REUSE && arena_used < registry->size / 8)
        slot = fresh_slot(registry);
    slot = slot ? slot : reuse_slot(registry, name, &series);
    slot = slot ? slot : reuse_slot(registry, name, NULL);
    return slot ? slot : fresh_slot(registry);
}

static union packed_name name_of_process(const iolat_registry *registry)
{
    union packed_name name;
    memcpy(name.text, registry->process, sizeof name.text);
    /* Other threads may have names of their own, and a vfork child is on its parent's thread. */
    if (syscall(SYS_gettid) == iolat_private_pid())
        prctl(PR_GET_NAME, name.text);
    size_t length = strnlen(name.text, sizeof name.text);
    memset(name.text + length, 0, sizeof name.text - length);
    return name;
}

static void write_owner(iolat_registry *registry, struct slot *slot, const union packed_name *name)
{
    uint32_t generation = IOLAT_LOAD(slot->generation) | 1;
    IOLAT_STORE(slot->generation, generation);
    RELEASE(slot->flight.start_ticks, 0);
    RELEASE(slot->oldest_async.start_ticks, 0);
    iolat_private_clear_asyncs(registry, slot);
    for (size_t i = 0; i < sizeof name->words / sizeof *name->words; i++)
        RELEASE(slot->process.words[i], name->words[i]);
    RELEASE(slot->pid, iolat_private_pid());
    RELEASE(slot->tid, holder_of(registry, slot));
    RELEASE(slot->generation, generation + 1);
}

struct slot *iolat_private_claim_slot(iolat_registry *registry, size_t series)
{
    struct header *header = header_of(registry);
    /* A writer of version 1 would give slots to processes of other names. */
    if (IOLAT_LOAD(header->version) < FORMAT_VERSION)
        IOLAT_STORE(header->version, FORMAT_VERSION);
    if (header->lock_size != sizeof(pthread_mutex_t) ||
        header->lock_word_offset != LOCK_WORD_OFFSET)
        return NULL;
    union packed_name name = name_of_process(registry);
    struct slot *slot = find_slot(registry, &name, series);
    if (!slot) {
        IOLAT_STORE(header->crowded, true);
        return NULL;
    }
    IOLAT_STORE(slot->first_series, (uint32_t)series);
    write_owner(registry, slot, &name);
    return slot;
}
