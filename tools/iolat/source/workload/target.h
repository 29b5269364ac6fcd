/* The file or device that a workload runs on, and every reason to refuse one. */
#ifndef SOURCE_WORKLOAD_TARGET_H
#define SOURCE_WORKLOAD_TARGET_H

#include "source/workload/extents.h"
#include "source/workload/scratch.h"
#include "source/workload/storage.h"
#include "source/workload/workload.h"

enum target_kind {
    TARGET_DIRECTORY,
    TARGET_FILE,
    TARGET_DEVICE
};

struct target {
    const char *path;
    enum target_kind kind;
    int fd; /* in a directory, a temporary file */
    struct janitor janitor;
    bool opened_direct;
    struct storage storage;
    int64_t size;       /* the working set is the first size bytes */
    int64_t least_size; /* preparing may stop here, to save time */
    bool blank;         /* it must be filled before use */
    bool warmed;
    struct extents extents;
};

/* Opens and checks a target, and changes nothing in it. */
struct refusal target_open(struct target *target, const char *path,
                           const struct workload *workload);

/* The same checks for another workload, which may have other blocks and no more jobs. */
struct refusal target_check(const struct target *target, const struct workload *workload);

/* The target's usable blocks, to clear, at the size that this workload has. */
struct extents target_extents(const struct target *target, const struct workload *workload);

/* Whether its file system can take this many more bytes. */
bool target_has_room(const struct target *target, int64_t bytes);

void target_close(struct target *target);

/* Whether blocks of this size are known to go past the page cache with O_DIRECT. */
bool target_has_direct(const struct target *target, int64_t block_size);

/* Turns O_DIRECT off, or on where it is known to work. */
void target_set_direct(const struct target *target, bool direct);

/* The result's "target" section. */
struct target_facts target_facts(const struct target *target);

/* Appends the phrases for a series' heading, such as "1 GiB of ext4 on loop0". */
void target_describe(const struct target *target, struct texts *phrases);

#endif
