/* Inputs of any kind as results: saved ones, registries and fio's output. */
#ifndef CMD_INPUTS_H
#define CMD_INPUTS_H

#include "analyse/origins.h"
#include "cmd/options.h"
#include "source/registry/reader.h"

/* Is shown each result in turn. It may be told to forget them all, and be shown some again. */
struct consumer {
    const char *(*take)(void *context, const struct result *result); /* NULL, or the problem */
    void (*forget)(void *context);
    void *context;
};

struct inputs {
    /* Set these. A path is a file, a directory of *.json files, or "-" for standard input. */
    struct operands paths;
    const struct selection *selection; /* is not applied: it says which labels are wanted */
    const char *output;                /* a file about to be replaced, which must not be an input */
    bool forgets_pids;                 /* as in struct registry_reader */

    int64_t stalest_ns; /* the age of the oldest file that is no registry */
    struct sightings seen;
    struct registry_reader *readers; /* one for each path */
    struct registry_reader *lone;    /* the first, if it is the only one and is open */
    struct registry_reader former;   /* what that was, before another file took its path */
};

/*
 * Reads them all as they are now, and counts each run once. Returns EXIT_DONE, or says what is
 * wrong and returns EXIT_REFUSED.
 */
int inputs_read(struct inputs *inputs, struct consumer consumer);

/*
 * Reads the one input's registry although its path is gone, or has just been found to name another
 * file. Returns as inputs_read does; EXIT_REFUSED, in silence, if none is open.
 */
int inputs_look_back(struct inputs *inputs, struct consumer consumer);

void inputs_clear(struct inputs *inputs);

#endif
