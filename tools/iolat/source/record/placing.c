#include "source/record/placing.h"

#include "util/terminal.h"
#include "util/units.h"

#include <errno.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/statfs.h>
#include <unistd.h>

#define MEMORY_NAME "iolat-registry"

/*
 * Programs use /dev/shm and /run, so we take a 16th at most. A container's are too small for that,
 * and its /dev is memory that nobody uses. Only root can write there; and only root needs a file,
 * for the users that it becomes.
 */
static const char *roomy_folder(int64_t size_bytes)
{
    static const struct {
        const char *path;
        int64_t times;
    } folders[] = {{"/dev/shm", 16}, {"/run", 16}, {"/dev", 1}};
    for (size_t i = 0; i < LENGTH(folders); i++) {
        struct statfs system;
        if (statfs(folders[i].path, &system) == 0 && system.f_type == TMPFS_MAGIC &&
            access(folders[i].path, W_OK) == 0 &&
            (!system.f_blocks ||
             (int64_t)system.f_bavail * (int64_t)system.f_bsize > size_bytes * folders[i].times))
            return folders[i].path;
    }
    return NULL;
}

static iolat_registry *create_in(const char *folder, size_t size, struct placing *placing)
{
    placing->path = format("%s/iolat-XXXXXX", folder);
    int fd = mkstemp(placing->path);
    iolat_registry *registry = fd < 0 ? NULL : iolat_registry_create(placing->path, size);
    int error = errno;
    if (fd >= 0 && !registry)
        unlink(placing->path);
    close(fd);
    errno = error;
    return registry;
}

static iolat_registry *create_in_memory(size_t size, struct placing *placing)
{
    uint32_t name = 0;
    getrandom(&name, sizeof name, 0);
    placing->path =
        format("%s/iolat-%08x", access("/dev/shm", W_OK) == 0 ? "/dev/shm" : "/tmp", name);
    placing->fd = memfd_create(MEMORY_NAME, MFD_CLOEXEC);
    void *memory = placing->fd < 0 || ftruncate(placing->fd, (off_t)size) != 0
                       ? MAP_FAILED
                       : mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, placing->fd, 0);
    if (memory == MAP_FAILED)
        return NULL;
    iolat_registry_close(iolat_registry_init(memory, size));
    munmap(memory, size);
    char *own = format("/proc/self/fd/%d", placing->fd);
    iolat_registry *registry = iolat_registry_open(own, IOLAT_WRITE);
    free(own);
    return registry;
}

iolat_registry *place_registry(const char *named_path, int64_t size_bytes, struct placing *placing)
{
    size_t size = (size_t)size_bytes;
    const char *folder = named_path ? NULL : roomy_folder(size_bytes);
    *placing = (struct placing){.fd = -1};
    iolat_registry *registry = named_path ? iolat_registry_create(named_path, size)
                               : folder   ? create_in(folder, size, placing)
                                          : create_in_memory(size, placing);
    if (registry && named_path)
        placing->path = must(realpath(named_path, NULL));
    if (registry)
        return registry;

    int error = errno;
    fail(EXIT_REFUSED, "cannot make a registry of %s in %s: %s", size_words(size_bytes).text,
         named_path ? named_path
         : folder   ? folder
                    : "memory",
         iolat_registry_strerror(error));
    bool too_large = error == ENOSPC || error == EFBIG || error == EDQUOT || error == ENOMEM;
    hint(too_large ? "free some space, or pass a smaller --registry-size"
                   : "name another file with --registry");
    return NULL;
}

void placing_publish(const struct placing *placing)
{
    char *target = format("/proc/%d/fd/%d", getppid(), placing->fd);
    if (placing->fd >= 0 && symlink(target, placing->path) != 0)
        fail(EXIT_ERROR, "cannot make %s, so nothing will be recorded: %s", placing->path,
             iolat_registry_strerror(errno));
    free(target);
}

const char *placing_mapped_name(const struct placing *placing)
{
    return placing->fd < 0 ? placing->path : "/memfd:" MEMORY_NAME;
}
