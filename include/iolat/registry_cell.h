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
    uint32_t descriptor; /* plus one; 0 if it is not known */
};

struct iolat_private_link {
    struct iolat_private_cell *cell;
    uint64_t *due; /* where the count in cell->latest belongs */
    /*
     * The latencies that are no new extreme, and not among the slowest: the lowest of them, and
     * above bit 32 how many there are. It is one word, since a signal handler can change it.
     */
    uint64_t window;
};

/* One thread's private state for one registry. */
struct iolat_private_writer {
    struct iolat_private_writer *next;    /* of the same thread */
    struct iolat_private_writer *sibling; /* of the same handle */
    int32_t tid;                          /* 0 while no thread has it */
    uint32_t chunk_limit;                 /* the highest offset at which a chunk fits */
    iolat_registry *registry;
    iolat_clock clock;
    char *base;

    /* From here on it is all zero in a forked child. */
    struct iolat_private_flight *flight;
    uint32_t resets; /* of the registry, when the windows were set */
    bool busy;       /* a signal handler that finds this set leaves the cells alone */
    bool may_claim;
    uint16_t links_used;
    uint32_t async_block; /* where the search for a free place for an asynchronous one starts */
    uint32_t async_index;
    uint64_t nowhere; /* what is due in a cell that has counted nothing yet */
    struct iolat_private_link links[IOLAT_MAX_SERIES + 1]; /* the last is for bad numbers */
};

/* Under any other model, glibc allocates when a thread first uses it in a library from dlopen. */
#ifdef __GLIBC__
#define IOLAT_PRIVATE_TLS __attribute__((tls_model("initial-exec")))
#else
#define IOLAT_PRIVATE_TLS
#endif

/* The thread's writers, newest first. */
IOLAT_API __thread struct iolat_private_writer *iolat_private_writers IOLAT_PRIVATE_TLS;

IOLAT_API struct iolat_private_writer *iolat_private_prepare(iolat_registry *registry,
                                                             size_t series);
IOLAT_API void iolat_private_record_slowly(struct iolat_private_writer *writer, size_t series,
                                           int64_t ns, int64_t result, int64_t offset,
                                           const char *path);

IOLAT_PRIVATE size_t iolat_private_index(int series)
{
    return IOLAT_LIKELY((unsigned)series < IOLAT_MAX_SERIES) ? (size_t)series
                                                             : (size_t)IOLAT_MAX_SERIES;
}

/* NULL if timing is off. */
IOLAT_PRIVATE struct iolat_private_writer *iolat_private_writer_for(iolat_registry *registry,
                                                                    int series)
{
    const struct iolat_private_switches *switches = registry->switches;
    if (IOLAT_UNLIKELY(!IOLAT_LOAD(switches->timing)))
        return NULL;
    struct iolat_private_writer *writer = iolat_private_writers;
    size_t index = iolat_private_index(series);
    if (IOLAT_LIKELY(writer && writer->registry == registry && writer->links[index].cell &&
                     writer->resets == IOLAT_LOAD(switches->resets)))
        return writer;
    return iolat_private_prepare(registry, index);
}

/* Shows readers an operation in flight. */
IOLAT_PRIVATE void iolat_private_show(struct iolat_private_flight *flight, size_t series, int fd,
                                      iolat_time start)
{
    IOLAT_STORE(flight->series, (uint32_t)series);
    IOLAT_STORE(flight->descriptor, (uint32_t)fd + 1);
    __atomic_store_n(&flight->start_ticks, start.ticks, __ATOMIC_RELEASE);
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

/* Counts an operation about which there is nothing to note; false for any other. */
IOLAT_PRIVATE bool iolat_private_record_quickly(struct iolat_private_writer *writer, size_t series,
                                                int64_t ns, int64_t result)
{
    struct iolat_private_link *link = &writer->links[series];
    uint64_t window = IOLAT_LOAD(link->window);
    if (IOLAT_UNLIKELY((uint64_t)ns - (uint32_t)window >= window >> 32 || result < 0 ||
                       IOLAT_LOAD(writer->busy)))
        return false;
    size_t bucket = iolat_private_log_linear((uint64_t)ns, IOLAT_REGISTRY_SUB_BITS);
    iolat_private_set_busy(writer, true);
    bool counted = iolat_private_count(writer, link, bucket, ns, result);
    iolat_private_set_busy(writer, false);
    return counted;
}

IOLAT_PRIVATE void iolat_private_record(struct iolat_private_writer *writer, size_t series,
                                        int64_t ns, int64_t result, int64_t offset,
                                        const char *path)
{
    if (IOLAT_UNLIKELY(!iolat_private_record_quickly(writer, series, ns, result)))
        iolat_private_record_slowly(writer, series, ns, result, offset, path);
}

#endif
