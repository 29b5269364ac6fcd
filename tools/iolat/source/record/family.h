/* What the kernel has counted for the descendants of this process, living and reaped. */
#ifndef SOURCE_RECORD_FAMILY_H
#define SOURCE_RECORD_FAMILY_H

#include "../../../preload/contract.h"
#include "util/base.h"

struct io_counters {
    struct traffic calls[DIRECTIONS]; /* read and write calls on anything, sockets too */
    int64_t device_bytes[DIRECTIONS]; /* read from devices; written to them, or made dirty */
};

struct ring {
    int64_t inode;
    int64_t submissions;
};

struct family {
    /* Set these. */
    const char *registry_path; /* as a list of mappings shows it */
    bool seeks_busiest;

    struct io_counters counters;
    bool is_known;    /* the kernel keeps such counters */
    bool has_secrets; /* a running process does not let us see its own */
    int32_t eldest;   /* a pid, or 0 */

    /* These gather over every look. */
    struct rings LIST(struct ring) rings;
    int64_t past_submissions; /* of rings that are gone */
    bool has_foreign_aio;     /* a process without the shim has a context for it */
    struct busiest {
        char name[IOLAT_NAME_SIZE];
        int64_t calls; /* of its own threads */
        bool has_shim;
    } busiest[2]; /* by has_shim */
};

/* A process that ends meanwhile can be missed for once, but never counts twice. */
void family_look(struct family *family);

/* At least this many requests have gone through its io_urings. */
int64_t family_submissions(const struct family *family);

#endif
