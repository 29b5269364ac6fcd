/*
 * The stored format of a registry, and what the registry's source files share.
 *
 *     header | slots | arena: series, cells and chunks, handed out once and never moved or freed
 *
 * A thread holds a slot, which has a list of cells, one for each series recorded from it. The next
 * thread of a process of the same name goes on counting in the same cells, so totals never move and
 * keep their name. Each series also has a common cell, updated atomically by whoever cannot use a
 * cell of their own. The marks of the common cell are the baseline of the whole series.
 *
 * Numbers are in the machine's byte order. Any change here or in registry_cell.h is a new version.
 * What is marked "2" lies where version 1 has zeros, so both are read and written alike.
 */
#ifndef LIB_REGISTRY_FORMAT_H
#define LIB_REGISTRY_FORMAT_H

#include "inner.h"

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
    FORMAT_VERSION = 2,
    UNIT = IOLAT_PRIVATE_UNIT,
    CHUNKS = IOLAT_PRIVATE_CHUNKS,
    CHUNK_BUCKETS = IOLAT_PRIVATE_CHUNK_BUCKETS,
    BUCKETS = (CHUNKS - 1) * CHUNK_BUCKETS + 1,
    TOTALS = IOLAT_PRIVATE_TOTALS,
    BYTES_PER_SLOT = 8192, /* a registry has one slot for this much of its size */
    BOOT_ID_SIZE = 40,
    ERRNOS = 16,
    LAST_ERRNO = 4095,
    BLOCK_FLIGHTS = 63,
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
    struct iolat_private_switches switches; /* far from all that changes often; 2: resets */
    uint64_t id;    /* 2: tells registries apart, whatever their address or path */
    uint32_t annex; /* 2 */
    char padding[28];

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
    struct iolat_private_flight flight;
    struct iolat_private_flight oldest_async; /* only in 1, with how many more as its descriptor */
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
    uint32_t async_blocks; /* 2 */
    uint32_t bequeathed;   /* 2: its thread has ended, and its process may end what it had begun */
    char more_padding[80];
};

/* 2: places for asynchronous operations. Only the slot's holder fills one; anyone frees it. */
struct async_block {
    struct iolat_private_flight flights[BLOCK_FLIGHTS];
    uint32_t next; /* which was allocated earlier */
};

/* A slot's cell. What lies between its floor and its marks was counted under the slot's name. */
struct own_cell {
    cell cell;
    uint32_t floor; /* 2: a cell; if there is none, the floor is zero */
    uint32_t stamp; /* 2: the resets when that was so, plus one; 0 if the names are not known */
};

struct stored_series {
    cell common;
    char labels[IOLAT_LABELS_SIZE]; /* name, value, ..., in the order of names, and an empty name */
    uint32_t slowest; /* 2: IOLAT_SLOWEST stored_slow, in no order, of those over IOLAT_SLOW_NS */
    uint32_t slowest_quick; /* 2: one, of the others */
    uint32_t errnos;        /* 2 */
};

enum slow_word {
    SLOW_LATENCY_NS,
    SLOW_STAMP, /* as a cell's: the entry is empty if that is out of date */
    SLOW_UNIX_NS,
    SLOW_OFFSET,
    SLOW_RESULT,
    SLOW_PID,
    SLOW_TID,
    SLOW_PROCESS,
    SLOW_WORDS = SLOW_PROCESS + IOLAT_NAME_SIZE / 8
};

struct stored_slow {
    uint32_t version; /* odd while it is being written */
    uint32_t path;
    int64_t words[SLOW_WORDS];
};

union packed_path {
    char text[IOLAT_PATH_SIZE];
    int64_t words[IOLAT_PATH_SIZE / 8];
};

/* 2: a series has ERRNOS of these. */
struct stored_errno {
    uint64_t error; /* 0 while it is free */
    uint64_t count;
    uint64_t mark;
};

struct chunk {
    uint64_t counts[CHUNK_BUCKETS];
    uint64_t marks[CHUNK_BUCKETS];
};

_Static_assert(sizeof(struct header) == 320 + 4 * IOLAT_MAX_SERIES && sizeof(struct slot) == 256 &&
                   sizeof(cell) == 264 && sizeof(struct own_cell) <= 320 &&
                   sizeof(struct stored_series) <= 832 && sizeof(struct stored_slow) == 80,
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

static inline uint32_t stamp_of(const iolat_registry *registry)
{
    return ACQUIRE(header_of(registry)->switches.resets) + 1;
}

/* The names below are hidden, and prefixed only so that they cannot clash in a static link. */

/* handle.c */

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

/* What an offset in the registry points to, allocated now if it is 0. NULL if there is no room. */
void *iolat_private_need(iolat_registry *registry, uint32_t *offset, size_t size, enum claim claim);

/* file.c */

/* Whether anyone has the file that fd is open on open for writing. */
bool iolat_private_has_writer(int fd);

/* process.c */

/* Arranges for forks and the ends of threads to be noticed. Returns 0 or an errno. */
int iolat_private_watch_threads(void);

/* Asks for iolat_private_drop_writers at this thread's end. False if that cannot be had. */
bool iolat_private_watch_this_thread(void);

/* Unlike getpid, it never names a vfork child, which borrows its parent's thread. */
int32_t iolat_private_pid(void);

/* The same for every copy of the library in this process, and for no other process. */
extern uint64_t iolat_private_process_key __attribute__((visibility("hidden")));

/* The handles that are open for writing, by their registry's id. */
void iolat_private_enlist(iolat_registry *registry);
void iolat_private_delist(iolat_registry *registry);
iolat_registry *iolat_private_enlisted(uint64_t id);

/* slot.c */

void iolat_private_init_slots(iolat_registry *registry);
bool iolat_private_slot_running(const iolat_registry *registry, const struct slot *slot);

/* A slot for the calling thread, or NULL. */
struct slot *iolat_private_claim_slot(iolat_registry *registry, size_t series);

/* writer.c */

/* Frees the calling thread's writers: all, or those of registries that have been closed. */
void iolat_private_drop_writers(bool all);

/* Frees the writers of threads whose end was not noticed. */
void iolat_private_reap_writers(iolat_registry *registry);

void iolat_private_unmap_writers(iolat_registry *registry);
void iolat_private_renew_writers_in_child(void);

static inline struct slot *slot_of(const writer *of)
{
    return (struct slot *)of->flight;
}

/* async.c */

/* Shows visit each that a slot has in flight. False once that returns false, or at once if NULL. */
bool iolat_private_each_async(const iolat_registry *registry, const struct slot *slot,
                              bool (*visit)(void *context, struct iolat_private_flight seen),
                              void *context);

/* Whether a thread that has ended left some, in a process that still runs. */
bool iolat_private_has_heirs(const iolat_registry *registry, const struct slot *slot);

void iolat_private_clear_asyncs(const iolat_registry *registry, struct slot *slot);

/* flights.c */

/* All zeros if nothing is in flight there, or it has just changed. */
struct iolat_private_flight iolat_private_read_flight(const struct iolat_private_flight *place);

/* notes.c */

struct outcome {
    size_t bucket;
    int64_t ns;
    int64_t result; /* bytes, or -errno */
    bool backward;
    int64_t offset;
    const char *path;
};

/* Keeps it if it is among the slowest. Returns the latency that the next one has to exceed. */
int64_t iolat_private_note_slow(writer *self, struct stored_series *series, struct outcome outcome);

void iolat_private_note_errno(iolat_registry *registry, struct stored_series *series, int error);

/* cell.c */

void iolat_private_init_cell(cell *blank, size_t series);

/* Gives a writer that has a slot a cell for a series, if there is room. */
void iolat_private_link_cell(writer *self, size_t series);

/* The counts of one chunk of a cell, with its latest operation. Read latest before the chunk. */
void iolat_private_read_chunk(const struct chunk *chunk, size_t index, uint64_t latest,
                              uint64_t counts[CHUNK_BUCKETS]);

/* series.c */

/* Copies a series' labels to text, and points labels into that. False if they are damaged. */
bool iolat_private_read_labels(const struct stored_series *series, char text[IOLAT_LABELS_SIZE],
                               iolat_labels *labels);

#endif
