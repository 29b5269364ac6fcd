/* The labels of an operation, and the series that has them. */
#include "shim.h"

#include <errno.h>
#include <string.h>

enum {
    CACHED_SERIES = 8192,
    PROBES = 8, /* a hash lies within this many places of its own */
    SERIES_BITS = 13,
    /* Files come and go without end, so they get only so many series: one for this much memory. */
    BYTES_PER_FILE_SERIES = 32 << 10,
    MOST_FILE_SERIES = IOLAT_MAX_SERIES - 500,
};

void unmark_deleted(char *path)
{
    static const char mark[] = " (deleted)";
    size_t length = strlen(path);
    if (length >= sizeof mark && strcmp(path + length - strlen(mark), mark) == 0)
        path[length - strlen(mark)] = '\0';
}

const char *path_of(int fd, char path[PATH_SIZE])
{
    char link[48];
    char digits[DECIMAL_SIZE];
    stpcpy(stpcpy(link, "/proc/thread-self/fd/"), decimal(digits, (unsigned)fd));
    ssize_t length = fd < 0 ? -1 : readlink(link, path, PATH_SIZE);
    if (length <= 0 || length == PATH_SIZE)
        return NULL;
    path[length] = '\0';
    unmark_deleted(path);
    return path;
}

struct identity {
    const char *backend;
    enum kind kind;
    enum io_type io_type;
    const char *file;
};

static int add_series(struct place place, struct identity identity)
{
    static const char *const io_types[IO_TYPES] = {
        IOLAT_IO_READ,      IOLAT_IO_WRITE, IOLAT_IO_EXTEND,  IOLAT_IO_FSYNC,
        IOLAT_IO_WRITEBACK, IOLAT_IO_COPY,  IOLAT_IO_ALLOCATE};
    char device[DEVICE_NAME_SIZE];
    char file[IOLAT_PATH_SIZE];
    if (place.device)
        name_device(place.device, place.fd, device);
    if (identity.file)
        iolat_private_fit_path(file, identity.file);
    const iolat_label all[] = {
        {"backend_type", identity.backend},
        {"object", identity.backend ? object_label(identity.kind) : NULL},
        {"context", context_label(identity.kind)},
        {"io_type", io_types[identity.io_type]},
        {"device", place.device ? device : NULL},
        {"file", identity.file ? file : NULL},
    };
    iolat_label labels[sizeof all / sizeof *all];
    size_t count = 0;
    for (size_t i = 0; i < sizeof all / sizeof *all; i++)
        if (all[i].value)
            labels[count++] = all[i];
    if (identity.file) {
        size_t most = registry->size / BYTES_PER_FILE_SERIES;
        int series = iolat_private_series(registry, labels, count,
                                          most < MOST_FILE_SERIES ? (int)most : MOST_FILE_SERIES);
        if (series != -ENOSPC)
            return series;
        labels[count - 1].value = "(others)";
    }
    return iolat_registry_series(registry, labels, count);
}

/* The registry compares every series, so a process remembers those that it has looked up. */
static unsigned series_with(struct place place, struct identity identity)
{
    static uint64_t cache[CACHED_SERIES]; /* a hash, with FIRST_SERIES plus the number below it */
    uint64_t hash = mix(mix(mix(1, place.device), (uintptr_t)identity.backend),
                        identity.kind * IO_TYPES + identity.io_type);
    for (const char *letter = identity.file; letter && *letter; letter++)
        hash = mix(hash, (uint8_t)*letter);
    uint64_t *slot = NULL;
    uint64_t cached = 0;
    for (size_t i = 0; i < PROBES; i++) {
        slot = &cache[(hash + i) % CACHED_SERIES];
        cached = __atomic_load_n(slot, __ATOMIC_ACQUIRE);
        if (!cached || cached >> SERIES_BITS == hash >> SERIES_BITS)
            break;
    }
    if (cached >> SERIES_BITS != hash >> SERIES_BITS) {
        int series = add_series(place, identity);
        series = series < 0 ? IOLAT_MAX_SERIES : series; /* which counts as lost */
        cached = hash >> SERIES_BITS << SERIES_BITS | (unsigned)(FIRST_SERIES + series);
        __atomic_store_n(slot, cached, __ATOMIC_RELEASE);
    }
    return cached % (1U << SERIES_BITS);
}

/* Not inlined, so that only those who need a path pay for the stack. */
__attribute__((noinline)) static unsigned series_by_path(struct place place,
                                                         struct identity identity, bool by_file)
{
    char buffer[PATH_SIZE];
    const char *path = place.path ? place.path : path_of(place.fd, buffer);
    if (identity.backend && path)
        identity.kind = kind_by_path(path);
    if (by_file && place.device)
        identity.file = path ? path : "(others)";
    return series_with(place, identity);
}

unsigned series_of(struct place place, enum io_type io_type)
{
    struct identity identity = {backend_name(), KIND_FILE, io_type, NULL};
    bool by_file = logbook && IOLAT_LOAD(logbook->by_file);
    return identity.backend || by_file ? series_by_path(place, identity, by_file)
                                       : series_with(place, identity);
}
