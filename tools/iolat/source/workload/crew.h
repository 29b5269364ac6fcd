/* What the jobs of a stream share: one schedule and one buffer. And of a run: one start and one
 * end. */
#ifndef SOURCE_WORKLOAD_CREW_H
#define SOURCE_WORKLOAD_CREW_H

#include "source/workload/buffer.h"
#include "source/workload/evidence.h"
#include "source/workload/incidents.h"
#include "source/workload/pacer.h"
#include "source/workload/target.h"

struct crew {
    /* Paced jobs write to it for every operation, so it has cache lines of its own. */
    struct schedule schedule __attribute__((aligned(128)));
    const struct workload *workload __attribute__((aligned(128)));
    struct target *target;
    struct extents extents; /* in blocks of this workload */
    struct gate *gate;
    struct watchdog *dog;
    struct job *jobs;     /* NULL until they are made */
    struct buffer buffer; /* one for all, since each huge page is 2 MiB */
    struct incidents incidents;
    struct counters before; /* at the start of measuring */
};

/* Where all jobs wait for each other. The first crew's workload sets the times. */
struct gate {
    struct crew *crews;
    size_t crew_count;
    pthread_mutex_t lock;
    pthread_cond_t gathered;
    int64_t arrivals;
    iolat_time start; /* of the phase */
    iolat_time end;
    int64_t cpu_ns;   /* that the process had used before the phase */
    iolat_time began; /* see gate_began */
};

/*
 * Waits until all jobs have called it, and then until the start that they share. That is of the
 * warm-up or of measuring. False if the run was stopped meanwhile.
 */
bool gate_pass(struct gate *gate, bool warming_up);

/* The share of all its CPUs that the process has used since the start, the kernel's workers
 * included. */
double gate_cpu_share(const struct gate *gate, int64_t span_ns);

/* The start of measuring, which may be to come; 0 ticks until it is known. */
static inline iolat_time gate_began(const struct gate *gate)
{
    return (iolat_time){__atomic_load_n(&gate->began.ticks, __ATOMIC_ACQUIRE)};
}

#endif
