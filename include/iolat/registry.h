/*
 * A registry: latency histograms named by labels, which any number of threads and processes record
 * into (record.h) while others read them (snapshot.h).
 *
 * Nothing in it ever waits. A writer that is killed at any instruction loses at most the operation
 * that it had in flight, and its counts stay. Every function here is safe from any thread.
 */
#ifndef IOLAT_REGISTRY_H
#define IOLAT_REGISTRY_H

#include <iolat/clock.h>
#include <iolat/layout.h>

/* The first bytes of every registry. */
#define IOLAT_REGISTRY_MAGIC "\211IOLATR\n"

#define IOLAT_REGISTRY_DEFAULT_SIZE ((size_t)32 << 20)
#define IOLAT_REGISTRY_MIN_SIZE ((size_t)64 << 10)
#define IOLAT_REGISTRY_MAX_SIZE ((size_t)2047 << 20)

/* Under 1.6% wide from 1 ns to 36 minutes. Every 1000 * 2^n ns is an edge. */
#define IOLAT_REGISTRY_SUB_BITS 6
#define IOLAT_REGISTRY_CEILING_NS (INT64_C(1) << 41)
#define IOLAT_LAYOUT_REGISTRY \
    iolat_layout_make(IOLAT_REGISTRY_SUB_BITS, 1, IOLAT_REGISTRY_CEILING_NS)

enum {
    IOLAT_MAX_SERIES = 4096,
    IOLAT_MAX_LABELS = 16,
    IOLAT_LABELS_SIZE = 512, /* a series' names and values, with a NUL after each and one more */
    IOLAT_HOST_SIZE = 65,
    IOLAT_NAME_SIZE = 16,  /* a process's name, as the kernel keeps it */
    IOLAT_PATH_SIZE = 256, /* a longer path is kept as "..." and its end */
    IOLAT_SLOWEST = 10,    /* operations that each series keeps, of those over IOLAT_SLOW_NS */
    IOLAT_SLOW_NS = 10000,
};

typedef enum iolat_access {
    IOLAT_READ,      /* snapshots only */
    IOLAT_READ_COPY, /* the same, of bytes copied from a registry: no writer counts as running */
    IOLAT_WRITE,
    /*
     * For a process that writes until it ends, and never closes the registry. Nothing that others
     * put in the registry can then make it write outside of it. It has a shared flock on the file.
     * Root is refused another user's file (EPERM), since truncating
     * that would kill the process.
     */
    IOLAT_WRITE_FOREVER,
} iolat_access;

/* What a writer reads for every operation. */
struct iolat_private_switches {
    uint32_t timing;
    uint32_t resets; /* goes up as a reset begins, and again as it ends */
};

/* One process's handle, which its plugins can share. The fields are private. */
typedef struct iolat_registry {
    const struct iolat_private_switches *switches;
    char *base;
    size_t size;
    iolat_clock clock;
    iolat_access access;
    bool mapped;
    bool closed;
    bool listed; /* by the copy of the library that made it */
    size_t references;
    int64_t copied_unix_ns;
    char process[IOLAT_NAME_SIZE];
    struct iolat_private_switches off;    /* a reader's */
    struct iolat_private_writer *writers; /* all that were made for it, in use or idle */
    iolat_time forked;                    /* when this process inherited it */
    int fd;                               /* a reader's, with which it asks who writes; or -1 */
} iolat_registry;

/*
 * Makes a registry of size bytes (0 for the default), all reserved now, in a file that only its
 * owner can open. The file should be in /dev/shm; removing it is up to the caller. It replaces an
 * empty file, or a registry that nobody has open for writing. With a NULL path there is no file,
 * and only this process and those that it forks can reach the registry.
 *
 * This and the three below return NULL, with errno set, on failure: see iolat_registry_strerror.
 */
IOLAT_API iolat_registry *iolat_registry_create(const char *path, size_t size);

/* Opens a registry's file. */
IOLAT_API iolat_registry *iolat_registry_open(const char *path, iolat_access access);

/*
 * Makes a registry in the caller's memory, aligned to 8 bytes or, for speed, to 64. It must stay
 * mapped until each thread that recorded has ended or has closed the registry.
 */
IOLAT_API iolat_registry *iolat_registry_init(void *memory, size_t size);

/* Attaches to such memory, at any address. A forked child can just keep its parent's handle. */
IOLAT_API iolat_registry *iolat_registry_attach(void *memory, size_t size, iolat_access access);

/*
 * Gives up the handle, which no thread may use again. The counts stay. A file is open for writing
 * until the other threads that recorded into it have ended too. NULL is let through.
 */
IOLAT_API void iolat_registry_close(iolat_registry *registry);

/* What an errno from a registry function means, as a phrase. It takes either sign. */
IOLAT_API const char *iolat_registry_strerror(int error);

typedef struct iolat_label {
    const char *name;
    const char *value;
} iolat_label;

/*
 * The number of the series with these labels, in any order, which is added if it is new. It is the
 * same in every process. Look it up once, not for each operation. Returns -EINVAL for an empty or
 * repeated name, -E2BIG past the limits above, -ENOSPC, or -EACCES. What is recorded under such an
 * error is counted as lost.
 */
IOLAT_API int iolat_registry_series(iolat_registry *registry, const iolat_label *labels,
                                    size_t count);

/* The same with the four labels of PostgreSQL's pg_stat_io. A NULL one is left out. */
IOLAT_API int iolat_registry_pg_series(iolat_registry *registry, const char *backend_type,
                                       const char *object, const char *context,
                                       const char *io_type);

#define IOLAT_BACKEND_AUTOVACUUM_LAUNCHER "autovacuum launcher"
#define IOLAT_BACKEND_AUTOVACUUM_WORKER "autovacuum worker"
#define IOLAT_BACKEND_BACKGROUND_WORKER "background worker"
#define IOLAT_BACKEND_BACKGROUND_WRITER "background writer"
#define IOLAT_BACKEND_CHECKPOINTER "checkpointer"
#define IOLAT_BACKEND_CLIENT "client backend"
#define IOLAT_BACKEND_IO_WORKER "io worker"
#define IOLAT_BACKEND_SLOTSYNC_WORKER "slotsync worker"
#define IOLAT_BACKEND_STANDALONE "standalone backend"
#define IOLAT_BACKEND_STARTUP "startup"
#define IOLAT_BACKEND_WAL_RECEIVER "walreceiver"
#define IOLAT_BACKEND_WAL_SENDER "walsender"
#define IOLAT_BACKEND_WAL_SUMMARIZER "walsummarizer"
#define IOLAT_BACKEND_WAL_WRITER "walwriter"

#define IOLAT_OBJECT_RELATION "relation"
#define IOLAT_OBJECT_TEMP_RELATION "temp relation"
#define IOLAT_OBJECT_WAL "wal"

#define IOLAT_CONTEXT_NORMAL "normal"
#define IOLAT_CONTEXT_INIT "init"
#define IOLAT_CONTEXT_VACUUM "vacuum"
#define IOLAT_CONTEXT_BULKREAD "bulkread"
#define IOLAT_CONTEXT_BULKWRITE "bulkwrite"

#define IOLAT_IO_READ "read"
#define IOLAT_IO_WRITE "write"
#define IOLAT_IO_EXTEND "extend"
#define IOLAT_IO_FSYNC "fsync"
#define IOLAT_IO_WRITEBACK "writeback"
#define IOLAT_IO_COPY "copy"
#define IOLAT_IO_ALLOCATE "allocate"

/* Switches recording on or off in every process. It starts on. Returns 0 or -EACCES. */
IOLAT_API int iolat_registry_set_timing(iolat_registry *registry, bool on);

/*
 * Makes every later snapshot, in any process, count from now, and notes the time. Writers go on
 * undisturbed. Returns 0, -EACCES, -EBADMSG or -ENOMEM.
 */
IOLAT_API int iolat_registry_reset(iolat_registry *registry);

#endif
