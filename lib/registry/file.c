/* A registry in a file. */
#include "format.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>

/* Empty where /proc is hidden. */
static void read_boot_id(char id[BOOT_ID_SIZE])
{
    memset(id, 0, BOOT_ID_SIZE);
    int fd = open("/proc/sys/kernel/random/boot_id", O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return;
    if (read(fd, id, BOOT_ID_SIZE) < 0)
        id[0] = 0;
    close(fd);
}

/*
 * Each writer has a shared lock of the kind that anyone can ask about without taking it. A lock
 * belongs to the open file, so a mapping keeps it after the descriptor is closed, and across fork.
 */
static void announce_writer(int fd)
{
    fcntl(fd, F_OFD_SETLK, &(struct flock){.l_type = F_RDLCK, .l_whence = SEEK_SET});
}

bool iolat_private_has_writer(int fd)
{
    struct flock lock = {.l_type = F_WRLCK, .l_whence = SEEK_SET};
    return fcntl(fd, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

/*
 * In a copy, or after a reboot, the slots of writers that are gone would look held for good. A
 * container can have a boot id of its own, so a writer is the better proof.
 */
static bool is_original(const struct header *header, const struct stat *file, int fd)
{
    char boot_id[BOOT_ID_SIZE];
    if (iolat_private_has_writer(fd))
        return true;
    read_boot_id(boot_id);
    return (!header->inode || header->inode == file->st_ino) &&
           (!boot_id[0] || !header->boot_id[0] || !memcmp(boot_id, header->boot_id, BOOT_ID_SIZE));
}

/* Lets a new handle own its mapping, or without one, unmaps that. */
static iolat_registry *own_mapping(iolat_registry *registry, void *memory, size_t size)
{
    int error = errno;
    if (!registry) {
        munmap(memory, size);
        return iolat_private_refuse(error);
    }
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    size_t kept = (registry->size + page - 1) / page * page;
    if (size > kept)
        munmap((char *)memory + kept, size - kept);
    registry->mapped = true;
    return registry;
}

static iolat_registry *map_existing(int fd, iolat_access access)
{
    struct stat file;
    if (access == IOLAT_WRITE_FOREVER && flock(fd, LOCK_SH | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return iolat_private_refuse(EBUSY);
    if (fstat(fd, &file) != 0)
        return NULL;
    if (access == IOLAT_WRITE_FOREVER && file.st_uid != 0 && geteuid() == 0)
        return iolat_private_refuse(EPERM);
    if (!S_ISREG(file.st_mode) || file.st_size == 0)
        return iolat_private_refuse(EMEDIUMTYPE);
    size_t size = (size_t)file.st_size;
    int protection = PROT_READ | (access >= IOLAT_WRITE ? PROT_WRITE : 0);
    void *memory = mmap(NULL, size, protection, MAP_SHARED, fd, 0);
    if (memory == MAP_FAILED)
        return NULL;

    iolat_registry *registry =
        own_mapping(iolat_registry_attach(memory, size, access), memory, size);
    if (!registry)
        return NULL;
    if (is_original(memory, &file, fd)) {
        if (is_writable(registry))
            announce_writer(fd);
        return registry;
    }
    if (is_writable(registry)) {
        iolat_private_unreference(registry);
        return iolat_private_refuse(ESTALE);
    }
    registry->access = IOLAT_READ_COPY;
    if (!__builtin_mul_overflow(file.st_mtim.tv_sec, 1000000000, &registry->copied_unix_ns))
        registry->copied_unix_ns += file.st_mtim.tv_nsec;
    return registry;
}

static iolat_registry *close_file(iolat_registry *registry, int fd)
{
    int error = errno;
    close(fd);
    errno = error;
    return registry;
}

static int open_file(const char *path, iolat_access access)
{
    int flags = (access >= IOLAT_WRITE ? O_RDWR : O_RDONLY) | O_CLOEXEC | O_NOCTTY | O_NONBLOCK;
    return open(path, flags);
}

iolat_registry *iolat_registry_open(const char *path, iolat_access access)
{
    int fd = open_file(path, access);
    if (fd < 0)
        return NULL;
    iolat_registry *registry = map_existing(fd, access);
    if (!registry || registry->access != IOLAT_READ)
        return close_file(registry, fd);
    registry->fd = fd;
    return registry;
}

/* Returns 0 if nothing of value is at path, or else an errno. */
static int check_replaceable(const char *path)
{
    struct stat file;
    if (lstat(path, &file) != 0)
        return errno == ENOENT ? 0 : errno;
    if (!S_ISREG(file.st_mode))
        return EEXIST;
    if (file.st_size == 0)
        return 0;
    int fd = open_file(path, IOLAT_READ);
    if (fd < 0)
        return errno;
    bool held = iolat_private_has_writer(fd);
    iolat_registry *old = close_file(map_existing(fd, IOLAT_READ), fd);
    if (!old && (errno == ENODATA || errno == EBADMSG))
        return 0;
    if (!old)
        return errno == EMEDIUMTYPE ? EEXIST : errno;
    /* On overlayfs a mapping does not keep the lock. */
    int error = held ? EBUSY : 0;
    for (uint32_t i = 0; i < slots_used(old); i++)
        if (iolat_private_slot_running(old, &slots_of(old)[i]))
            error = EBUSY;
    iolat_registry_close(old);
    return error;
}

/* A page that the file system could not supply later would be a SIGBUS in the writer. */
static int reserve(int fd, size_t size)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && size > limit.rlim_cur)
        return EFBIG; /* and not SIGXFSZ */
    int error;
    do
        error = posix_fallocate(fd, 0, (off_t)size);
    while (error == EINTR);
    return error;
}

/* An fd of -1 is for memory with no file. */
static iolat_registry *map_new(int fd, size_t size)
{
    int flags = MAP_SHARED | (fd < 0 ? MAP_ANONYMOUS : 0);
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, flags, fd, 0);
    if (memory == MAP_FAILED)
        return NULL;
    return own_mapping(iolat_private_format(memory, size), memory, size);
}

static iolat_registry *fill_file(int fd, size_t size)
{
    struct stat file;
    int error = fstat(fd, &file) != 0 ? errno : reserve(fd, size);
    iolat_registry *registry = error ? iolat_private_refuse(error) : map_new(fd, size);
    if (registry) {
        header_of(registry)->inode = file.st_ino; // NOLINT: fstat succeeded
        read_boot_id(header_of(registry)->boot_id);
        announce_writer(fd);
    }
    return registry;
}

iolat_registry *iolat_registry_create(const char *path, size_t size)
{
    size = size ? size : IOLAT_REGISTRY_DEFAULT_SIZE;
    if (size < IOLAT_REGISTRY_MIN_SIZE || size > IOLAT_REGISTRY_MAX_SIZE)
        return iolat_private_refuse(ERANGE);
    if (!path)
        return map_new(-1, size);

    /* It gets its name when it is whole, so that no reader sees half of it. */
    char draft[PATH_MAX];
    if (snprintf(draft, sizeof draft, "%s.XXXXXX", path) >= (int)sizeof draft)
        return iolat_private_refuse(ENAMETOOLONG);
    int error = check_replaceable(path);
    if (error)
        return iolat_private_refuse(error);
    int fd = mkostemp(draft, O_CLOEXEC);
    if (fd < 0)
        return NULL;
    iolat_registry *registry = close_file(fill_file(fd, size), fd);
    if (registry && rename(draft, path) == 0)
        return registry;
    error = errno;
    unlink(draft);
    iolat_registry_close(registry);
    return iolat_private_refuse(error);
}
