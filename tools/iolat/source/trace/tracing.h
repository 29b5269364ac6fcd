/* A source: I/O as the kernel sees it. */
#ifndef SOURCE_TRACE_TRACING_H
#define SOURCE_TRACE_TRACING_H

#include "analyse/select.h"
#include "source/source.h"
#include "source/trace/subject.h"

struct tracing {
    struct source source;

    /* Set these. */
    struct subject subject;
    int64_t duration_ns;
    const struct selection *selection; /* says whether series are split by process or by file */
    bool selects;                      /* and is applied too */

    const char *words;  /* for the subject, once it is open */
    int command_status; /* of one that has ended or never started; otherwise 0 */
    struct attachment *inner;
};

/* Attaches, and begins to count. Returns an exit status, after saying what is wrong. */
int tracing_open(struct tracing *tracing);

/* Goes on until the duration, an interrupt, or the end of the processes. False if a command never
 * ran. */
bool tracing_run(struct tracing *tracing, struct observer *observer);

void tracing_close(struct tracing *tracing);

#endif
