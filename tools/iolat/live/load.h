/* A registry as a result. */
#ifndef LIVE_LOAD_H
#define LIVE_LOAD_H

#include "result/result.h"

/* Whether some bytes, or a regular file, start as a registry does. */
bool is_registry(const void *bytes, size_t size);
bool is_registry_file(const char *path);

/*
 * What a registry holds now: a series for each label set, the operations in flight as "unfinished",
 * and a "registry" section, with stats_reset in RFC 3339. With by_process, each series is split by
 * the labels pid and process (the name); what ended processes left behind once their memory was
 * reused has pid "0". Returns NULL after saying what is wrong, which calls for EXIT_REFUSED.
 */
struct result *load_registry(const char *path, bool by_process);

/* The same for a registry's bytes, at any alignment. Messages call them name. */
struct result *load_registry_bytes(const char *name, const void *bytes, size_t size,
                                   bool by_process);

#endif
