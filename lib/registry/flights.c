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

/* Of one slot. */
struct sighting {
    const iolat_registry *registry;
    iolat_snapshot *snapshot;
    size_t series_count;
    iolat_time now;
    iolat_thread owner;
    size_t first; /* of the snapshot's flights that the next can join */
};

/* Those of one series are one flight. False if memory is short. */
static bool add_flight(void *context, flight seen)
{
    struct sighting *sighting = context;
    iolat_snapshot *snapshot = sighting->snapshot;
    if (!seen.start_ticks || seen.series >= sighting->series_count)
        return true;
    size_t place = sighting->first;
    while (place < snapshot->flight_count && snapshot->flights[place].series != (int)seen.series)
        place++;
    if (place == snapshot->flight_count) {
        if (!GROW(snapshot->flights, snapshot->flight_count))
            return false;
        snapshot->flights[snapshot->flight_count++] =
            (iolat_flight){.series = (int)seen.series, .owner = sighting->owner};
    }
    iolat_flight *joined = &snapshot->flights[place];
    int64_t age_ns = iolat_clock_between_ns(sighting->registry->clock,
                                            (iolat_time){seen.start_ticks}, sighting->now);
    if (!joined->count++ || age_ns > joined->age_ns) {
        joined->age_ns = age_ns < 0 ? 0 : age_ns;
        joined->fd = (int)(seen.descriptor - 1);
    }
    return true;
}

static bool read_slot(struct sighting sighting, const struct slot *slot)
{
    iolat_snapshot *snapshot = sighting.snapshot;
    /* The clock comes first: if this thread is held up, it must not make the operation look old. */
    sighting.now = iolat_clock_read(sighting.registry->clock);
    iolat_private_read_owner(slot, &sighting.owner);
    sighting.first = snapshot->flight_count;
    if (!sighting.owner.pid)
        return true;
    if (!add_flight(&sighting, iolat_private_read_flight(&slot->flight)))
        return false;
    sighting.first = snapshot->flight_count;
    flight oldest = iolat_private_read_flight(&slot->oldest_async);
    if (!add_flight(&sighting, (flight){oldest.start_ticks, oldest.series, 0}))
        return false;
    if (snapshot->flight_count > sighting.first)
        snapshot->flights[sighting.first].count += oldest.descriptor;
    return iolat_private_each_async(sighting.registry, slot, add_flight, &sighting);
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
    snapshot->live =
        is_writable(registry) || (registry->fd >= 0 && iolat_private_has_writer(registry->fd));
    for (uint32_t i = 0; i < slot_count; i++) {
        const struct slot *slot = &slots_of(registry)[i];
        bool runs = iolat_private_slot_running(registry, slot);
        snapshot->writers += runs;
        /* A pid can be reused, or mean another process here; but nobody else has the file open. */
        bool shows = runs || ((snapshot->live || registry->fd < 0) &&
                              iolat_private_has_heirs(registry, slot));
        struct sighting sighting = {
            .registry = registry, .snapshot = snapshot, .series_count = series_count};
        if (shows && !read_slot(sighting, slot))
            return ENOMEM;
    }
    snapshot->live |= snapshot->writers > 0;
    if (snapshot->flight_count)
        qsort(snapshot->flights, snapshot->flight_count, sizeof(iolat_flight), oldest_first);
    return 0;
}
