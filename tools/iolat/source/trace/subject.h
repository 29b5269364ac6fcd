/* What is to be traced, as the user named it. */
#ifndef SOURCE_TRACE_SUBJECT_H
#define SOURCE_TRACE_SUBJECT_H

#include "util/base.h"

/* pids and name can go together. Any other is alone. */
struct subject {
    const char *pids; /* with commas between them */
    const char *name;
    const char *cgroup;
    const char *device;
    bool all;
    char **command;
};

struct numbers LIST(uint32_t);

/* systemd removes a unit's group when it stops, and makes another at the same path. */
struct cgroup {
    char *path; /* NULL for none */
    int fd;
    uint64_t inode;
};

/* True if there is another group at the path than before: fd is then that one. */
bool cgroup_reopen(struct cgroup *cgroup);
bool cgroup_is_populated(const struct cgroup *cgroup);
void cgroup_close(struct cgroup *cgroup);

/* What a subject comes to just now. */
struct chosen {
    struct numbers numbers; /* pids, or devices as the kernel numbers them */
    size_t required;        /* so many of the first were named one by one, and must exist */
    struct cgroup cgroup;   /* for the caller to close */
    char *words;            /* for people */
};

/* Returns EXIT_DONE, or says what is wrong and returns EXIT_REFUSED. Clear chosen either way. */
int subject_resolve(const struct subject *subject, struct chosen *chosen);

void chosen_clear(struct chosen *chosen);

#endif
