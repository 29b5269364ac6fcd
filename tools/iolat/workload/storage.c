#include "workload/storage.h"

#include "util/file.h"

#include <fcntl.h>
#include <glob.h>
#include <inttypes.h>
#include <linux/fs.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <sys/vfs.h>
#include <unistd.h>
#ifndef STATX_BASIC_STATS
#include <linux/stat.h>
#endif

/* <linux/magic.h> has it only from Linux 5.17. */
#define FUSE_MAGIC 0x65735546

/*
 * Notes the file's line of mountinfo, which proc(5) describes: the sixth field has the mount's
 * options, and after " - " come the type, the source and the file system's options. Returns the
 * device that is its source, or 0.
 */
static dev_t inspect_mount(int fd, json_t *facts)
{
    char *fdinfo = format("/proc/self/fdinfo/%d", fd);
    char *start = format("%" PRId64 " ", read_number(fdinfo, "mnt_id"));
    char *line = read_line_starting("/proc/self/mountinfo", start);
    const char *tail = line ? strstr(line, " - ") : NULL;
    char *fields[4] = {0};
    struct stat source;
    dev_t device = 0;
    if (tail && sscanf(line, "%*s %*s %*s %*s %*s %ms", &fields[0]) == 1 &&
        sscanf(tail, " - %ms %ms %ms", &fields[1], &fields[2], &fields[3]) == 3) {
        json_object_set_new(facts, "file_system", json_text(fields[1]));
        /* Both lists start with rw or ro. */
        json_take_text(facts, "mount_options",
                       format("%s%s", fields[0], fields[3] + strcspn(fields[3], ",")));
        if (fields[2][0] == '/' && stat(fields[2], &source) == 0 && S_ISBLK(source.st_mode))
            device = source.st_rdev;
    }
    for (size_t i = 0; i < LENGTH(fields); i++)
        free(fields[i]);
    free(line);
    free(start);
    free(fdinfo);
    return device;
}

/* A partition has the queue of its disk, one directory up. */
static char *read_queue_setting(const char *directory, const char *name)
{
    char *value = read_first_line("%s/queue/%s", directory, name);
    return value ? value : read_first_line("%s/../queue/%s", directory, name);
}

static void inspect_device(dev_t device, struct storage *storage)
{
    char *link = format("/sys/dev/block/%u:%u", major(device), minor(device));
    char *directory = realpath(link, NULL);
    if (directory) {
        json_object_set_new(storage->facts, "device", json_text(strrchr(directory, '/') + 1));
        json_take_text(storage->facts, "write_cache", read_queue_setting(directory, "write_cache"));
        char *sector = read_queue_setting(directory, "logical_block_size");
        storage->alignment = sector ? max64(strtoll(sector, NULL, 10), 1) : 1;
        free(sector);
    }
    free(directory);
    free(link);
}

/* Linux 6.1 and later answer for the file itself, which can need more than a sector. */
static int64_t direct_alignment(int fd)
{
#ifdef STATX_DIOALIGN
    struct statx info;
    if (syscall(SYS_statx, fd, "", AT_EMPTY_PATH, STATX_DIOALIGN, &info) == 0 &&
        (info.stx_mask & STATX_DIOALIGN))
        return info.stx_dio_offset_align;
#endif
    int sector = 0;
    ioctl(fd, BLKSSZGET, &sector);
    return sector;
}

struct storage storage_inspect(int fd)
{
    struct storage storage = {.facts = must(json_object()), .alignment = 1};
    struct stat file = {0};
    struct statfs system = {0};
    fstat(fd, &file);
    if (S_ISBLK(file.st_mode)) {
        storage.local = true;
        inspect_device(file.st_rdev, &storage);
    } else {
        fstatfs(fd, &system);
        storage.fuse = system.f_type == FUSE_MAGIC;
        storage.in_memory = system.f_type == TMPFS_MAGIC || system.f_type == RAMFS_MAGIC;
        storage.local = system.f_type == EXT4_SUPER_MAGIC || system.f_type == XFS_SUPER_MAGIC;
        /* A file on btrfs has an anonymous device, with major number 0. */
        dev_t source = inspect_mount(fd, storage.facts);
        inspect_device(major(file.st_dev) ? file.st_dev : source, &storage);
    }
    storage.alignment = max64(storage.alignment, direct_alignment(fd));
    return storage;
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
