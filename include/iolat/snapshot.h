/*
 * Reading a registry. A snapshot is a private copy of what was counted since the last reset. Taking
 * one neither waits for writers nor makes them wait, and checks all that it reads.
 */
#ifndef IOLAT_SNAPSHOT_H
#define IOLAT_SNAPSHOT_H

#include <iolat/hist.h>
#include <iolat/registry.h>

typedef enum iolat_split {
    IOLAT_TOTALS,     /* an entry for each series */
    IOLAT_BY_PROCESS, /* for each series and process that counted something */
    IOLAT_BY_THREAD,
} iolat_split;

/* Its ids are those of its own pid namespace. */
typedef struct iolat_thread {
    int32_t pid;
    int32_t tid;
    char process[IOLAT_NAME_SIZE];
} iolat_thread;

typedef struct iolat_labels {
    size_t count;
    iolat_label items[IOLAT_MAX_LABELS]; /* in the order of their names */
} iolat_labels;

/*
 * A series' entries never overlap, and add up to its total. In a split, those with pid 0 have the
 * counts of threads that ended and whose memory was reused: one for each name of a process, and one
 * with no name for what belongs to no known thread.
 */
typedef struct iolat_entry {
    int series;
    const iolat_labels *labels;
    iolat_thread owner; /* what the split does not tell apart is zero */
    iolat_hist *hist;   /* in IOLAT_LAYOUT_REGISTRY; to keep it, set this to NULL */
    uint64_t bytes;
    uint64_t errors;
} iolat_entry;

/* An operation that a running process has begun and not ended. */
typedef struct iolat_flight {
    int series;
    const iolat_labels *labels;
    iolat_thread owner;
    int64_t age_ns;
    uint64_t count; /* over 1 for the oldest of a thread's asynchronous ones in this series */
    int fd;         /* in its process, or -1 if it is not known */
} iolat_flight;

/* One of a series' slowest. A failed operation is among them only if it took a millisecond. */
typedef struct iolat_slow {
    int series;
    const iolat_labels *labels;
    iolat_thread owner;
    int64_t unix_ns; /* when it began */
    int64_t latency_ns;
    int64_t offset;             /* -1 if it is not known */
    int64_t result;             /* its size in bytes, or -errno; -4095 for an error with none */
    char path[IOLAT_PATH_SIZE]; /* empty if it is not known */
} iolat_slow;

/* How many of a series' errors had one errno. A series tells its first 16 apart. */
typedef struct iolat_errno_count {
    int series;
    int error;
    uint64_t count;
} iolat_errno_count;

typedef struct iolat_snapshot {
    iolat_entry *entries; /* in the order of series, pid and tid, but with pid 0 last */
    size_t entry_count;
    iolat_flight *flights; /* oldest first */
    size_t flight_count;
    int64_t reset_unix_ns; /* the last reset, or else the registry's creation */
    int64_t elapsed_ns;    /* for how long timing has been on since then; 0 if unknown */
    uint64_t lost;         /* operations since then that had no series, or found no room */
    uint64_t opens;        /* how often it was opened or attached to for writing */
    size_t writers;        /* running threads that have recorded */
    size_t used_bytes;
    size_t size_bytes;
    bool crowded; /* some thread found no room for counters of its own, and counted under pid 0 */
    bool timing;
    iolat_clock clock;
    char host[IOLAT_HOST_SIZE]; /* where the registry was made */
    bool live; /* a process has the file open for writing, or a thread that recorded is running */
    /* Of each series, in its turn: the slowest operation, and up to IOLAT_SLOWEST slow ones. */
    iolat_slow *slowest;
    size_t slowest_count;
    iolat_errno_count *errnos; /* in the order of series */
    size_t errno_count;
} iolat_snapshot;

/* NULL on failure, with errno set to EBADMSG for a damaged registry, or to ENOMEM. */
IOLAT_API iolat_snapshot *iolat_snapshot_take(const iolat_registry *registry, iolat_split split);

/*
 * The same, but it shows each entry to visit in turn and keeps none, so that it needs the memory of
 * one histogram and not of all. A series' entries come together, in no stated order. Their labels
 * last as long as the snapshot. If this fails, it may have shown some entries first.
 */
IOLAT_API iolat_snapshot *
iolat_snapshot_visit(const iolat_registry *registry, iolat_split split,
                     void (*visit)(void *context, const iolat_entry *entry), void *context);

IOLAT_API void iolat_snapshot_free(iolat_snapshot *snapshot);

/* The value of a label, or NULL. */
IOLAT_API const char *iolat_labels_get(const iolat_labels *labels, const char *name);

#endif
