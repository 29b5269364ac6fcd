/* The series of a run, and how the jobs' counts get into them, interval by interval. */
#ifndef WORKLOAD_TRACKS_H
#define WORKLOAD_TRACKS_H

#include "workload/job.h"

#include <stdio.h>

/* A series of the result, and where in the jobs its numbers are. */
struct track {
    struct series *series;
    enum op_type type;
    enum measure measure;
    uint64_t errors; /* up to the last interval */
};

struct tracks {
    const struct workload *workload;
    const struct job *jobs;
    struct incidents *incidents;
    FILE *lines;
    struct track items[OP_TYPES * MEASURES];
    size_t count;
    iolat_hist *totals[MEASURES]; /* scratch */
    int64_t start_ns;             /* of the run, within the result */
    int64_t closed_ns;            /* how much of the run the intervals cover */
};

/* Adds the workload's series to a result. */
struct tracks tracks_make(const struct workload *workload, struct result *result, FILE *lines);
void tracks_free(struct tracks *tracks);

/* The jobs' histograms, added up. It is good until the next call for that measure. */
iolat_hist *tracks_total(struct tracks *tracks, enum op_type type, enum measure measure);

/* Ends an interval at this time of the run, and prints its lines if the workload has any. */
void tracks_close_interval(struct tracks *tracks, int64_t end_ns);

/* Makes a stretch of the run an interval with nothing in it. */
void tracks_leave_blank(struct tracks *tracks, int64_t from_ns, int64_t to_ns);

/* Gives the series their final counts, and warns of their errors. */
void tracks_finish(struct tracks *tracks, int64_t elapsed_ns, struct result *result);

#endif
