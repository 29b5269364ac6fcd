/*
 * The library that `iolat record` preloads. It records into the registry that IOLAT_REGISTRY names.
 *
 * Any of it can run in a signal handler, in a vfork child, inside an allocator, or before its
 * constructor. So it takes no lock, never calls malloc, keeps no descriptor open, and leaves errno
 * as the real call set it.
 */
#ifndef PRELOAD_SHIM_H
#define PRELOAD_SHIM_H

#include "../../lib/lines.h"
#include "contract.h"
#include "files.h"

#include <sys/stat.h>

#pragma GCC visibility push(hidden)

enum io_type {
    IO_READ = READING,
    IO_WRITE = WRITING,
    IO_EXTEND,
    IO_FSYNC,
    IO_WRITEBACK,
    IO_COPY,
    IO_ALLOCATE,
    IO_TYPES
};

/* What is known of one kind of operation on a descriptor. */
enum {
    UNKNOWN,
    ELSEWHERE,    /* it is not on storage */
    FIRST_SERIES, /* plus the series' number */
};

enum {
    KNOWN_DESCRIPTORS = 1 << 17, /* higher ones are just slower */
    DECIMAL_SIZE = sizeof "4294967295",
    PATH_SIZE = 1024, /* a signal handler can have a small stack */
    DEVICE_NAME_SIZE = 32,
    LIKELY_MOST_BYTES = 1 << 20, /* where telling a call's size would mean trusting its pointers */
};

#define ADD(place, amount) __atomic_fetch_add(&(place), (amount), __ATOMIC_RELAXED)

static inline uint64_t mix(uint64_t hash, uint64_t word)
{
    hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 32;
}

/* shim.c */

extern iolat_registry *registry;
extern struct logbook *logbook; /* NULL unless `iolat record` made the registry */
extern char registry_path[];

/* A number as text, somewhere in digits. snprintf is not safe in a signal handler. */
const char *decimal(char digits[DECIMAL_SIZE], unsigned number);

/* Opens the registry, unless that has been tried. False if there is none. */
bool start_recording(void);

/* True once it is certain that there will be none. */
bool never_records(void);

/* logbook.c */

/* Accounts for calls that the kernel counts as reads or writes, and that are in no such series. */
void note_traffic(enum direction direction, int64_t calls, int64_t bytes);

/*
 * The same for one call, if it is a read or a write. It is accounted for beforehand, since a signal
 * can kill the process as it returns, as SIGPIPE does: and so with the most that it can write.
 */
void expect_elsewhere(enum io_type io_type, size_t most_bytes);
long settle_elsewhere(enum io_type io_type, size_t most_bytes, long result);

/* Accounts for what exec and the loader have read. */
void note_loading(void);

/* For io_uring. */
void note_ring_mapped(void);
long note_submitted(long count);

/* foreign.c */

bool libc_is_foreign(void);

/* known.c */

extern uint16_t known[KNOWN_DESCRIPTORS][8];

void watch_forks(void);

/* For when threads no longer share their descriptors. What is known so far holds for them all. */
void stop_remembering(void);

/* Asks the kernel, and returns ELSEWHERE or a series. */
unsigned look_up(int fd, enum io_type io_type);

/* Whether a descriptor that is known as a file has been closed unseen, and is now none. */
bool was_replaced(int fd);

/* Forgets what some descriptors were open on. That is always safe, even in a vfork child. */
void forget_range(unsigned first, unsigned last);
void forget(int fd);

/* Whether it is a block device, or a file or directory that the kernel does not make up. */
bool is_stored(int fd, const struct stat *file);

/* series.c */

/* What an operation is on. */
struct place {
    dev_t device;     /* 0 if it is on all of them */
    int fd;           /* or -1 */
    const char *path; /* or NULL, if the descriptor is to tell it */
};

/* FIRST_SERIES plus the series' number. */
unsigned series_of(struct place place, enum io_type io_type);

/* NULL if it cannot be told. */
const char *path_of(int fd, char path[PATH_SIZE]);

/* Cuts off the mark that the kernel puts after a removed file's path. */
void unmark_deleted(char *path);

/* devices.c */

/* The kernel's name for a device, or for a file system that has none, its type. fd may be -1. */
void name_device(dev_t device, int fd, char name[DEVICE_NAME_SIZE]);

/* postgres.c */

/* PostgreSQL's my_wait_event_info, or NULL; and the event while it extends a relation. */
extern uint32_t *const *wait_event;
extern uint32_t extend_event;

void detect_postgres(void);

/* pg_stat_io's backend_type for this process; NULL in any other program. */
const char *backend_name(void);

enum kind kind_by_path(const char *path);

/* libaio.c */

/* The system calls of the same names. They return what syscall does. */
long timed_io_submit(const long words[6]);
long timed_io_getevents(long number, const long words[6]);
long timed_io_destroy(const long words[6]);

/* users.c */

/* Whether this is root's su or the like, which leaves the registry free for the user to come. */
bool is_about_to_switch_user(void);

/* Tells the logbook of such a program, and keeps no mapping. */
void note_switcher(void);

#pragma GCC visibility pop

#endif
