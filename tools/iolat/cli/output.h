/* Where a measuring command's result goes: --json, --output and --ranges. */
#ifndef CLI_OUTPUT_H
#define CLI_OUTPUT_H

#include "cli/options.h"
#include "result/result.h"

#include <stdio.h>

struct output {
    const char *path;
    bool json;
    iolat_ranges ranges;
};

/* Adds --ranges alone. */
void add_ranges_option(struct option_table *table, iolat_ranges *ranges);

/* Adds --json, --output and --ranges. */
void add_output_options(struct option_table *table, struct output *output);

/* Refuses, before any work, an --output that cannot be written or that is the target (or NULL). */
int output_check(const struct output *output, const char *target);

/* Returns EXIT_DONE, or says why what was printed did not arrive and returns EXIT_ERROR. */
int flush_output(FILE *out);

/* Saves the result, if --output was given. False, with a message, if that failed. */
bool output_save(const struct output *output, const struct result *result);

/*
 * Prints the result on out, and saves it. Returns the exit status: EXIT_SIGNAL + the signal
 * after an interrupt, EXIT_ERROR for a failed run or a failed save, and otherwise verdict.
 */
int output_deliver(const struct output *output, const struct result *result, FILE *out,
                   int verdict);

#endif
