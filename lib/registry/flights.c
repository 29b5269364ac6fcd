/* A snapshot's operations in flight. */
#include "read.h"

#include <errno.h>
#include <stdlib.h>

typedef struct iolat_private_flight flight;

flight iolat_private_read_flight(const flight *place)
{
    flight seen = {ACQUIRE(place->start_ticks), 0, 0};
    if (!seen.start_ticks)
        return seen;
    seen.series = ACQUIRE(place->series);
    seen.descriptor = ACQUIRE(place->descriptor);
    return seen.start_ticks == ACQUIRE(place->start_ticks) ? seen : (flight){0};
}

struct sighting {
    const iolat_registry *registry;
    iolat_snapshot *snapshot;
    size_t series_count;
    iolat_time now;
};

static void add_flight(struct sighting sighting, const struct slot *slot, flight seen,
                       uint64_t count)
{
    if (!seen.start_ticks || seen.series >= sighting.series_count)
        return;
    int64_t age_ns = iolat_clock_between_ns(sighting.registry->clock,
                                            (iolat_time){seen.start_ticks}, sighting.now);
    iolat_flight *added = &sighting.snapshot->flights[sighting.snapshot->flight_count];
    *added = (iolat_flight){
        .series = (int)seen.series,
        .age_ns = age_ns < 0 ? 0 : age_ns,
        .count = count,
        .fd = (int)(seen.descriptor - 1),
    };
    iolat_private_read_owner(slot, &added->owner);
    sighting.snapshot->flight_count += added->owner.pid != 0;
}

static void read_slot(struct sighting sighting, const struct slot *slot)
{
    /* The clock comes first: if this thread is held up, it must not make the operation look old. */
    sighting.now = iolat_clock_read(sighting.registry->clock);
    add_flight(sighting, slot, iolat_private_read_flight(&slot->flight), 1);
    flight oldest = iolat_private_read_flight(&slot->oldest_async);
    uint64_t count = (uint64_t)oldest.descriptor + 1;
    oldest.descriptor = 0;
    if (!oldest.start_ticks)
        count = iolat_private_count_asyncs(sighting.registry, slot, &oldest);
    add_flight(sighting, slot, oldest, count);
}

static int oldest_first(const void *left, const void *right)
{
    const iolat_flight *a = left;
    const iolat_flight *b = right;
    return (a->age_ns < b->age_ns) - (a->age_ns > b->age_ns);
}

int iolat_private_read_flights(const iolat_registry *registry, size_t series_count,
                               iolat_snapshot *snapshot)
{
    uint32_t slot_count = slots_used(registry);
    snapshot->flights = calloc((size_t)slot_count * 2 + 1, sizeof(iolat_flight));
    if (!snapshot->flights)
        return ENOMEM;
    snapshot->live =
        is_writable(registry) || (registry->fd >= 0 && iolat_private_has_writer(registry->fd));
    for (uint32_t i = 0; i < slot_count; i++) {
        const struct slot *slot = &slots_of(registry)[i];
        bool runs = iolat_private_slot_running(registry, slot);
        snapshot->writers += runs;
        /* A pid can be reused, or mean another process here; but nobody else has the file open. */
        if (runs ||
            ((snapshot->live || registry->fd < 0) && iolat_private_has_heirs(registry, slot)))
            read_slot((struct sighting){registry, snapshot, series_count, {0}}, slot);
    }
    snapshot->live |= snapshot->writers > 0;
    qsort(snapshot->flights, snapshot->flight_count, sizeof(iolat_flight), oldest_first);
    return 0;
}
