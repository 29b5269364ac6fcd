/* A workload from the command line. */
#ifndef CMD_WORKLOAD_OPTIONS_H
#define CMD_WORKLOAD_OPTIONS_H

#include "cmd/options.h"
#include "source/workload/workload.h"

/* What the workload itself has no place for. */
struct workload_choices {
    int engine; /* a place in engines */
    bool engine_given, sync_given, pattern_given, cache_given, read_percent_given;
    bool given[AXES];
};

/* Adds the options of every run, and those in names, which has spaces between them. */
void add_workload_options(struct option_table *table, struct workload *w,
                          struct workload_choices *choices, const char *names);

/* Makes it a database's commits, but for what was given. Returns an exit status. */
int settle_log(struct workload *w, const struct workload_choices *choices, int preset);

/* Commits are made only to a temporary file. Returns an exit status. */
int check_log_directory(const char *path);

/* Fills in what was not given, and refuses what conflicts. Returns an exit status. */
int workload_settle(struct workload *w, const struct workload_choices *choices,
                    int64_t default_duration_ns);

#endif
