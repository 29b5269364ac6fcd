/*
 * The stored format of a registry, and what the registry's source files share.
 *
 *     header | slots | arena: series, cells and chunks, handed out once and never moved or freed
 *
 * A thread holds a slot, which has a list of cells, one for each series recorded from it. The next
 * thread to hold the slot goes on counting in the same cells, so totals never move. Each series
 * also has a common cell, updated atomically by whoever cannot use a cell of their own. The marks
 * of the common cell are the baseline of the whole series.
 *
 * Numbers are in the machine's byte order. Any change here or in registry_cell.h is a new version.
 */
#ifndef LIB_REGISTRY_FORMAT_H
#define LIB_REGISTRY_FORMAT_H

#include <iolat/record.h>
#include <iolat/snapshot.h>

#include <pthread.h>

#define ACQUIRE(place) __atomic_load_n(&(place), __ATOMIC_ACQUIRE)
#define RELEASE(place, value) __atomic_store_n(&(place), (value), __ATOMIC_RELEASE)
#define FETCH_ADD(place, amount) __atomic_fetch_add(&(place), (amount), __ATOMIC_ACQ_REL)
#define SWAP_IF(place, expected, value)                                                  \
    __atomic_compare_exchange_n(&(place), &(expected), (value), false, __ATOMIC_ACQ_REL, \
                                __ATOMIC_ACQUIRE)

enum {
    FORMAT_VERSION = 1,
    UNIT = IOLAT_PRIVATE_UNIT,
    CHUNKS = IOLAT_PRIVATE_CHUNKS,
    CHUNK_BUCKETS = IOLAT_PRIVATE_CHUNK_BUCKETS,
    BUCKETS = (CHUNKS - 1) * CHUNK_BUCKETS + 1,
    TOTALS = IOLAT_PRIVATE_TOTALS,
    BYTES_PER_SLOT = 8192, /* a registry has one slot for this much of its size */
    BOOT_ID_SIZE = 40,
};

typedef struct iolat_private_cell cell;
typedef struct iolat_private_writer writer;

struct header {
    char magic[8];
    uint32_t version;
    uint16_t lock_size; /* these two tell one libc's mutex from another's */
    uint16_t lock_word_offset;
    uint64_t size;
    int64_t clock_scale;
    uint64_t inode; /* with boot_id, tells the registry from a copy or a relic of it */
    char boot_id[BOOT_ID_SIZE];
    uint32_t timing; /* read for every operation, so far from all that changes often */
    char padding[44];

    uint64_t used;
    uint64_t opens;
    uint64_t lost;
    uint64_t lost_mark;
    int64_t reset_unix_ns;
    int64_t stopped_unix_ns; /* when timing went off; 0 while it is on */
    int64_t stopped_for_ns;  /* since the reset, before that */
    uint32_t slots_used;
    uint32_t slot_hand; /* where the search for a slot to reuse starts */
    uint32_t crowded;
    char more_padding[60];

    char host[IOLAT_HOST_SIZE - 1]; /* with no NUL if it is full */
    uint32_t series[IOLAT_MAX_SERIES];
};

union packed_name {
    char text[IOLAT_NAME_SIZE];
    uint64_t words[IOLAT_NAME_SIZE / 8];
};

struct slot {
    struct iolat_private_flight flights[IOLAT_PRIVATE_FLIGHTS];
    char padding[32];
    /*
     * A robust mutex that nobody waits for. The kernel frees it when its thread ends, execs or is
     * killed, which tells the living from the dead whatever becomes of their pids.
     */
    union {
        pthread_mutex_t mutex;
        uint32_t words[16];
    } lock;
    uint32_t generation; /* odd while the owner is being written */
    uint32_t cells;
    uint32_t first_series;
    int32_t pid;
    int32_t tid;
    union packed_name process;
    char more_padding[88];
};

struct stored_series {
    cell common;
    char labels[IOLAT_LABELS_SIZE]; /* name, value, ..., in the order of names, and an empty name */
};

struct chunk {
    uint64_t counts[CHUNK_BUCKETS];
    uint64_t marks[CHUNK_BUCKETS];
};

_Static_assert(sizeof(struct header) == 320 + 4 * IOLAT_MAX_SERIES && sizeof(struct slot) == 256 &&
                   sizeof(cell) == 264,
               "the stored format has changed");

static inline struct header *header_of(const iolat_registry *registry)
{
    return (struct header *)registry->base;
}

static inline struct slot *slots_of(const iolat_registry *registry)
{
    return (struct slot *)(header_of(registry) + 1);
}

static inline uint32_t slot_capacity(const iolat_registry *registry)
{
    return (uint32_t)(registry->size / BYTES_PER_SLOT);
}

static inline size_t arena_start(const iolat_registry *registry)
{
    return sizeof(struct header) + slot_capacity(registry) * sizeof(struct slot);
}

static inline uint32_t slots_used(const iolat_registry *registry)
{
    uint32_t used = ACQUIRE(header_of(registry)->slots_used);
    return used < slot_capacity(registry) ? used : slot_capacity(registry);
}

/* What an offset points to; NULL for 0, and for whatever else lies outside the arena. */
static inline void *at_offset(const iolat_registry *registry, uint32_t offset, size_t size)
{
    uint64_t start = (uint64_t)offset * UNIT;
    bool inside = start >= arena_start(registry) && start + size <= registry->size;
    return inside ? registry->base + start : NULL;
}

static inline struct chunk *chunk_of(const iolat_registry *registry, const cell *of, size_t index)
{
    return at_offset(registry, ACQUIRE(of->chunks[index]), sizeof(struct chunk));
}

static inline struct stored_series *series_at(const iolat_registry *registry, size_t series)
{
    uint32_t offset = series < IOLAT_MAX_SERIES ? ACQUIRE(header_of(registry)->series[series]) : 0;
    return at_offset(registry, offset, sizeof(struct stored_series));
}

static inline bool is_writable(const iolat_registry *registry)
{
    return registry->access >= IOLAT_WRITE;
}

/* Raises a shared counter to at least value. */
static inline void raise_to(uint64_t *place, uint64_t value) // NOLINT: SWAP_IF writes to it
{
    uint64_t seen = IOLAT_LOAD(*place);
    while (seen < value && !SWAP_IF(*place, seen, value)) {
    }
}

/* The names below are hidden, and prefixed only so that they cannot clash in a static link. */

/* registry.c */

/* Sets errno, and returns NULL. */
void *iolat_private_refuse(int error);
int64_t iolat_private_unix_ns(void);

/* Writes an empty registry into zeroed memory, and returns a handle to it. */
iolat_registry *iolat_private_format(void *memory, size_t size);
void iolat_private_unreference(iolat_registry *registry);

/* The last eighth of the arena is kept for series and common cells, which hold the totals. */
enum claim {
    FOR_THREAD,
    FOR_SERIES
};

/* The offset of zeroed memory, or 0. */
uint32_t iolat_private_allocate(iolat_registry *registry, size_t size, enum claim claim);

/* registry_slot.c */

void iolat_private_init_slots(iolat_registry *registry);
bool iolat_private_slot_running(const iolat_registry *registry, const struct slot *slot);

/* A slot for the calling thread of process pid, or NULL. */
struct slot *iolat_private_claim_slot(iolat_registry *registry, size_t series, int32_t pid);

/* registry_writer.c */

/* Arranges for forks and the ends of threads to be noticed. Returns 0 or an errno. */
int iolat_private_watch_threads(void);

/* Frees the calling thread's writers for registries that have been closed. */
void iolat_private_drop_closed_writers(void);

static inline struct slot *slot_of(const writer *of)
{
    return (struct slot *)of->flights;
}

/* registry_cell.c */

void iolat_private_init_cell(cell *blank, size_t series);

/* Gives a writer that has a slot a cell for a series, if there is room. */
void iolat_private_link_cell(writer *self, size_t series);

/* The counts of one chunk of a cell, with its latest operation. Read latest before the chunk. */
void iolat_private_read_chunk(const struct chunk *chunk, size_t index, uint64_t latest,
                              uint64_t counts[CHUNK_BUCKETS]);

/* registry_series.c */

/* Copies a series' labels to text, and points labels into that. False if they are damaged. */
bool iolat_private_read_labels(const struct stored_series *series, char text[IOLAT_LABELS_SIZE],
                               iolat_labels *labels);

#endif
