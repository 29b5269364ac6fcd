/* Holding what a recording saw against what the kernel counted. docs/record.md gives the rules. */
#ifndef SOURCE_RECORD_AUDIT_H
#define SOURCE_RECORD_AUDIT_H

#include "source/record/family.h"

/* Counts, all since the registry's last reset. */
struct accounts {
    struct io_counters kernel;
    struct traffic timed[DIRECTIONS]; /* the series of reads and of writes */
    struct traffic copies;
    struct traffic elsewhere[DIRECTIONS];
    int64_t untimed[DIRECTIONS];
    int64_t mapped_bytes;
    int64_t submissions; /* to io_uring */
    int64_t switchers;
    int64_t elapsed_ns;
};

struct signs {
    bool has_shim; /* in any process */
    bool maps_for_writing;
    bool has_ring; /* whose submissions may not all be known */
    bool has_foreign_aio;
};

/* It names no process. */
struct audit audit_judge(const struct accounts *accounts, struct signs signs);

/* Set family.registry_path. */
struct auditor {
    struct family family;
    struct accounts at_reset;
    int64_t reset_unix_ns;
};

/*
 * In the process that adopts the command's orphans: leaves an audit in the registry's logbook.
 * Returns how soon the next is due.
 */
int64_t auditor_run(struct auditor *auditor, iolat_registry *registry);

#endif
