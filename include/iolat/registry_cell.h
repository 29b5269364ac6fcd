/*
 * What record.h needs in order to be inline: a thread's counters for one series, and their update.
 * Nothing here is for direct use. lib/registry/format.h has the rest of the stored format.
 */
#ifndef IOLAT_REGISTRY_CELL_H
#define IOLAT_REGISTRY_CELL_H

#include <iolat/registry.h>

enum {
    IOLAT_PRIVATE_UNIT = 64, /* offsets count in these, and 0 is none */
    IOLAT_PRIVATE_CHUNK_BUCKETS = 1 << IOLAT_REGISTRY_SUB_BITS,
    IOLAT_PRIVATE_CHUNKS = 37,
    IOLAT_PRIVATE_BUCKET_BITS = 12,
};

enum {
    IOLAT_PRIVATE_SUM_NS,
    IOLAT_PRIVATE_BYTES,
    IOLAT_PRIVATE_ERRORS,
    IOLAT_PRIVATE_BACKWARD_STEPS,
    IOLAT_PRIVATE_TOTALS,
};

enum {
    IOLAT_PRIVATE_SYNC,
    IOLAT_PRIVATE_ASYNC,
    IOLAT_PRIVATE_FLIGHTS,
};

/* Counters only grow. Each has a mark: its value when the cell last changed hands or was reset. */
struct iolat_private_cell {
    /*
     * The bucket of the latest operation, under its new count. The bucket itself is written on the
     * next one: a store whose address depends on the clock would hold up every later load.
     */
    uint64_t latest;
    int64_t min_ns; /* of the present owner; above max_ns while it has none */
    int64_t max_ns;
    uint64_t totals[IOLAT_PRIVATE_TOTALS];
    uint32_t chunks[IOLAT_PRIVATE_CHUNKS]; /* the counts of each doubling, and then their marks */
    uint32_t next;
    uint32_t series;
    uint32_t generation; /* of the slot, when its owner took the cell over */
    uint64_t marks[IOLAT_PRIVATE_TOTALS];
    int64_t former_min_ns;
    int64_t former_max_ns;
};

struct iolat_private_flight {
    int64_t start_ticks; /* 0 if nothing is in flight */
    uint32_t series;
    uint32_t others; /* that began later */
};

struct iolat_private_link {
    struct iolat_private_cell *cell;
    uint64_t *due; /* where the count in cell->latest belongs */
};

/* One thread's private state for one registry. */
struct iolat_private_writer {
    iolat_registry *registry;
    iolat_clock clock;
    char *base;
    uint32_t chunk_limit; /* the highest offset at which a chunk fits */
    uint32_t forks;       /* that this copy of it has been through */
    struct iolat_private_writer *next;

    /* From here on it is all zero in a forked child. */
    struct iolat_private_flight *flights;
    bool busy; /* a signal handler that finds this set leaves the cells alone */
    bool may_claim;
    struct iolat_async *oldest;
    struct iolat_async *newest;
    struct iolat_private_link links[IOLAT_MAX_SERIES + 1]; /* the last is for bad numbers */
};

/* The thread's writers, newest first. */
IOLAT_API __thread struct iolat_private_writer *iolat_private_writers;

IOLAT_API struct iolat_private_writer *iolat_private_prepare(iolat_registry *registry,
                                                             size_t series);
IOLAT_API void iolat_private_record_slowly(struct iolat_private_writer *writer, size_t series,
                                           int64_t ns, int64_t result);

IOLAT_PRIVATE size_t iolat_private_index(int series)
{
    return (unsigned)series < IOLAT_MAX_SERIES ? (size_t)series : (size_t)IOLAT_MAX_SERIES;
}

/* NULL if timing is off. */
IOLAT_PRIVATE struct iolat_private_writer *iolat_private_writer_for(iolat_registry *registry,
                                                                    int series)
{
    if (IOLAT_UNLIKELY(!IOLAT_LOAD(*registry->timing)))
        return NULL;
    struct iolat_private_writer *writer = iolat_private_writers;
    size_t index = iolat_private_index(series);
    if (IOLAT_LIKELY(writer && writer->registry == registry && writer->links[index].cell))
        return writer;
    return iolat_private_prepare(registry, index);
}

/* Shows readers an operation in flight, or with a start of 0 and a series of SIZE_MAX, none. */
IOLAT_PRIVATE void iolat_private_show(struct iolat_private_writer *writer, int kind, size_t series,
                                      iolat_time start)
{
    struct iolat_private_flight *flights = writer->flights;
    if (IOLAT_UNLIKELY(!flights))
        return;
    if (series != SIZE_MAX)
        IOLAT_STORE(flights[kind].series, (uint32_t)series);
    __atomic_store_n(&flights[kind].start_ticks, start.ticks, __ATOMIC_RELEASE);
}

IOLAT_PRIVATE void iolat_private_set_busy(struct iolat_private_writer *writer, bool busy)
{
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    IOLAT_STORE(writer->busy, busy);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
}

IOLAT_PRIVATE void iolat_private_add(struct iolat_private_cell *cell, int total, uint64_t amount)
{
    uint64_t sum;
    if (IOLAT_UNLIKELY(__builtin_add_overflow(IOLAT_LOAD(cell->totals[total]), amount, &sum)))
        IOLAT_STORE(cell->totals[total], UINT64_MAX);
    else
        IOLAT_STORE(cell->totals[total], sum);
}

/* Counts one operation in the thread's own cell; false if the bucket has no chunk yet. */
IOLAT_PRIVATE bool iolat_private_count(struct iolat_private_writer *writer,
                                       struct iolat_private_link *link, size_t bucket, int64_t ns,
                                       int64_t bytes)
{
    struct iolat_private_cell *cell = link->cell;
    uint32_t chunk = IOLAT_LOAD(cell->chunks[bucket / IOLAT_PRIVATE_CHUNK_BUCKETS]);
    if (IOLAT_UNLIKELY(chunk - 1 >= writer->chunk_limit))
        return false;
    uint64_t *count = (uint64_t *)(void *)(writer->base + (size_t)chunk * IOLAT_PRIVATE_UNIT) +
                      bucket % IOLAT_PRIVATE_CHUNK_BUCKETS;
    IOLAT_STORE(*link->due, IOLAT_LOAD(cell->latest) >> IOLAT_PRIVATE_BUCKET_BITS);
    link->due = count;
    iolat_private_add(cell, IOLAT_PRIVATE_SUM_NS, (uint64_t)ns);
    iolat_private_add(cell, IOLAT_PRIVATE_BYTES, (uint64_t)bytes);
    __atomic_store_n(&cell->latest, (IOLAT_LOAD(*count) + 1) << IOLAT_PRIVATE_BUCKET_BITS | bucket,
                     __ATOMIC_RELEASE);
    return true;
}

IOLAT_PRIVATE void iolat_private_record(struct iolat_private_writer *writer, size_t series,
                                        int64_t ns, int64_t result)
{
    struct iolat_private_link *link = &writer->links[series];
    struct iolat_private_cell *cell = link->cell;
    if (IOLAT_LIKELY(cell && !IOLAT_LOAD(writer->busy) && result >= 0 &&
                     (uint64_t)ns < (uint64_t)IOLAT_REGISTRY_CEILING_NS &&
                     ns >= IOLAT_LOAD(cell->min_ns) && ns <= IOLAT_LOAD(cell->max_ns))) {
        size_t bucket = iolat_private_log_linear((uint64_t)ns, IOLAT_REGISTRY_SUB_BITS);
        iolat_private_set_busy(writer, true);
        bool counted = iolat_private_count(writer, link, bucket, ns, result);
        iolat_private_set_busy(writer, false);
        if (IOLAT_LIKELY(counted))
            return;
    }
    iolat_private_record_slowly(writer, series, ns, result);
}

#endif
