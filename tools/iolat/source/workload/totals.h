/* What the jobs of a stream add up to. They may still be running. */
#ifndef SOURCE_WORKLOAD_TOTALS_H
#define SOURCE_WORKLOAD_TOTALS_H

#include "source/workload/job.h"
#include "source/workload/verdict.h"

/* From the start of measuring to the end of its last job, or to now; 0 if it has not begun. */
int64_t crew_span_ns(const struct crew *crew);

/* Reads, and writes together with their syncs. */
int64_t crew_operations(const struct crew *crew);

bool crew_has_ended(const struct crew *crew);

/* stuck_ns is the age of a commit that has yet to return. */
struct commit_verdict crew_judge(const struct crew *crew, int64_t stuck_ns, bool extended);

/*
 * Adds the stream's series, slowest operations and warnings to a result. Returns NULL, or why its
 * commits were not durable, to free.
 */
char *crew_report(struct crew *crew, struct result *result);

#endif
