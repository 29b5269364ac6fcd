/* The devices at the bottom of a stack of partitions, device-mapper and md, as sysfs shows them. */
#ifndef SOURCE_DISKS_H
#define SOURCE_DISKS_H

#include "util/base.h"

#include <sys/types.h>

struct disk {
    char *directory; /* in sysfs */
    char *whole;     /* the same, unless this is a partition */
    bool queued;     /* it takes requests; those that do not are memory, or as quick */
    bool counted;    /* its counters are on */
    bool in_memory;
    bool hollow;     /* a device-mapper device with nothing under it, such as dm-zero */
    bool write_back; /* it has a cache for a sync to flush */
    bool fua;        /* it can write past that cache, with no flush */
    bool stacked;    /* it is reached through a device-mapper or md device */
    bool unflushed;  /* a device above it claims to have no cache, and so drops flushes */
};

struct disks {
    struct disk *items;
    size_t count;
};

/* What some disks have completed, for anyone. A request that was merged into another counts. */
struct disk_counts {
    int64_t reads;
    int64_t read_bytes;
    int64_t writes;
    int64_t written_bytes;
    int64_t flushes; /* -1 before Linux 5.5 */
};

/* A device's directory in sysfs, to free; NULL if it has none. */
char *device_directory(dev_t device);

/* A setting in queue/ of the device with this directory, to free; NULL if it cannot be read. */
char *device_setting(const char *directory, const char *name);

/* The kernel's name for the device with this directory. */
const char *device_name(const char *directory);

/* Adds the disks under the device with this directory, which can be one itself. */
void disks_add_under(struct disks *disks, const char *directory);

/* The directories of all the devices of the btrfs that has the device with this name; or none. */
struct texts btrfs_devices(const char *name);

/* Adds the names of a device's whole disk and of every level under it, unless they are there. */
void add_stack_of(struct texts *names, const char *name, bool with_its_btrfs);

/* Adds a copy of a disk, unless it is there. */
void disks_add(struct disks *disks, const struct disk *disk);

void disks_clear(struct disks *disks);

/* Their totals since boot. False if there are no disks, or one of them does not count. */
bool disks_count(const struct disks *disks, struct disk_counts *total);

#endif
