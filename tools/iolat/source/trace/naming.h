/* From the kernel's numbers to labels. */
#ifndef SOURCE_TRACE_NAMING_H
#define SOURCE_TRACE_NAMING_H

#include "model/index.h"
#include "source/trace/probes.h"

struct named_device {
    uint32_t number;
    char *name;
    bool has_server; /* it is a file system such as FUSE or NFS */
    bool is_used;    /* a traced call was on it */
};

struct named_file {
    struct labels id;
    char *path;
};

/* Set probes. */
struct naming {
    const struct probes *probes;
    struct named_devices LIST(struct named_device) devices;
    struct texts below; /* the names of the disks under those that are used */
    struct named_files LIST(struct named_file) files;
    struct index file_index;
};

struct named_device *naming_device(struct naming *naming, uint32_t number);

/* Notes that a call has reached a device. */
void naming_use(struct naming *naming, uint32_t number);

/* Whether to show an operation: any call, and what the disks under those devices serve. */
bool naming_admits(struct naming *naming, const struct key *key);

/* To free; NULL if it has none. */
char *path_in(const struct notice *notice);

void naming_add_file(struct naming *naming, const struct notice *notice);

/* A file that has no path by now stays among the others, so that no count moves between series. */
void naming_settle_file(struct naming *naming, uint64_t id);

struct labels naming_labels(struct naming *naming, const struct key *key);

void naming_clear(struct naming *naming);

#endif
