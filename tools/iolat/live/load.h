/* A registry as a result. */
#ifndef LIVE_LOAD_H
#define LIVE_LOAD_H

#include "result/select.h"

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

/* Whether a selection needs series by process. */
bool selects_processes(const struct selection *selection);

/* Sets the labels pid and process. */
void label_process(json_t *labels, const iolat_thread *owner);

/* A snapshot; or NULL with errno set, even if the file is cut short while it is being read. */
iolat_snapshot *take_snapshot(const iolat_registry *registry, bool by_process);

/* iolat_registry_reset, with the same care. */
int reset_registry(iolat_registry *registry);

/* Says why a registry cannot be read, from an errno. Returns EXIT_REFUSED. */
int fail_to_read(const char *path, int error);

/* Moves a snapshot's histograms into a result, and adds its sections and warnings. */
void result_add_snapshot(struct result *result, iolat_snapshot *snapshot, bool by_process);

#endif
