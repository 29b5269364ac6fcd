/* The mount that a file is on, from /proc/self/mountinfo. */
#ifndef SOURCE_WORKLOAD_MOUNT_H
#define SOURCE_WORKLOAD_MOUNT_H

#include "util/base.h"

/* Each is NULL where /proc is hidden. */
struct mount {
    char *type;
    char *source;
    char *options; /* the mount's and the file system's, with the kernel's escapes */
};

struct mount mount_of(int fd);
void mount_free(struct mount *mount);

/* An option's value, to free: "" for one that takes none, and NULL if it is not set. */
char *mount_option(const struct mount *mount, const char *name);

/* Whether an option, such as "sync" or "barrier=0", is set. */
bool mount_has(const struct mount *mount, const char *option);

#endif
