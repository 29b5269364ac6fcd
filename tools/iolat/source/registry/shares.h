/*
 * What each thread has counted in a registry, from one snapshot to the next.
 *
 * When an ended thread's memory is reused, the registry moves its counts to pid 0. Seen by pid,
 * one counter would fall and another jump. So a reader remembers whose they were.
 */
#ifndef SOURCE_REGISTRY_SHARES_H
#define SOURCE_REGISTRY_SHARES_H

#include "model/hist.h"

/* One entry of a snapshot. */
struct share {
    int series;
    const iolat_labels *labels; /* while the snapshot lasts */
    iolat_thread owner;
    struct hist *hist;
    uint64_t bytes;
    uint64_t errors;
};

struct shares LIST(struct share);

/* A visitor for iolat_snapshot_visit, whose context is the list. */
void shares_add(void *shares, const iolat_entry *entry);

/*
 * Moves to departed, by pid, those of before that are gone from now. With forget, those of a pid
 * that is gone altogether keep only their name.
 */
void shares_note_departures(struct shares *departed, struct shares *before, struct shares now,
                            bool forget);

void shares_clear(struct shares *shares);

#endif
