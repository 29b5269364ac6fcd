/*
 * A temporary file that goes when iolat does, however that is.
 *
 * A file with no name does so by itself. But a sync of one is free on btrfs and ZFS, and far dearer
 * on f2fs, so syncs are timed on a file with a name. A janitor process makes that file, and removes
 * it when iolat has gone. If both are killed, the next run in that directory removes it.
 */
#ifndef SOURCE_WORKLOAD_SCRATCH_H
#define SOURCE_WORKLOAD_SCRATCH_H

#include "util/base.h"

#include <sys/types.h>

struct janitor {
    pid_t pid; /* 0 if there is none */
    int socket;
};

/* Opens path. A file system rejects O_DIRECT with EINVAL: then the file is opened without it. */
int open_file(const char *path, int flags);

/* Returns a descriptor, or -1 with errno set. No other thread may be running. */
int scratch_open(const char *directory, int flags, bool named, struct janitor *janitor);

/* Has the file removed, and waits for that. */
void janitor_finish(struct janitor *janitor);

#endif
