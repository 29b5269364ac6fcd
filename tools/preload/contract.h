/* What `iolat record` and the shim must agree on. It is part of the registry's stored format. */
#ifndef PRELOAD_CONTRACT_H
#define PRELOAD_CONTRACT_H

#include "../../lib/registry/inner.h"

#define REGISTRY_VARIABLE "IOLAT_REGISTRY"

/* An empty series with this label alone tells of a user whose programs cannot open the registry. */
#define UNSEEN_USER_LABEL "iolat_unseen_uid"

enum direction {
    READING,
    WRITING,
    DIRECTIONS
};

struct traffic {
    int64_t calls;
    int64_t bytes;
};

/* Ways to a file that the shim cannot time. */
enum bypass {
    BYPASS_NONE,
    BYPASS_UNKNOWN,
    BYPASS_PROCESS,
    BYPASS_RAW_CALLS,
    BYPASS_IO_URING,
    BYPASS_AIO,
    BYPASS_MAPPING,
    BYPASS_KERNEL,
    BYPASSES
};

#define LEAST_WHOLE 0.9

enum {
    LOGBOOK_SHARDS = 16,
    WHOLLY_SEEN = 1000000,
    NOT_MEASURED = -1,
};

/* How the recording compares with the kernel's counters. */
struct audit {
    int32_t seen[DIRECTIONS];      /* parts of WHOLLY_SEEN, or NOT_MEASURED */
    int32_t bypass;                /* the likely cause; BYPASS_NONE if it is whole */
    int32_t pid;                   /* of the oldest process that still runs, or 0 */
    char process[IOLAT_NAME_SIZE]; /* that took the bypass, if that is known */
};

/* The annex of a registry that `iolat record` made. */
struct logbook {
    /*
     * The shim's. What the kernel counts as read and write calls, less what the series of reads and
     * writes hold: sockets, pipes and the loader add to it, and libaio takes from it.
     */
    struct {
        struct traffic elsewhere[DIRECTIONS];
        char padding[32];
    } shards[LOGBOOK_SHARDS];
    int64_t untimed[DIRECTIONS]; /* asynchronous operations whose end was missed */
    int64_t mapped_bytes;        /* of data files */
    int64_t submissions;         /* to io_uring, by liburing or libc's syscall */
    int32_t silent_rings; /* processes that have one, and use it in some other way or not at all */
    uint32_t maps_for_writing;
    uint32_t loads;     /* whether any program has started to record */
    uint32_t switchers; /* programs such as su, which do not */

    /* The command's. */
    uint32_t by_file;
    uint32_t audits; /* the latest is last_audits[audits % 2] */
    struct audit last_audits[2];
    char program[64];
};

static inline struct logbook *logbook_of(iolat_registry *registry, bool adds)
{
    return iolat_private_annex(registry, sizeof(struct logbook), adds);
}

#endif
