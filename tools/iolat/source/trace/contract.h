/* What the BPF programs and the command must agree on. */
#ifndef SOURCE_TRACE_CONTRACT_H
#define SOURCE_TRACE_CONTRACT_H

#include <iolat/layout.h>

/* A row holds one doubling of the registry's layout: under 1.6% wide, with exact microseconds. */
enum {
    ROW_BITS = 6,
    ROW_BUCKETS = 1 << ROW_BITS,
    MOST_ROWS = 16384,
    MOST_FLIGHTS = 16384,
    MOST_SLEEPS = 4, /* kinds of sleep in one call */
    MOST_FRAMES = 20,
    SLOWEST_KEPT = 10,
    MOST_LISTED = 256,
    MINOR_BITS = 20,
    NAME_SIZE = 16,
    PATH_SIZE = 512,
    SYMBOL_SIZE = 96
};

#define TRACE_LAYOUT iolat_layout_make(ROW_BITS, 1, INT64_C(1) << 41)

/* The system calls that are timed: their names in the kernel, numbers on x86-64, and what they do.
 */
#define EACH_SYSTEM_CALL(DO)             \
    DO(read, 0, CALL_READ)               \
    DO(write, 1, CALL_WRITE)             \
    DO(pread64, 17, CALL_PREAD)          \
    DO(pwrite64, 18, CALL_PWRITE)        \
    DO(readv, 19, CALL_READV)            \
    DO(writev, 20, CALL_WRITEV)          \
    DO(msync, 26, CALL_MSYNC)            \
    DO(sendfile64, 40, CALL_SENDFILE)    \
    DO(fsync, 74, CALL_FSYNC)            \
    DO(fdatasync, 75, CALL_FSYNC)        \
    DO(sync, 162, CALL_SYNC)             \
    DO(io_getevents, 208, CALL_REAP)     \
    DO(io_submit, 209, CALL_SUBMIT)      \
    DO(splice, 275, CALL_COPY)           \
    DO(sync_file_range, 277, CALL_RANGE) \
    DO(fallocate, 285, CALL_ALLOCATE)    \
    DO(preadv, 295, CALL_PREADV)         \
    DO(pwritev, 296, CALL_PWRITEV)       \
    DO(syncfs, 306, CALL_FSYNC)          \
    DO(copy_file_range, 326, CALL_COPY)  \
    DO(preadv2, 327, CALL_PREADV)        \
    DO(pwritev2, 328, CALL_PWRITEV)      \
    DO(io_pgetevents, 333, CALL_REAP)

enum traced_type {
    TYPE_READ,
    TYPE_WRITE,
    TYPE_EXTEND,
    TYPE_FSYNC,
    TYPE_WRITEBACK,
    TYPE_FAULT,
    TYPE_COPY,
    TYPE_ALLOCATE,
    TYPE_FLUSH,
    TYPE_TRIM,
    TRACED_TYPES
};

enum layer {
    LAYER_CALL,
    LAYER_DEVICE,
    LAYER_QUEUE /* of a device */
};

enum {
    BACKEND_POSTMASTER = 254,
    BACKEND_STANDALONE = 255
};

/* What an operation is counted under. It has no padding, since it is hashed as bytes. */
struct key {
    uint32_t device; /* as the kernel numbers it: 12 bits and 20 */
    uint8_t type;
    uint8_t layer;
    uint8_t kind;     /* an enum kind in PostgreSQL, and otherwise 0 */
    uint8_t backend;  /* PostgreSQL's MyBackendType */
    uint8_t version;  /* its major version, which gives that a meaning */
    uint8_t doubling; /* of a row */
    uint8_t shard;    /* of a row, so that CPUs seldom share one */
    uint8_t unused;
    uint32_t error; /* a row with one counts failures, in its first bucket */

    /* The maps' keys end here, unless series are split by one of these. */
    uint64_t file;
    uint64_t pid;
    char process[NAME_SIZE];
};

enum {
    SHORT_KEY_SIZE = offsetof(struct key, file)
};

/* Time whose cause needs no stack. */
enum span {
    SPAN_RUN_QUEUE,
    SPAN_DEVICE,
    SPAN_THROTTLE,
    SPAN_MEMORY,
    SPAN_OTHER,
    SPANS
};

struct bucket_row {
    uint64_t min_ns;
    uint64_t max_ns;
    uint64_t sum_ns;
    uint64_t bytes;
    uint64_t spans_ns[SPANS];
    uint64_t counts[ROW_BUCKETS];
};

struct stack {
    uint64_t frames[MOST_FRAMES];
};

/* A stack's id is a hash, with these in its lowest bits. */
enum {
    SLEPT_FOR_IO = 1,
    SLEPT_FOR_LOCK = 2
};

struct sleep {
    uint64_t stack;
    uint64_t ns;
};

struct sleep_key {
    uint64_t stack;
    struct key key;
};

struct account {
    uint64_t spans_ns[SPANS];
    struct sleep sleeps[MOST_SLEEPS];
};

enum notice_kind {
    NOTICE_SLOW,
    NOTICE_IN_FLIGHT,
    NOTICE_ASLEEP, /* in a call that began before the trace did */
    NOTICE_FILE,   /* the path of key.file */
    NOTICE_PROGRAM /* key.file is the executable of a process that may be PostgreSQL */
};

struct notice {
    struct key key;
    struct account account;
    uint64_t began_ns; /* on CLOCK_MONOTONIC */
    uint64_t latency_ns;
    int64_t offset; /* either is negative if it is not known */
    int64_t size;
    uint32_t kind;
    uint32_t pid; /* in iolat's namespace; 0 outside it */
    uint32_t tid;
    uint16_t path_is_whole;
    uint16_t path_size;
    char process[NAME_SIZE];
    char path[PATH_SIZE + 256]; /* its names from the last to the first, each with its NUL */
};

/* Addresses in a PostgreSQL, from the start of its code. */
struct postgres {
    int64_t backend_type;
    int64_t has_postmaster;
    int64_t wait_event; /* 0 before version 14 */
    uint32_t extend_event;
    uint32_t version; /* 0 until the command has found out */
};

struct file_system {
    char id[32]; /* the name of its device, if it has one */
    char type[NAME_SIZE];
};

struct symbol {
    uint64_t address;
    char name[SYMBOL_SIZE];
};

enum who {
    WHO_PROCESSES,
    WHO_CGROUP,
    WHO_ALL,
    WHO_DEVICE
};

/* Constant, so that the verifier removes what is not needed. */
struct options {
    uint32_t who;
    bool by_file;
    bool by_pid;
    bool by_process;
    bool sees_aio_end;
    bool can_cast;    /* the kernel has bpf_rdonly_cast */
    bool has_command; /* then iolat's own children are what is traced */
};

enum loss {
    LOST_ROWS,
    LOST_FLIGHTS,
    LOST_ENDS,
    LOST_THREADS,
    LOST_MAPPINGS,
    LOST_NOTICES, /* this and the next leave the counts whole */
    LOST_CAUSES,
    LOSSES
};

struct tallies {
    uint64_t lost[LOSSES];
    int64_t threads; /* that are traced and alive */
};

#endif
