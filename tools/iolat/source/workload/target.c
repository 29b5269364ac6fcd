#include "source/workload/target.h"

#include "source/workload/buffer.h"
#include "util/file.h"
#include "util/units.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define DEFAULT_SIZE_IN_MEMORY (256 * MIB)
#define LEAST_DEFAULT_SIZE (128 * KIB)

static const struct refusal none;

static struct refusal refuse(const struct target *target, const char *cause, const char *way_out)
{
    return (struct refusal){EXIT_REFUSED, format("cannot use %s: %s", target->path, cause),
                            way_out};
}

static struct refusal open_existing(struct target *target, const struct workload *workload,
                                    const struct stat *info, int flags)
{
    const char *use_directory = "give a directory, and iolat makes a temporary file in it";
    if (!S_ISREG(info->st_mode) && !S_ISBLK(info->st_mode))
        return refuse(target,
                      S_ISFIFO(info->st_mode)
                          ? "it is a FIFO, which has no blocks to time"
                          : "it is not a directory, regular file or block device",
                      NULL);
    target->kind = S_ISBLK(info->st_mode) ? TARGET_DEVICE : TARGET_FILE;
    if (target->kind == TARGET_FILE && info->st_size == 0)
        return refuse(target, "it is empty", use_directory);
    if (workload->writes && !workload->overwrite)
        return refuse(target, "writing would destroy the data that it holds",
                      "give a directory to use a temporary file, or pass --overwrite to destroy "
                      "its contents");
    if (workload->writes && backs_loop_device(info))
        return refuse(target, "it is in use by a loop device", use_directory);

    /* On a block device, O_EXCL fails if anything has mounted or claimed it, or a partition of it.
     */
    if (workload->writes)
        flags |= O_RDWR | (target->kind == TARGET_DEVICE ? O_EXCL : 0);
    target->fd = open_file(target->path, flags);
    if (target->fd < 0 && errno == EBUSY)
        return refuse(target, "it is mounted or in use", use_directory);
    return target->fd < 0 ? refuse(target, strerror(errno), NULL) : none;
}

static struct refusal open_path(struct target *target, const struct workload *workload)
{
    int flags = O_CLOEXEC | (workload->cache == CACHE_DIRECT ? O_DIRECT : 0) |
                (workload->sync == SYNC_DSYNC ? O_DSYNC : 0) |
                (workload->sync == SYNC_OSYNC ? O_SYNC : 0);
    struct stat info;
    if (stat(target->path, &info) != 0)
        return refuse(target, strerror(errno), NULL);
    if (!S_ISDIR(info.st_mode))
        return open_existing(target, workload, &info, flags);
    target->fd = scratch_open(target->path, flags | O_RDWR, workload->named, &target->janitor);
    if (target->fd >= 0)
        return none;
    return (struct refusal){
        EXIT_REFUSED,
        format("cannot make a temporary file in %s: %s", target->path, strerror(errno)),
        "give a directory that you can write to, or a file to read"};
}

static void set_flag(int fd, int flag, bool on)
{
    int flags = fcntl(fd, F_GETFL);
    fcntl(fd, F_SETFL, on ? flags | flag : flags & ~flag);
}

void target_set_direct(const struct target *target, bool direct)
{
    set_flag(target->fd, O_DIRECT,
             direct && (target->opened_direct || target->storage.takes_direct));
}

bool target_has_direct(const struct target *target, int64_t block_size)
{
    const struct storage *storage = &target->storage;
    if (storage->in_memory || !storage->alignment || block_size % max64(storage->alignment, 512))
        return false;
    int flags = fcntl(target->fd, F_GETFL);
    bool taken = fcntl(target->fd, F_SETFL, flags | O_DIRECT) == 0;
    fcntl(target->fd, F_SETFL, flags);
    return taken;
}

static struct refusal check_direct(const struct target *target, const struct workload *workload)
{
    const char *way_out = workload->writes && !workload->reads && workload->sync == SYNC_NONE
                              ? "pass --cache cold --sync fdatasync to reach the device through "
                                "the page cache"
                              : "pass --cache cold to reach the device through the page cache";
    if (target->storage.in_memory)
        return none;
    if (!target->opened_direct)
        return refuse(target, "its file system has no direct I/O: it rejects O_DIRECT", way_out);
    if (!target->storage.alignment)
        return refuse(target,
                      "its file system has no direct I/O, as with data=journal, compression or "
                      "encryption: it takes O_DIRECT, and still uses the page cache",
                      way_out);
    if (workload->block_size % target->storage.alignment == 0)
        return none;
    return (struct refusal){EXIT_REFUSED,
                            format("cannot use blocks of %" PRId64
                                   " bytes on %s: direct I/O there needs an alignment of %" PRId64
                                   " bytes",
                                   workload->block_size, target->path, target->storage.alignment),
                            "make --block-size a multiple of that, or pass --cache cold"};
}

static int64_t free_space(const struct target *target)
{
    struct statvfs system;
    struct rlimit file_size;
    int64_t bytes = INT64_MAX;
    /* ramfs and some FUSE file systems report no size at all. */
    if (fstatvfs(target->fd, &system) == 0 && system.f_blocks)
        bytes = (int64_t)(system.f_bavail * system.f_frsize);
    if (getrlimit(RLIMIT_FSIZE, &file_size) == 0 && file_size.rlim_cur < (rlim_t)bytes)
        bytes = (int64_t)file_size.rlim_cur;
    return target->storage.in_memory ? min64(bytes, available_memory() / 2) : bytes;
}

bool target_has_room(const struct target *target, int64_t bytes)
{
    int64_t room = free_space(target);
    return bytes <= room - min64(room / 20, GIB);
}

/* Sizes a file that has yet to be filled, and that may not grow past most_bytes. */
static struct refusal size_blank(struct target *target, const struct workload *workload,
                                 int64_t most_bytes)
{
    int64_t room = free_space(target);
    target->blank = true;
    target->size = target->least_size = workload->size;
    if (!workload->size) {
        bool cached = target->storage.in_memory || workload->cache == CACHE_WARM;
        int64_t wanted = workload->ideal_size;
        if (cached)
            wanted = min64(wanted, min64(DEFAULT_SIZE_IN_MEMORY, available_memory() / 4));
        int64_t needed = whole_pages(target->extents.stride * workload->jobs);
        target->size = target->least_size = min64(max64(needed, LEAST_DEFAULT_SIZE), most_bytes);
        while (target->size * 2 <= min64(min64(wanted, room / 4), most_bytes))
            target->size *= 2;
        /* A segment is not filled by doublings, so it can have any size. */
        if (workload->appends && wanted <= room / 4)
            target->size = wanted;
    }
    if (target_has_room(target, target->size))
        return none;
    return (struct refusal){EXIT_REFUSED,
                            format("not enough free space in %s: %s would fill the %s that is left",
                                   target->path, size_words(target->size).text,
                                   size_words(room).text),
                            "free some space, or pass a smaller --size"};
}

static struct refusal size_existing(struct target *target, const struct workload *workload)
{
    int64_t length = lseek(target->fd, 0, SEEK_END);
    if (length <= 0)
        return refuse(target, length ? strerror(errno) : "it is empty", NULL);
    if (max64(workload->size, workload->block_size) > length)
        return (struct refusal){EXIT_REFUSED,
                                format("--%s %s is larger than %s, which holds %s",
                                       workload->size ? "size" : "block-size",
                                       size_words(max64(workload->size, workload->block_size)).text,
                                       target->path, size_words(length).text),
                                NULL};
    target->size = workload->size ? workload->size : length;
    if (!workload->size && workload->cache == CACHE_WARM)
        target->size = min64(length, available_memory() / 2);

    if (target->kind == TARGET_DEVICE)
        extents_add(&target->extents, 0, target->size);
    else
        extents_map(&target->extents, target->fd, target->size);
    if (target->extents.blocks)
        return none;
    if (target->extents.left_out_packed)
        return refuse(target,
                      "its data is compressed or inline, so most reads of a block would be "
                      "answered from memory",
                      "give a directory, and iolat prepares a file of its own");
    if (workload->writes)
        return size_blank(target, workload, length);
    return refuse(target,
                  "it has no data: its blocks are holes or unwritten extents, which the "
                  "kernel answers without the device",
                  "give a directory, and iolat prepares a file of its own");
}

static struct refusal check_cache(const struct target *target, const struct workload *workload,
                                  int64_t blocks)
{
    if (workload->cache == CACHE_COLD && blocks < workload->jobs)
        return refuse(target, "it has fewer blocks than there are jobs to keep them cold", NULL);
    if (workload->cache == CACHE_WARM && target->size > available_memory())
        return refuse(target, "the working set is too large to stay in memory",
                      "pass a smaller --size, or another --cache");
    return none;
}

static struct extents no_extents(const struct target *target, const struct workload *workload)
{
    /* Two random blocks in one page, or in one block of the file system, would warm each other. */
    bool apart = workload->cache == CACHE_COLD && workload->pattern == PATTERN_RANDOM;
    int64_t unit = apart ? max64(whole_pages(1), target->storage.block_bytes) : 1;
    return (struct extents){
        .block_size = workload->block_size,
        .stride = (workload->block_size + unit - 1) / unit * unit,
        .plain_only = workload->reads && workload->cache != CACHE_WARM,
    };
}

struct extents target_extents(const struct target *target, const struct workload *workload)
{
    struct extents extents = no_extents(target, workload);
    if (target->blank)
        extents_add(&extents, 0, target->least_size);
    for (size_t i = 0; i < target->extents.count; i++)
        extents_add(&extents, target->extents.items[i].offset, extents_end(&target->extents, i));
    return extents;
}

struct refusal target_check(const struct target *target, const struct workload *workload)
{
    struct extents extents = target_extents(target, workload);
    int64_t blocks = extents.blocks;
    extents_clear(&extents);
    if (!blocks)
        return refuse(target, "its data has no room for a block of that size", NULL);
    return workload->cache == CACHE_DIRECT ? check_direct(target, workload)
                                           : check_cache(target, workload, blocks);
}

struct refusal target_open(struct target *target, const char *path, const struct workload *workload)
{
    *target = (struct target){.path = path, .fd = -1};
    struct refusal refusal = open_path(target, workload);
    if (!refusal.status) {
        target->opened_direct = fcntl(target->fd, F_GETFL) & O_DIRECT;
        /* Only the owner may. */
        set_flag(target->fd, O_NOATIME, true);
        target->storage =
            storage_inspect(target->fd, workload->writes || target->kind == TARGET_DIRECTORY);
        target->extents = no_extents(target, workload);
        refusal = target->kind == TARGET_DIRECTORY ? size_blank(target, workload, INT64_MAX)
                                                   : size_existing(target, workload);
    }
    if (!refusal.status)
        refusal = target_check(target, workload);
    if (refusal.status)
        target_close(target);
    return refusal;
}

void target_close(struct target *target)
{
    if (target->fd >= 0)
        close(target->fd);
    target->fd = -1;
    janitor_finish(&target->janitor);
    storage_free(&target->storage);
    extents_clear(&target->extents);
}

struct target_facts target_facts(const struct target *target)
{
    static const char *const kinds[] = {"directory", "file", "device"};
    const struct storage *storage = &target->storage;
    char *absolute = realpath(target->path, NULL);
    return (struct target_facts){
        .path = absolute ? absolute : copy_text(target->path),
        .kind = copy_text(kinds[target->kind]),
        .size = WHOLE(target->size),
        .alignment = WHOLE(storage->alignment),
        .file_system = copy_text(storage->mount.type),
        .mount_options = copy_text(storage->mount.options),
        .device = copy_text(storage->device),
        .write_cache = copy_text(storage->write_cache),
        .beneath = copy_text(storage->beneath),
    };
}

void target_describe(const struct target *target, struct texts *phrases)
{
    const char *system = target->storage.mount.type ? target->storage.mount.type : "";
    const char *device = target->storage.device ? target->storage.device : "";
    char *phrase =
        format("%s%s%s%s%s", size_words(target->size).text, system[0] || device[0] ? " of " : "",
               system, system[0] && device[0] ? " on " : "", device);
    APPEND(*phrases, as_utf8(phrase));
    if (target->storage.beneath)
        APPEND(*phrases, as_utf8(target->storage.beneath));
    if (target->storage.unseen_below)
        APPEND(*phrases, as_utf8("no device seen below"));
    free(phrase);
}
