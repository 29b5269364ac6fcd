/* What the commands that run workloads share: a session, under a monitor. */
#ifndef CMD_MEASUREMENT_H
#define CMD_MEASUREMENT_H

#include "cmd/monitor.h"
#include "cmd/workload_options.h"
#include "source/workload/session.h"

/* Start with all zeros. */
struct measurement {
    struct session session;
    struct monitor monitor;
    struct top top;
    bool wants_top;
    struct workload_choices choices;
};

/* Adds the options of every measurement, and the workload's options in names. */
void add_measurement_options(struct option_table *table, struct measurement *measurement,
                             struct workload *workload, const char *names);

/* Settles the workload, and opens the session. Returns an exit status, after saying what is wrong.
 */
int measurement_open(struct measurement *measurement, const char *command, const char *path,
                     struct workload *workload, int64_t default_duration_ns);

/* Says why, and returns the exit status. It frees the cause. */
int fail_by_refusal(struct refusal refusal);

/* Delivers the result, and returns the exit status, which is verdict if all went well. */
int measurement_close(struct measurement *measurement, int verdict);

/* All of a command that runs one workload. */
int measure_one(int argc, char **argv, const struct command_help *help, struct workload workload);

#endif
