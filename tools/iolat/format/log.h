/* What the readers of other tools' logs share: lines in, and series over time out. */
#ifndef FORMAT_LOG_H
#define FORMAT_LOG_H

#include "analyse/timeline.h"
#include "format/read.h"

/* Its memory does not grow with the lines. */
struct log {
    struct incoming from;
    char *bytes; /* a window on the stream */
    size_t size;
    size_t offset; /* of the next line */
    size_t line;   /* the number of the last one */
    bool failed;
    struct result *result;
    struct timelines LIST(struct timeline *) timelines; /* one for each series */
};

struct log log_open(struct incoming from, const char *command);

/* The next line that is not blank, without white space around it. NULL at the end, or if failed. */
char *log_next_line(struct log *log);

/* Prints "cannot read FILE: line 3: ...", sets failed, and returns false. */
PRINTF(2) bool log_refuse(struct log *log, const char *template, ...);

/*
 * Adds the operations of one stretch of time to the series with these labels, which it takes over.
 * The stretch starts so long after the result does. NULL after refusing.
 */
struct series *log_add(struct log *log, struct labels labels, const iolat_hist *stretch,
                       int64_t start_ns, int64_t length_ns);

/* Frees the log. NULL if it failed, or after saying that it has no operations. */
struct result *log_finish(struct log *log);

#endif
