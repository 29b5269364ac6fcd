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
    bool looks_back; /* at the registry that is open, and not at what its path now names */

    int64_t stalest_ns; /* the age of the oldest file that is no registry */
    bool has_lone_registry;
    struct sightings seen;
    struct registry_reader *readers; /* one for each path */
};

/*
 * Reads them all as they are now, and counts each run once. Returns EXIT_DONE, or says what is
 * wrong and returns EXIT_REFUSED.
 */
int inputs_read(struct inputs *inputs, struct consumer consumer);

/* Whether the one input is a registry that was removed or replaced since it was last read. */
bool inputs_have_moved(const struct inputs *inputs);

void inputs_clear(struct inputs *inputs);

#endif
