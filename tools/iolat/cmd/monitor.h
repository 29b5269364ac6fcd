/*
 * The observer of every source. From the source's cumulative result it keeps the timeline, prints a
 * line for each interval or feeds top, says what is stuck, and keeps --output up to date.
 */
#ifndef CMD_MONITOR_H
#define CMD_MONITOR_H

#include "analyse/alerts.h"
#include "cmd/saver.h"
#include "cmd/viewer.h"
#include "source/source.h"

struct monitor {
    struct observer observer;

    /* Set these. */
    struct source *source;
    struct saver saver;
    int64_t save_period_ns; /* 0: never */
    int64_t interval_ns;    /* 0: short ones at first, and then a second */
    bool measures;          /* and does not only pass on what others have */
    bool keeps_timeline;
    FILE *lines;          /* NULL for none */
    bool lines_when_idle; /* also for a series that counted nothing */
    struct alerts alerts; /* none while stall_ns is 0 */
    struct top *top;      /* NULL for none */

    struct result *result; /* at the end of the last interval */
    bool failed;           /* the source could not say, and has said why */
    int64_t closed_ns;     /* that end, on the clock of the pulses */
    int64_t rests_until_ns;
    int64_t save_at_ns;
    int64_t alert_at_ns;
    int64_t progress_at_ns;
};

/* For a measurement: it saves every few seconds, keeps a timeline, and alerts after a second. */
struct monitor monitor_new(struct source *source);

/* Adds --interval, with its help, --stall and --label. */
void add_monitor_options(struct option_table *table, struct monitor *monitor,
                         const char *interval_help);

/* Drives a source that has no loop of its own, until it ends, fails or is interrupted. */
void monitor_follow(struct monitor *monitor);

/* Ends the source, and returns its final result, which the monitor keeps; NULL if it failed. */
struct result *monitor_finish(struct monitor *monitor);

#endif
