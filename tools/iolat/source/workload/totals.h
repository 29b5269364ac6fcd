/* What the jobs of a stream add up to. They may still be running. */
#ifndef SOURCE_WORKLOAD_TOTALS_H
#define SOURCE_WORKLOAD_TOTALS_H

#include "source/workload/job.h"
#include "source/workload/slo.h"

/* From the start of measuring to the end of its last job, or to now; 0 if it has not begun. */
int64_t crew_span_ns(const struct crew *crew);

/* Reads, and writes together with their syncs. */
int64_t crew_operations(const struct crew *crew);

bool crew_has_ended(const struct crew *crew);

/* What a stream's whole operations came to, with response times where it was paced. */
struct load {
    int64_t operations;
    int64_t elapsed_ns;
    double per_s;
    int64_t median_ns;
    int64_t p99_ns;
    int64_t longest_service_ns;
    int64_t paused_ns;
    double busy; /* at its end, how much of the time its jobs wanted a CPU, or iolat had them all */
    struct slo_verdict slo;
};

/* If its workload has an objective, this ends a slice of the evidence, and judges all so far. */
struct load crew_load(const struct crew *crew, struct slo_evidence *evidence);

/* The age of its oldest operation in flight; 0 for none. */
int64_t crew_oldest_ns(const struct crew *crew);

/* stuck_ns is the age of a commit that has yet to return. */
struct commit_verdict crew_judge(const struct crew *crew, int64_t stuck_ns, bool extended);

/*
 * Adds the stream's series, slowest operations and warnings to a result. Returns NULL, or why its
 * commits were not durable, to free.
 */
char *crew_report(struct crew *crew, struct result *result);

#endif
