/*
 * Running a command as if nothing stood between it and our caller.
 *
 *     iolat record ─┬─ keeper ── command    the keeper adopts the command's orphans, and so knows
 *                   └─ janitor              when the last has ended; the janitor then cleans up
 *
 * Both outlive `iolat record` while a daemon runs. The janitor is in a session of its own, so it
 * cleans up even after the whole process group is killed.
 */
#ifndef SOURCE_LAUNCH_H
#define SOURCE_LAUNCH_H

#include "source/source.h"

#include <signal.h>

struct launch {
    char **argv;
    void (*before_exec)(void *context); /* in the command's process; both may be NULL */
    void (*clean_up)(void *context);    /* once, after the command and all that it started */
    /* Or NULL. In the keeper: when it asks to be, when the command ends, and after the last. */
    int64_t (*tend)(void *context);
    void *context;
    int kept_fd;    /* if it is above 0, it stays open in the keeper */
    bool may_leave; /* it returns if the observer asks for a stop, and the command runs on */
    sigset_t original_mask;
    int report; /* from the keeper, which closes it as it ends */
    int64_t began_ns;
};

struct ending {
    int status;        /* its own; EXIT_SIGNAL + a signal; or 126 or 127 if it never ran */
    bool started;      /* false after a message that says why not */
    bool left_running; /* it has descendants that are still alive */
};

/* Holds back the signals that are to be passed on. Call it before opening or making anything. */
void launch_prepare(struct launch *launch);

/* Returns when the command has ended and, unless it left something running, all is cleaned up. */
struct ending launch_run(struct launch *launch, struct observer *observer);

/*
 * For a command that left something running. It returns false at once; and also true, in a process
 * that has let go of the terminal, of all files and of its directory, once the last has ended.
 */
bool launch_follow(struct launch *launch, struct observer *observer);

#endif
