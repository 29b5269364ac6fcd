/* A registry in memory: making one, checking one, and the handle. */
#include "format.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/utsname.h>
#include <time.h>

void *iolat_private_refuse(int error)
{
    errno = error;
    return NULL;
}

int64_t iolat_private_unix_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

/* Not from malloc: a preloaded recorder can get here from inside an allocator. */
static iolat_registry *new_handle(void *memory, size_t size, iolat_clock clock, iolat_access access)
{
    int error = access >= IOLAT_WRITE ? iolat_private_watch_threads() : 0;
    if (error)
        return iolat_private_refuse(error);
    iolat_registry *registry =
        mmap(NULL, sizeof *registry, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (registry == MAP_FAILED)
        return NULL;
    *registry = (iolat_registry){
        .base = memory, .size = size, .clock = clock, .access = access, .references = 1, .fd = -1};
    registry->switches = is_writable(registry) ? &header_of(registry)->switches : &registry->off;
    prctl(PR_GET_NAME, registry->process);
    if (is_writable(registry)) {
        uint64_t none = 0;
        SWAP_IF(header_of(registry)->id, none,
                ((uint64_t)iolat_private_unix_ns() ^ (uint64_t)getpid() << 40) | 1);
        iolat_private_enlist(registry);
    }
    return registry;
}

iolat_registry *iolat_private_format(void *memory, size_t size)
{
    iolat_registry *registry = new_handle(memory, size, iolat_clock_init(), IOLAT_WRITE);
    if (!registry)
        return NULL;
    struct header *header = memory;
    header->version = FORMAT_VERSION;
    header->size = size;
    header->clock_scale = registry->clock.scale;
    header->switches.timing = true;
    header->used = arena_start(registry);
    header->reset_unix_ns = iolat_private_unix_ns();
    struct utsname system;
    if (uname(&system) == 0)
        memcpy(header->host, system.nodename, strnlen(system.nodename, sizeof header->host));
    iolat_private_init_slots(registry);
    memcpy(header->magic, IOLAT_REGISTRY_MAGIC, sizeof header->magic);
    return registry;
}

iolat_registry *iolat_registry_init(void *memory, size_t size)
{
    if (size < IOLAT_REGISTRY_MIN_SIZE || size > IOLAT_REGISTRY_MAX_SIZE)
        return iolat_private_refuse(ERANGE);
    if (!memory || (uintptr_t)memory % 8)
        return iolat_private_refuse(EINVAL);
    return iolat_private_format(memset(memory, 0, size), size);
}

iolat_registry *iolat_registry_attach(void *memory, size_t size, iolat_access access)
{
    struct header *header = memory;
    if ((uintptr_t)memory % 8 || access > IOLAT_WRITE_FOREVER)
        return iolat_private_refuse(EINVAL);
    if (size < sizeof header->magic ||
        memcmp(header->magic, IOLAT_REGISTRY_MAGIC, sizeof header->magic) != 0)
        return iolat_private_refuse(EMEDIUMTYPE);
    if (size >= offsetof(struct header, lock_size) && header->version > FORMAT_VERSION)
        return iolat_private_refuse(EPROTONOSUPPORT);
    if (size < sizeof *header)
        return iolat_private_refuse(ENODATA);

    uint64_t stated_size = IOLAT_LOAD(header->size);
    iolat_clock clock = {IOLAT_LOAD(header->clock_scale)};
    if (!header->version || stated_size < IOLAT_REGISTRY_MIN_SIZE ||
        stated_size > IOLAT_REGISTRY_MAX_SIZE ||
        (clock.scale <= 0 && clock.scale != IOLAT_SCALE_MONOTONIC))
        return iolat_private_refuse(EBADMSG);
    if (size < stated_size)
        return iolat_private_refuse(ENODATA);

    iolat_registry *registry = new_handle(memory, stated_size, clock, access);
    if (registry && is_writable(registry))
        FETCH_ADD(header->opens, 1);
    return registry;
}

/* Each writer holds a reference, because its thread's list of robust mutexes leads into here. */
void iolat_private_unreference(iolat_registry *registry)
{
    if (FETCH_ADD(registry->references, SIZE_MAX) != 1)
        return;
    iolat_private_delist(registry);
    iolat_private_unmap_writers(registry);
    if (registry->fd >= 0)
        close(registry->fd);
    if (registry->mapped)
        munmap(registry->base, registry->size);
    /* Another copy of the library may still look at it, and must find it closed. */
    if (!registry->listed)
        munmap(registry, sizeof *registry);
}

void iolat_registry_close(iolat_registry *registry)
{
    if (!registry || registry->access == IOLAT_WRITE_FOREVER)
        return;
    RELEASE(registry->closed, true);
    iolat_private_delist(registry);
    iolat_private_drop_writers(false);
    iolat_private_reap_writers(registry);
    iolat_private_unreference(registry);
}

uint32_t iolat_private_allocate(iolat_registry *registry, size_t size, enum claim claim)
{
    struct header *header = header_of(registry);
    uint64_t limit = registry->size - (claim == FOR_THREAD ? registry->size / 8 : 0);
    uint64_t used = IOLAT_LOAD(header->used);
    size = (size + UNIT - 1) / UNIT * UNIT;
    while (used >= arena_start(registry) && used <= limit - size)
        if (SWAP_IF(header->used, used, used + size))
            return (uint32_t)(used / UNIT);
    if (!IOLAT_LOAD(header->crowded))
        IOLAT_STORE(header->crowded, true);
    return 0;
}

// NOLINTNEXTLINE(readability-non-const-parameter): SWAP_IF writes to it
void *iolat_private_need(iolat_registry *registry, uint32_t *offset, size_t size, enum claim claim)
{
    uint32_t seen = ACQUIRE(*offset);
    if (!seen)
        SWAP_IF(*offset, seen, iolat_private_allocate(registry, size, claim));
    return at_offset(registry, ACQUIRE(*offset), size);
}

void *iolat_private_annex(iolat_registry *registry, size_t size, bool adds)
{
    uint32_t *annex = &header_of(registry)->annex;
    return adds ? iolat_private_need(registry, annex, size, FOR_SERIES)
                : at_offset(registry, ACQUIRE(*annex), size);
}

int iolat_registry_set_timing(iolat_registry *registry, bool on)
{
    struct header *header = header_of(registry);
    if (!is_writable(registry))
        return -EACCES;
    if (!__atomic_exchange_n(&header->switches.timing, on, __ATOMIC_ACQ_REL) == !on)
        return 0;
    int64_t now_ns = iolat_private_unix_ns();
    int64_t stopped_ns =
        __atomic_exchange_n(&header->stopped_unix_ns, on ? 0 : now_ns, __ATOMIC_ACQ_REL);
    if (stopped_ns > 0)
        FETCH_ADD(header->stopped_for_ns, now_ns - stopped_ns);
    return 0;
}

const char *iolat_registry_strerror(int error)
{
    switch (abs(error)) {
    case EMEDIUMTYPE:
        return "it is not a registry";
    case EPROTONOSUPPORT:
        return "the registry was made by a newer version of iolat";
    case ENODATA:
        return "the registry is truncated";
    case EBADMSG:
        return "the registry is corrupt";
    case ESTALE:
        return "the registry is a copy, or dates from before a reboot";
    case EEXIST:
        return "something other than a registry is there";
    case EBUSY:
        return "a running process still has the registry there open for writing";
    case ERANGE:
        return "a registry takes from 64 KiB to 2047 MiB";
    case E2BIG:
        return "a series takes at most 16 labels, in 512 bytes";
    default:
        return strerror(abs(error));
    }
}
