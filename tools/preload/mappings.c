/* Mapped files. Their syncs can be timed. Their page faults cannot, so the logbook learns of them.
 */
#include "timing.h"
#include "wrap.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/statfs.h>

enum {
    LEAST_DATA_BYTES = 64 << 10, /* less is a lock table or the like, as in SQLite's -shm */
    CACHED_MAPPINGS = 8,
    HUGETLBFS = 0x958458f6,
};

/* How often a file has been mapped, which may have given an address a new meaning. */
static unsigned changes = 1;

/* As a JVM's classes are: in the system's directories, or in the lib beside the program's bin. */
static bool is_installed(const char *path)
{
    if (STARTS_WITH(path, "/usr/") || STARTS_WITH(path, "/lib/") || STARTS_WITH(path, "/etc/"))
        return true;
    char program[256];
    ssize_t length = readlink("/proc/self/exe", program, sizeof program);
    const char *slash = length > 0 ? memrchr(program, '/', (size_t)length) : NULL;
    size_t prefix = slash && slash - program >= 4 ? (size_t)(slash - program) - 4 : 0;
    return slash && STARTS_WITH(program + prefix, "/bin/") && strncmp(path, program, prefix) == 0 &&
           STARTS_WITH(path + prefix, "/lib");
}

static bool is_only_memory(const char *path)
{
    return STARTS_WITH(path, "/dev/shm/") || STARTS_WITH(path, "/memfd:") ||
           STARTS_WITH(path, "/run/") || strcmp(path, registry_path) == 0;
}

static void note_mapping(int fd, size_t size, int64_t offset, bool writes)
{
    char buffer[PATH_SIZE];
    struct stat file;
    struct statfs system;
    const char *path = path_of(fd, buffer);
    if (path && strcmp(path, "anon_inode:[io_uring]") == 0)
        note_ring_mapped();
    if (!path || size < LEAST_DATA_BYTES || fstat(fd, &file) != 0 || !is_stored(fd, &file) ||
        is_only_memory(path) || (!writes && is_installed(path)) ||
        (fstatfs(fd, &system) == 0 && (uint32_t)system.f_type == HUGETLBFS))
        return;
    int64_t bytes = S_ISREG(file.st_mode) ? file.st_size - offset : INT64_MAX;
    if (bytes >= LEAST_DATA_BYTES)
        ADD(logbook->mapped_bytes, (uint64_t)bytes < size ? bytes : (int64_t)size);
    if (writes)
        IOLAT_STORE(logbook->maps_for_writing, true);
}

static void *after_mapping(void *address, size_t size, int protection, int flags, int fd,
                           int64_t offset)
{
    int saved_errno = errno;
    ADD(changes, 1);
    if (logbook && address != MAP_FAILED && !(flags & MAP_ANONYMOUS) && !(protection & PROT_EXEC))
        note_mapping(fd, size, offset, protection & PROT_WRITE && flags & MAP_SHARED);
    errno = saved_errno;
    return address;
}

// NOLINTBEGIN(performance-no-int-to-ptr)
#define MAPS(name, offset_type)                                                                    \
    WRAP(void *, name,                                                                             \
         (void *at, size_t size, int protection, int flags, int fd, offset_type offset))           \
    {                                                                                              \
        void *address = NEXT_OR_RAW(name, (at, size, protection, flags, fd, offset), SYS_mmap, at, \
                                    size, protection, flags, fd, offset);                          \
        if (flags & MAP_ANONYMOUS && !(flags & MAP_SHARED))                                        \
            return address;                                                                        \
        return after_mapping(address, size, protection, flags, fd, offset);                        \
    }

MAPS(mmap, plain_offset)
#ifdef __GLIBC__
MAPS(mmap64, int64_t)
#endif
// NOLINTEND(performance-no-int-to-ptr)

struct mapped_file {
    struct iolat_private_mapping mapping;
    unsigned series;
    unsigned changes;
};

struct search {
    uintptr_t address;
    struct iolat_private_mapping found;
    char path[PATH_SIZE];
};

static bool look_at_mapping(void *context, char *line)
{
    struct search *search = context;
    struct iolat_private_mapping mapping = iolat_private_parse_mapping(line);
    if (search->address - mapping.start < mapping.end - mapping.start) {
        search->found = mapping;
        stpcpy(search->path, mapping.path);
        unmark_deleted(search->path);
    }
    return search->address >= mapping.end;
}

static void find_mapping(struct search *search, uintptr_t address)
{
    search->address = address;
    search->found = (struct iolat_private_mapping){0};
    search->path[0] = '\0';
    iolat_private_each_line("/proc/self/maps", look_at_mapping, search);
}

static struct mapped_file mapped_file_at(uintptr_t address)
{
    static __thread struct mapped_file cache[CACHED_MAPPINGS];
    static __thread unsigned hand;
    struct mapped_file file = {.series = ELSEWHERE, .changes = IOLAT_LOAD(changes)};
    for (size_t i = 0; i < CACHED_MAPPINGS; i++)
        if (cache[i].changes == file.changes && address >= cache[i].mapping.start &&
            address < cache[i].mapping.end)
            return cache[i];
    struct search search;
    find_mapping(&search, address);
    file.mapping = search.found;
    if (file.mapping.is_shared && search.path[0] == '/' && !STARTS_WITH(search.path, "/dev/zero"))
        file.series = series_of((struct place){file.mapping.device, -1, search.path}, IO_FSYNC);
    return cache[hand++ % CACHED_MAPPINGS] = file;
}

static void end_msync(iolat_op op, int result, uintptr_t address, struct mapped_file file)
{
    struct search search;
    int64_t ns = iolat_private_age_ns(op);
    int saved_errno = errno;
    search.path[0] = '\0';
    if (iolat_private_ranks(registry, op.series, ns))
        find_mapping(&search, address);
    errno = saved_errno;
    iolat_private_record(op.writer, op.series, ns, result,
                         (int64_t)(file.mapping.offset + address - file.mapping.start),
                         search.path);
    iolat_cancel(op);
}

/* Without MS_SYNC, Linux does nothing. */
WRAP(int, msync, (void *address, size_t size, int flags))
{
    int saved_errno = errno;
    struct mapped_file file = {.series = ELSEWHERE};
    if (flags & MS_SYNC && start_recording())
        file = mapped_file_at((uintptr_t)address);
    errno = saved_errno;
    /* However small, it holds data. */
    if (logbook && file.series != ELSEWHERE && !IOLAT_LOAD(logbook->maps_for_writing))
        IOLAT_STORE(logbook->maps_for_writing, true);
    iolat_op op = file.series == ELSEWHERE ? (iolat_op){0} : begin_on(-1, file.series);
    int result = NEXT(msync)(address, size, flags);
    if (op.writer)
        end_msync(op, result, (uintptr_t)address, file);
    return result;
}
