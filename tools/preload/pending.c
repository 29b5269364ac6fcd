#include "pending.h"
#include "timing.h"
#include "wrap.h"

#include <sys/mman.h>

#ifndef MADV_WIPEONFORK
#define MADV_WIPEONFORK 18
#endif

enum {
    PLACES = 1 << 14,
    PROBES = 16, /* a key lies within this many places of its hash */
    FREE = 0,
    TAKEN = 1, /* by a thread that is changing the entry */
};

struct entry {
    iolat_async async; /* with no registry, if it is not on storage or cannot be timed */
    uintptr_t context;
    int64_t offset;
    int fd;
    enum io_type io_type;
    unsigned twins; /* how many more with this key are in flight */
};

struct table {
    uint64_t keys[PLACES + PROBES];
    struct entry entries[PLACES + PROBES];
};

static struct table *table;

/* A child inherits no requests. */
static bool make_table(void)
{
    struct table *none = NULL;
    if (__atomic_load_n(&table, __ATOMIC_ACQUIRE))
        return true;
    struct table *made =
        mmap(NULL, sizeof *made, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (made == MAP_FAILED)
        return false;
    madvise(made, sizeof *made, MADV_WIPEONFORK);
    if (!__atomic_compare_exchange_n(&table, &none, made, false, __ATOMIC_ACQ_REL,
                                     __ATOMIC_ACQUIRE))
        munmap(made, sizeof *made);
    return true;
}

static uint64_t key_of(struct request request)
{
    uint64_t key = mix(mix(mix(1, request.context), (uintptr_t)request.block), request.data);
    return key > TAKEN ? key : key + TAKEN + 1;
}

static bool swap_key(size_t place, uint64_t expected)
{
    return IOLAT_LOAD(table->keys[place]) == expected &&
           __atomic_compare_exchange_n(&table->keys[place], &expected, TAKEN, false,
                                       __ATOMIC_ACQ_REL, __ATOMIC_RELAXED);
}

/* Takes an entry near a key's place that holds what is expected. NULL if there is none. */
static struct entry *take(uint64_t key, uint64_t expected)
{
    if (!__atomic_load_n(&table, __ATOMIC_ACQUIRE))
        return NULL;
    for (size_t place = key % PLACES; place < key % PLACES + PROBES; place++)
        if (swap_key(place, expected))
            return &table->entries[place];
    return NULL;
}

static void put_back(struct entry *entry, uint64_t key)
{
    __atomic_store_n(&table->keys[entry - table->entries], key, __ATOMIC_RELEASE);
}

static void note_untimed(enum io_type io_type)
{
    if (logbook)
        ADD(logbook->untimed[io_type == IO_READ ? READING : WRITING], 1);
}

static void give_up(struct entry *entry)
{
    if (entry->async.registry)
        note_untimed(entry->io_type);
    iolat_async_cancel(&entry->async);
}

static void begin(struct request request, int fd, enum io_type io_type, int64_t offset)
{
    uint64_t key = key_of(request);
    unsigned series = series_on(fd, io_type);
    struct entry *entry = take(key, key);
    /* The program reaped the last one unseen; or with libaio, the two ends cannot be told apart. */
    if (entry)
        give_up(entry);
    if (entry && request.context) {
        entry->twins++;
        put_back(entry, key);
        entry = NULL;
    } else if (!entry && make_table()) {
        entry = take(key, FREE);
    }
    if (!entry) {
        if (series != ELSEWHERE)
            note_untimed(io_type);
        return;
    }
    *entry =
        (struct entry){.context = request.context, .offset = offset, .fd = fd, .io_type = io_type};
    if (series != ELSEWHERE)
        iolat_private_async_begin(registry, (int)series - FIRST_SERIES, fd, &entry->async);
    put_back(entry, key);
}

void pending_begin(struct request request, int fd, enum io_type io_type, int64_t offset)
{
    int saved_errno = errno;
    if (start_recording())
        begin(request, fd, io_type, offset);
    errno = saved_errno;
}

/* False if it was not pending. */
static bool remove_entry(struct request request, struct entry *removed)
{
    uint64_t key = key_of(request);
    struct entry *entry = take(key, key);
    if (!entry)
        return false;
    *removed = *entry;
    put_back(entry, entry->twins-- ? key : FREE);
    return true;
}

iolat_time pending_now(void)
{
    return registry ? iolat_clock_read(registry->clock) : (iolat_time){0};
}

void pending_end(struct request request, int64_t result, iolat_time now)
{
    struct entry done;
    if (!remove_entry(request, &done))
        return;
    int saved_errno = errno;
    bool is_timed = done.async.registry;
    iolat_async_cancel(&done.async);
    struct iolat_private_writer *writer =
        is_timed ? iolat_private_writer_for(registry, done.async.series) : NULL;
    size_t series = iolat_private_index(done.async.series);
    int64_t ns = iolat_clock_between_ns(registry->clock, done.async.start, now);
    errno = EPERM; /* which -1 is here */
    if (writer && !iolat_private_record_quickly(writer, series, ns, result))
        record_on(writer, series, ns, result, done.fd, done.offset);
    /* The kernel counts POSIX aio, which threads of libc do, as calls; and libaio not. */
    int sign = request.context ? -is_timed : !is_timed;
    if (sign && done.io_type <= IO_WRITE)
        note_traffic((enum direction)done.io_type, sign, result < 0 ? 0 : sign * result);
    errno = saved_errno;
}

void pending_cancel(struct request request)
{
    struct entry dropped;
    if (remove_entry(request, &dropped))
        iolat_async_cancel(&dropped.async);
}

void pending_drop_all(uintptr_t context)
{
    for (size_t place = 0; __atomic_load_n(&table, __ATOMIC_ACQUIRE) && place < PLACES + PROBES;
         place++) {
        uint64_t key = __atomic_load_n(&table->keys[place], __ATOMIC_ACQUIRE);
        if (key > TAKEN && table->entries[place].context == context && swap_key(place, key)) {
            give_up(&table->entries[place]);
            put_back(&table->entries[place], FREE);
        }
    }
}
