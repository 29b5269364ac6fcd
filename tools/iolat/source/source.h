/*
 * A source of latencies, while it runs. It answers one question, and its observer does all the
 * rest: the timeline, the line for each interval, top, stuck alerts, and keeping --output up to
 * date.
 */
#ifndef SOURCE_SOURCE_H
#define SOURCE_SOURCE_H

#include "model/result.h"

struct source {
    /*
     * All that it has counted so far, as a new result; NULL after saying why not. Each series that
     * is counting has to_ns, and what is in flight is listed as unfinished.
     */
    struct result *(*now)(struct source *source);
    bool ended; /* it will count no more */
};

/* What a source that has a loop of its own tells its observer, each time that it wakes. */
struct pulse {
    int64_t elapsed_ns; /* since its present series began to count; negative while none does */
    int64_t length_ns;  /* for how long they are to count at most */
    bool last;          /* they have just ended */

    /* If it lasts, a stretch of the result that has just ended, in which it was not running. */
    int64_t blank_from_ns;
    int64_t blank_to_ns;

    const char *activity; /* for a progress bar; NULL for none */
    double progress;      /* negative if it is not known */
    int64_t done;
    bool done_is_bytes; /* and not operations */
};

struct observer {
    /* Returns how soon it wants the next pulse, or PLEASE_STOP. It never waits for a disk. */
    int64_t (*attend)(struct observer *observer, const struct pulse *pulse);
};

enum {
    PLEASE_STOP = -1
};

#endif
