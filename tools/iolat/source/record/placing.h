/* Where a recording's registry lives. */
#ifndef SOURCE_RECORD_PLACING_H
#define SOURCE_RECORD_PLACING_H

#include "util/base.h"

#include <iolat/iolat.h>

struct placing {
    char *path; /* to free; absolute, since the command may change directory */
    int fd; /* if it is not -1, the registry has no file, and the path is to be a link to this */
};

/*
 * Makes a registry at a path; or with NULL a temporary one, which takes no room that the command
 * may need. NULL after saying why not.
 */
iolat_registry *place_registry(const char *named_path, int64_t size_bytes, struct placing *placing);

/* In a child of the process that keeps the descriptor: makes that link. */
void placing_publish(const struct placing *placing);

/* How a process's list of mappings shows it. */
const char *placing_mapped_name(const struct placing *placing);

#endif
