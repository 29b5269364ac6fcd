#include "source/workload/storage.h"

#include "util/file.h"

#include <fcntl.h>
#include <glob.h>
#include <libgen.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <sys/vfs.h>
#include <unistd.h>
#ifndef STATX_BASIC_STATS
#include <linux/stat.h>
#endif

/* <linux/magic.h> has it only from Linux 5.17. */
#define FUSE_MAGIC 0x65735546

/* In a container, the path of a lower layer can lead back to the file system above it. */
enum {
    MOST_LAYERS = 6
};

/* NOLINTBEGIN(misc-no-recursion): each layer is inspected as the one above it was */

static struct storage inspect(int fd, bool written, int layer);

static void set_once(char **text, char *value)
{
    if (*text)
        free(value);
    else
        *text = value;
}

static void add_all(struct disks *to, const struct disks *from)
{
    for (size_t i = 0; i < from->count; i++)
        disks_add(to, &from->items[i]);
}

/* The layer under a path; one that says nothing if the path leads nowhere. */
static struct storage inspect_path(const char *path, bool written, int layer)
{
    int fd = path[0] == '/' && layer < MOST_LAYERS ? open(path, O_PATH | O_CLOEXEC) : -1;
    if (fd < 0)
        return (struct storage){.alignment = 1};
    struct storage lower = inspect(fd, written, layer + 1);
    close(fd);
    return lower;
}

/* A file that has lost its name is still on the file system of its directory. */
static struct storage inspect_loop_file(char *path, int layer)
{
    const char *deleted = strstr(path, " (deleted)");
    if (deleted && strncmp(path, "/memfd:", 7) == 0)
        return (struct storage){.mount.type = format("tmpfs"),
                                .not_durable = format("tmpfs keeps its files in memory"),
                                .in_memory = true};
    return inspect_path(deleted ? dirname(path) : path, true, layer);
}

/* A loop device writes to its file, and turns a flush into a sync of it. */
static void follow_loop(struct storage *storage, const struct disk *loop, char *path, int layer)
{
    const char *name = device_name(loop->whole);
    struct storage lower = inspect_loop_file(path, layer);
    char *direct = read_first_line("%s/loop/dio", loop->whole);
    bool cached = direct && direct[0] == '0' && !lower.in_memory;
    const char *place = lower.mount.type ? lower.mount.type : lower.device;
    /* Of several devices, the heading names the one that flatters the most. */
    if (lower.in_memory || (cached && !storage->not_durable)) {
        free(storage->beneath);
        storage->beneath = NULL;
    }
    storage->unseen_below |= !lower.in_memory && (lower.unseen_below || !lower.keeping.count);
    set_once(&storage->beneath, format("over a %sfile%s%s", cached ? "cached " : "",
                                       place ? " on " : "", place ? place : ""));
    if (lower.not_durable)
        set_once(&storage->not_durable,
                 format("%s is a loop device, and under it %s", name, lower.not_durable));
    if (!loop->write_back)
        set_once(&storage->not_durable,
                 format("%s is set to write through, so its file is never synced", name));
    if (lower.keeping.count)
        add_all(&storage->keeping, &lower.keeping);
    else
        disks_add(&storage->keeping, loop);
    storage_free(&lower);
    free(direct);
}

static void follow_disks(struct storage *storage, int layer)
{
    for (size_t i = 0; i < storage->serving.count; i++) {
        const struct disk *disk = &storage->serving.items[i];
        const char *name = device_name(disk->whole);
        char *loop_file = read_first_line("%s/loop/backing_file", disk->whole);
        if (disk->in_memory) {
            set_once(&storage->beneath, format("%s is in memory", name));
            set_once(&storage->not_durable, format("%s keeps its blocks in memory", name));
        }
        if (disk->unflushed)
            set_once(&storage->not_durable,
                     format("a device above %s is set to write through, and drops the flushes "
                            "that %s needs",
                            name, name));
        if (loop_file)
            follow_loop(storage, disk, loop_file, layer);
        else
            disks_add(&storage->keeping, disk);
        free(loop_file);
    }
}

/* A mount names only one of btrfs's devices. */
static void add_btrfs_disks(struct disks *disks, const char *name)
{
    struct texts directories = btrfs_devices(name);
    EACH(directory, directories)
        disks_add_under(disks, *directory);
    texts_clear(&directories);
}

/* XFS's real-time section, and ext4's journal when it holds the data, can be on another device. */
static bool writes_elsewhere(const struct storage *storage)
{
    if (!mount_has(&storage->mount, "data=journal"))
        return mount_has(&storage->mount, "rtdev");
    /* A journal in the file system is named after its inode, number 8. */
    char *journal = format("/proc/fs/jbd2/%s-8", storage->device);
    bool external = access(journal, F_OK) != 0;
    free(journal);
    return external;
}

/* ext4's journal thread is named after its device, and after its inode if it is in the file system.
 */
static char *external_log(const struct storage *storage)
{
    char *path = mount_option(&storage->mount, "logdev");
    char *task = path ? NULL : read_first_line("/sys/fs/ext4/%s/journal_task", storage->device);
    char *name = task ? read_first_line("/proc/%s/comm", task) : NULL;
    char *internal = format("jbd2/%s-8", storage->device);
    if (name && strncmp(name, "jbd2/", 5) == 0 && strncmp(name, internal, strlen(name)) != 0)
        path = format("/dev/%s", name + 5);
    free(internal);
    free(name);
    free(task);
    return path;
}

/* A commit is no safer than the log that records it. */
static void follow_log(struct storage *storage, int layer)
{
    char *path = storage->mount.type ? external_log(storage) : NULL;
    if (!path)
        return;
    struct storage log = inspect_path(path, true, layer);
    if (log.not_durable)
        set_once(&storage->not_durable,
                 format("its journal is on %s, and %s", path, log.not_durable));
    storage_free(&log);
    free(path);
}

static void inspect_device(struct storage *storage, dev_t device, bool btrfs, int layer)
{
    char *directory = device_directory(device);
    if (!directory)
        return;
    char *sector = device_setting(directory, "logical_block_size");
    storage->alignment = max64(storage->alignment, sector ? strtoll(sector, NULL, 10) : 0);
    storage->device = format("%s", device_name(directory));
    storage->write_cache = device_setting(directory, "write_cache");
    if (btrfs)
        add_btrfs_disks(&storage->serving, storage->device);
    else if (!writes_elsewhere(storage))
        disks_add_under(&storage->serving, directory);
    follow_disks(storage, layer);
    follow_log(storage, layer);
    free(sector);
    free(directory);
}

/* The top layer gives the names. The disks are those of all, if each has some or is in memory. */
static void inspect_overlay(struct storage *storage, bool written, int layer)
{
    char *upper = mount_option(&storage->mount, "upperdir");
    char *lower = written ? NULL : mount_option(&storage->mount, "lowerdir");
    char *paths = format("%s:%s", upper ? upper : "", lower ? lower : "");
    char *rest = NULL;
    const char *path = strtok_r(paths, ":", &rest);
    if (path && (written || lower)) {
        struct storage top = inspect_path(path, written, layer);
        bool known = top.serving.count || top.in_memory;
        while (known && (path = strtok_r(NULL, ":", &rest))) {
            struct storage next = inspect_path(path, written, layer);
            known = next.serving.count || next.in_memory;
            top.in_memory &= next.in_memory;
            top.counts_reads &= next.counts_reads;
            add_all(&top.serving, &next.serving);
            storage_free(&next);
        }
        if (!known) {
            top.counts_reads = false;
            disks_clear(&top.serving);
        }
        if (top.in_memory)
            set_once(&top.beneath, format("over %s", top.mount.type ? top.mount.type : "memory"));
        mount_free(&top.mount);
        top.mount = storage->mount;
        *storage = top;
    }
    free(paths);
    free(lower);
    free(upper);
}

/* Without a cache to flush, as behind a battery, a mount loses nothing by sending no flushes. */
static void check_options(struct storage *storage)
{
    static const char *const unflushed[] = {"nobarrier", "barrier=0", "fsync_mode=nobarrier"};
    bool cached = !storage->serving.count;
    for (size_t i = 0; i < storage->serving.count; i++)
        cached |= storage->serving.items[i].write_back;
    for (size_t i = 0; i < LENGTH(unflushed); i++)
        if (cached && mount_has(&storage->mount, unflushed[i]))
            set_once(&storage->not_durable,
                     format("the mount option %s turns flushes off", unflushed[i]));
    if (mount_has(&storage->mount, "volatile") || mount_has(&storage->mount, "fsync=volatile"))
        set_once(&storage->not_durable, format("the mount option volatile turns syncs off"));
}

static void inspect_file_system(struct storage *storage, int fd, dev_t device, bool written,
                                int layer)
{
    struct statfs system = {0};
    struct stat source;
    fstatfs(fd, &system);
    uint32_t type = (uint32_t)system.f_type;
    bool btrfs = type == BTRFS_SUPER_MAGIC;
    storage->mount = mount_of(fd);
    storage->fuse = type == FUSE_MAGIC;
    storage->in_memory = type == TMPFS_MAGIC || type == RAMFS_MAGIC;
    storage->takes_direct = type == EXT4_SUPER_MAGIC || type == XFS_SUPER_MAGIC;
    storage->counts_reads = storage->takes_direct || btrfs || (major(device) && !storage->fuse);
    storage->block_bytes = storage->counts_reads ? (int64_t)system.f_bsize : 0;
    if (storage->in_memory)
        storage->not_durable =
            format("%s keeps its files in memory", type == TMPFS_MAGIC ? "tmpfs" : "ramfs");
    if (btrfs) {
        /* It sends smaller direct I/O through the cache. Its files have an anonymous device. */
        storage->alignment = (int64_t)system.f_bsize;
        if (storage->mount.source && stat(storage->mount.source, &source) == 0)
            device = source.st_rdev;
    }
    if (type == OVERLAYFS_SUPER_MAGIC)
        inspect_overlay(storage, written, layer);
    else
        inspect_device(storage, device, btrfs, layer);
    check_options(storage);
}

static struct storage inspect(int fd, bool written, int layer)
{
    struct storage storage = {.alignment = 1};
    struct stat file = {0};
    fstat(fd, &file);
    if (S_ISBLK(file.st_mode)) {
        storage.takes_direct = storage.counts_reads = true;
        inspect_device(&storage, file.st_rdev, false, layer);
    } else {
        inspect_file_system(&storage, fd, file.st_dev, written, layer);
    }
    return storage;
}

/* NOLINTEND(misc-no-recursion) */

/* Linux 6.1 and later answer for the file itself, which can need more than a sector. */
static void ask_statx(struct storage *storage, int fd)
{
    /* Older ones take O_DIRECT with this option, and ignore it. */
    if (mount_has(&storage->mount, "data=journal"))
        storage->alignment = 0;
#ifdef STATX_DIOALIGN
    struct statx info;
    if (syscall(SYS_statx, fd, "", AT_EMPTY_PATH, STATX_DIOALIGN, &info) != 0)
        return;
    storage->mapped = info.stx_attributes & STATX_ATTR_DAX;
    if (info.stx_mask & STATX_DIOALIGN)
        storage->alignment =
            info.stx_dio_offset_align ? max64(storage->alignment, info.stx_dio_offset_align) : 0;
#else
    (void)fd;
#endif
}

struct storage storage_inspect(int fd, bool written)
{
    struct storage storage = inspect(fd, written, 0);
    storage.unseen_below |= !storage.in_memory && !storage.device;
    ask_statx(&storage, fd);
    return storage;
}

void storage_free(struct storage *storage)
{
    mount_free(&storage->mount);
    free(storage->device);
    free(storage->write_cache);
    free(storage->beneath);
    free(storage->not_durable);
    disks_clear(&storage->serving);
    disks_clear(&storage->keeping);
    *storage = (struct storage){0};
}

bool backs_loop_device(const struct stat *file)
{
    glob_t found = {0};
    bool attached = false;
    glob("/sys/block/loop*/loop/backing_file", 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc && !attached; i++) {
        char *path = read_first_line("%s", found.gl_pathv[i]);
        struct stat backing;
        attached = path && stat(path, &backing) == 0 && backing.st_dev == file->st_dev &&
                   backing.st_ino == file->st_ino;
        free(path);
    }
    globfree(&found);
    return attached;
}
