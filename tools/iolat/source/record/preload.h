/* Getting the shim into a command. */
#ifndef SOURCE_RECORD_PRELOAD_H
#define SOURCE_RECORD_PRELOAD_H

#include "util/base.h"

struct shim {
    char *path; /* to free */
    bool is_copy;
};

/*
 * Finds the shim beside this program, installed or in a build tree. Where the loader could not take
 * its path, or another user could not read it, it makes a temporary copy for the caller to remove.
 * Returns EXIT_DONE, or says what is wrong: EXIT_ERROR.
 */
int shim_prepare(struct shim *shim);

void shim_remove_copy(const struct shim *shim);

/* Changes this process's environment so that what it execs records into a registry. */
void shim_export(const struct shim *shim, const char *registry_path);

/* Why the shim cannot have been loaded into a command, as a phrase. */
const char *why_not_preloaded(const char *command);

#endif
