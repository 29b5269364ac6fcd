/* A registry as a result, once or again and again. */
#ifndef SOURCE_REGISTRY_READER_H
#define SOURCE_REGISTRY_READER_H

#include "../../../preload/contract.h"
#include "analyse/select.h"
#include "source/registry/shares.h"

#include <sys/types.h>

enum {
    REGISTRY_MAGIC_SIZE = sizeof IOLAT_REGISTRY_MAGIC - 1
};

/* Whether some bytes, or a regular file, start as a registry does. */
bool is_registry(const void *bytes, size_t size);
bool is_registry_file(const char *path);

/* Start with all zeros. Give it a registry, or call registry_follow. */
struct registry_reader {
    iolat_registry *registry;
    bool forgets_pids; /* a series by pid ends with its process, and its counts are in no other */

    bool is_recording;
    struct logbook logbook; /* if it is, a copy from the last snapshot */

    ino_t inode;
    int64_t reset_unix_ns;
    int split; /* of the shares: 0 for totals, 1 by name, 2 by pid */
    struct shares last;
    struct shares departed;
};

/* How finely a selection needs it split, as in the reader's split. */
int registry_split(const struct selection *selection);

/* Opens the registry at a path, unless it is the one that is open. Returns 0 or an errno. */
int registry_follow(struct registry_reader *reader, const char *path);

/*
 * Adds what the registry holds now to a result: a series for each label set, what is in flight, the
 * slowest, the section "registry", and a recording's coverage. If the selection mentions pid or
 * process, series are split by those too. No series' counts fall between two calls, but for a
 * reset. Returns 0 or an errno, also if the file is cut short meanwhile.
 */
int registry_read(struct registry_reader *reader, const struct selection *selection,
                  struct result *result);

/* Closes the registry too. */
void registry_reader_clear(struct registry_reader *reader);

/* Resets the registry at a path, for every reader. Returns 0 or an errno. */
int registry_reset(const char *path);

/* Says why a registry cannot be read, from an errno. Returns EXIT_REFUSED. */
int fail_to_read(const char *path, int error);

#endif
