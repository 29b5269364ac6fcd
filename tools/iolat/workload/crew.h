/* What the jobs of a run share: one start, one end, one schedule and one buffer. */
#ifndef WORKLOAD_CREW_H
#define WORKLOAD_CREW_H

#include "workload/buffer.h"
#include "workload/evidence.h"
#include "workload/incidents.h"
#include "workload/pacer.h"
#include "workload/target.h"

struct crew {
    /* Paced jobs write to it for every operation, so it has cache lines of its own. */
    struct schedule schedule __attribute__((aligned(128)));
    const struct engine *engine __attribute__((aligned(128)));
    const struct target *target;
    struct watchdog *dog;
    struct buffer buffer; /* one for all, since each huge page is 2 MiB */
    struct incidents incidents;

    pthread_mutex_t lock;
    pthread_cond_t gathered;
    int64_t arrivals;
    iolat_time start; /* of the phase */
    iolat_time end;

    /* The start of measuring, which may be to come; 0 ticks until it is known. Read by IOLAT_LOAD.
     */
    iolat_time began;
    struct counters before;
};

/* The crew must be zeroed. It runs the watchdog's workload. */
void crew_init(struct crew *crew, const struct engine *engine, const struct target *target,
               struct watchdog *dog);

/*
 * Waits until all jobs have called it, and then until the start that they share. That is of the
 * warm-up or of measuring. False if the run was stopped meanwhile.
 */
bool crew_gather(struct crew *crew, bool warming_up);

#endif
