/* What the programs keep. Every map has its memory from the start, but for the threads'. */
#ifndef BPF_MAPS_H
#define BPF_MAPS_H

#include "kernel.h"

enum {
    UNKNOWN = -1,
    AT_POSITION = -2 /* an offset that is the file's own */
};

/* An operation that has begun. */
struct begun {
    uint64_t began_ns; /* 0 if there is none */
    struct file *file;
    int64_t offset;
    int64_t size;
    struct key key;
    bool has_stream; /* it is a copy to or from a pipe or a socket */
};

struct thread {
    struct begun call; /* or a fault, which may long have ended: see in_fault */
    struct account account;
    uint64_t left_cpu_ns;
    uint64_t woken_ns;
    uint64_t reclaiming_ns;
    uint64_t lock; /* that it is waiting for */
    uint64_t first_seen_ns;
    uint64_t first_switches;
    uint64_t exec_id; /* plus 1, for which the next four hold */
    uint32_t pid;     /* in iolat's namespace */
    uint32_t tid;
    uint64_t program; /* the id of its executable, if that may be PostgreSQL */
    struct postgres postgres;
    bool has_waited; /* account holds something */
    bool waits_for_stream;
    bool is_ours;
    bool is_counted; /* in tallies.threads */
};

/* An asynchronous operation, or a device's. */
struct flight_key {
    uint64_t address;
    uint64_t space; /* the context of libaio's that a program's address is in; 0 for the kernel's */
};

struct flight {
    struct begun begun;
    uint64_t queued_ns;
    uint32_t pid;
    uint32_t tid;
    char process[NAME_SIZE];
    bool is_uring;
    bool is_request; /* its key is a struct request */
};

struct name_key {
    struct dentry *dentry;
    uint64_t hash_len;
};

/* clang-format off */
#define MAP(name, kind, key_type, value_type, entries)                          \
    struct {                                                                    \
        __uint(type, BPF_MAP_TYPE_##kind);                                      \
        __uint(key_size, sizeof(key_type));                                     \
        __uint(value_size, sizeof(value_type));                                 \
        __uint(max_entries, entries);                                           \
    } name SEC(".maps")
/* clang-format on */

MAP(rows, HASH, struct key, struct bucket_row, MOST_ROWS);
MAP(sleeps, HASH, struct sleep_key, uint64_t, 8192);
MAP(stacks, HASH, uint64_t, struct stack, 2048);
MAP(flights, HASH, struct flight_key, struct flight, MOST_FLIGHTS);
MAP(file_systems, HASH, uint32_t, struct file_system, 1024);
MAP(named_files, HASH, uint64_t, bool, MOST_ROWS);
MAP(kinds, LRU_HASH, struct name_key, uint8_t, 4096);
MAP(programs, HASH, uint64_t, struct postgres, 256);
MAP(releases, LRU_HASH, void *, uint64_t, 1024); /* when a control group's throttle last let go */
MAP(chosen, HASH, uint32_t, uint32_t, 4096);     /* pids or devices; 1 once a pid has been found */
MAP(chosen_cgroup, CGROUP_ARRAY, uint32_t, uint32_t, 1);

struct {
    __uint(type, BPF_MAP_TYPE_TASK_STORAGE);
    __uint(map_flags, BPF_F_NO_PREALLOC);
    __type(key, int);
    __type(value, struct thread);
} threads SEC(".maps");

struct {
    __uint(type, BPF_MAP_TYPE_RINGBUF);
    __uint(max_entries, 1 << 20);
} notices SEC(".maps");

const volatile struct options options SEC(".rodata.options") = {};
struct tallies tallies SEC(".data.tallies") = {};
volatile uint32_t gate_is_open SEC(".data.gate") = 0;

INLINE void lose(enum loss loss)
{
    __sync_fetch_and_add(&tallies.lost[loss], 1);
}

/* Adds an entry unless it is there, and returns it; NULL if the map is full. */
INLINE void *find_or_add(void *map, const void *key, const void *blank)
{
    void *found = bpf_map_lookup_elem(map, key);
    if (found)
        return found;
    bpf_map_update_elem(map, key, blank, BPF_NOEXIST);
    return bpf_map_lookup_elem(map, key);
}

#endif
