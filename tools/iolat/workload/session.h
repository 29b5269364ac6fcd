/* The steps that every I/O command takes: check, open, run one or more workloads, deliver. */
#ifndef WORKLOAD_SESSION_H
#define WORKLOAD_SESSION_H

#include "cli/output.h"
#include "workload/run.h"

struct session {
    struct output output; /* the caller fills this in; the rest starts as zeros */
    struct result *result;
    struct target target;
    struct watchdog dog;
    struct trial trial; /* of the last workload */
};

/* Makes every check that needs no I/O, and opens the target. Returns an exit status. */
int session_open(struct session *session, const char *command, const char *path,
                 const struct workload *workload);

/* Trades the temporary file for a new one, opened as another workload needs. False if it cannot. */
bool session_reopen(struct session *session, const struct workload *workload);

/* Runs a workload. False if it failed or was interrupted, so that no other should follow. */
bool session_run(struct session *session, const struct workload *workload);

/* The first series of a type in one part (or NULL); NULL if there is none. */
const struct series *session_series(const struct session *session, const char *part,
                                    enum op_type type);

/* Prints and saves the result, frees everything, and returns the exit status. */
int session_close(struct session *session, int verdict);

/* All of the above, for the commands that are one workload and nothing more. */
int session_main(int argc, char **argv, const struct command_help *help, struct workload workload);

#endif
