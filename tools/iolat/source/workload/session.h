/* A source: runs in turn on one target, which add to one result. */
#ifndef SOURCE_WORKLOAD_SESSION_H
#define SOURCE_WORKLOAD_SESSION_H

#include "source/workload/neighbour.h"
#include "source/workload/run.h"

/* Start with all zeros. */
struct session {
    struct source source;
    struct result *result; /* of the runs that have ended */
    struct target target;
    struct neighbour neighbour;
    struct watchdog dog;
    struct run *run;    /* that is going on */
    struct trial trial; /* of the last one */
};

/* Makes every check that needs no I/O, and opens the target. */
struct refusal session_open(struct session *session, const char *command, const char *path,
                            const struct workload *workload, struct observer *observer);

/* Trades the temporary file for a new one, opened as another workload needs. False if it cannot. */
bool session_reopen(struct session *session, const struct workload *workload);

/*
 * Runs a workload, with its neighbour if it is accompanied. A step of a sweep takes the place of an
 * earlier one with its labels. False if it failed or was interrupted, so that no other should
 * follow.
 */
bool session_run(struct session *session, const struct workload *workload);

/* Gives back the space of the temporary files. */
void session_close_files(struct session *session);

void session_free(struct session *session);

#endif
