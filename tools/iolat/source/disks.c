#include "source/disks.h"

#include "util/file.h"

#include <glob.h>
#include <inttypes.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sysmacros.h>
#include <unistd.h>

char *device_directory(dev_t device)
{
    char *link = format("/sys/dev/block/%u:%u", major(device), minor(device));
    char *directory = realpath(link, NULL);
    free(link);
    return directory;
}

const char *device_name(const char *directory)
{
    return strrchr(directory, '/') + 1;
}

static bool has_entry(const char *directory, const char *name)
{
    char *path = format("%s/%s", directory, name);
    bool exists = access(path, F_OK) == 0;
    free(path);
    return exists;
}

/* A partition has the queue of its disk, one directory up. */
static char *whole_of(const char *directory)
{
    size_t length = has_entry(directory, "partition")
                        ? (size_t)(device_name(directory) - directory - 1)
                        : strlen(directory);
    return must(strndup(directory, length));
}

char *device_setting(const char *directory, const char *name)
{
    char *whole = whole_of(directory);
    char *value = read_first_line("%s/queue/%s", whole, name);
    free(whole);
    return value;
}

static bool setting_is(const char *whole, const char *name, const char *wanted)
{
    char *value = read_first_line("%s/queue/%s", whole, name);
    bool equal = value && strcmp(value, wanted) == 0;
    free(value);
    return equal;
}

static bool is_memory(const char *name)
{
    return strncmp(name, "ram", 3) == 0 || strncmp(name, "zram", 4) == 0 ||
           strncmp(name, "nullb", 5) == 0;
}

void disks_add(struct disks *disks, const struct disk *disk)
{
    for (size_t i = 0; i < disks->count; i++)
        if (strcmp(disks->items[i].directory, disk->directory) == 0)
            return;
    disks->items = must(reallocarray(disks->items, disks->count + 1, sizeof *disk));
    struct disk *copy = &disks->items[disks->count++];
    *copy = *disk;
    copy->directory = format("%s", disk->directory);
    copy->whole = format("%s", disk->whole);
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the stack of devices */
static void descend(struct disks *disks, const char *directory, bool stacked, bool flushes_pass)
{
    char *whole = whole_of(directory);
    char *pattern = format("%s/slaves/*", whole);
    bool write_back = setting_is(whole, "write_cache", "write back");
    bool queued = has_entry(whole, "mq");
    glob_t below = {0};
    /* Multipath merges requests itself, so the paths under it count fewer than it was sent. */
    if (!queued)
        glob(pattern, 0, NULL, &below);
    for (size_t i = 0; i < below.gl_pathc; i++) {
        char *lower = realpath(below.gl_pathv[i], NULL);
        if (lower)
            descend(disks, lower, true, flushes_pass && write_back);
        free(lower);
    }
    if (!below.gl_pathc)
        disks_add(disks, &(struct disk){
                             .directory = (char *)directory,
                             .whole = whole,
                             .queued = queued,
                             .counted = queued && setting_is(whole, "iostats", "1"),
                             .in_memory = is_memory(device_name(whole)),
                             .hollow = !queued && strncmp(device_name(whole), "dm-", 3) == 0,
                             .write_back = write_back,
                             .fua = setting_is(whole, "fua", "1"),
                             .stacked = stacked,
                             .unflushed = write_back && !flushes_pass,
                         });
    globfree(&below);
    free(pattern);
    free(whole);
}

void disks_add_under(struct disks *disks, const char *directory)
{
    descend(disks, directory, false, true);
}

static struct texts directories_matching(char *pattern)
{
    struct texts directories = {0};
    glob_t found = {0};
    glob(pattern, 0, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        char *directory = realpath(found.gl_pathv[i], NULL);
        if (directory)
            APPEND(directories, directory);
    }
    globfree(&found);
    free(pattern);
    return directories;
}

struct texts btrfs_devices(const char *name)
{
    struct texts directories = {0};
    char *pattern = format("/sys/fs/btrfs/*/devices/%s", name);
    glob_t own = {0};
    if (glob(pattern, 0, NULL, &own) == 0)
        directories = directories_matching(format("%s/*", dirname(own.gl_pathv[0])));
    globfree(&own);
    free(pattern);
    return directories;
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the stack of devices */
static void add_levels(struct texts *names, struct texts directories)
{
    EACH(directory, directories) {
        char *whole = whole_of(*directory);
        if (!texts_hold(*names, device_name(whole))) {
            APPEND(*names, copy_text(device_name(whole)));
            add_levels(names, directories_matching(format("%s/slaves/*", whole)));
        }
        free(whole);
    }
    texts_clear(&directories);
}

void add_stack_of(struct texts *names, const char *name, bool with_its_btrfs)
{
    add_levels(names, directories_matching(format("/sys/class/block/%s", name)));
    if (with_its_btrfs)
        add_levels(names, btrfs_devices(name));
}

void disks_clear(struct disks *disks)
{
    for (size_t i = 0; i < disks->count; i++) {
        free(disks->items[i].directory);
        free(disks->items[i].whole);
    }
    free(disks->items);
    *disks = (struct disks){0};
}

/* The columns of a device's stat file, from the kernel's Documentation/block/stat.rst. */
enum {
    READS,
    READ_MERGES,
    READ_SECTORS,
    WRITES = 4,
    WRITE_MERGES,
    WRITE_SECTORS,
    FLUSHES = 15,
    COLUMNS
};

/* Returns how many columns there are. */
static int read_stat(const char *directory, int64_t columns[COLUMNS])
{
    char *line = read_first_line("%s/stat", directory);
    int count = 0;
    for (char *next = line; next && *next && count < COLUMNS;)
        columns[count++] = strtoll(next, &next, 10);
    free(line);
    return count;
}

bool disks_count(const struct disks *disks, struct disk_counts *total)
{
    *total = (struct disk_counts){0};
    for (size_t i = 0; i < disks->count; i++) {
        const struct disk *disk = &disks->items[i];
        int64_t columns[COLUMNS];
        if (disk->hollow)
            continue;
        if (!disk->counted || read_stat(disk->directory, columns) <= WRITE_SECTORS)
            return false;
        total->reads += columns[READS] + columns[READ_MERGES];
        total->read_bytes += columns[READ_SECTORS] * 512;
        total->writes += columns[WRITES] + columns[WRITE_MERGES];
        total->written_bytes += columns[WRITE_SECTORS] * 512;
        /* A flush belongs to no partition. */
        bool has_flushes = read_stat(disk->whole, columns) > FLUSHES;
        total->flushes = has_flushes ? total->flushes + columns[FLUSHES] : -1;
    }
    return disks->count > 0;
}
