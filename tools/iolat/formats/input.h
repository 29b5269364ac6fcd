/* Inputs of any kind as results: saved ones, registries and fio's output. */
#ifndef FORMATS_INPUT_H
#define FORMATS_INPUT_H

#include "result/select.h"

#define MAX_INPUT_BYTES (128 * MIB)

/* Is shown each result in turn. The selection is not applied: it says which labels are wanted. */
struct consumer {
    const struct selection *selection;
    const char *(*take)(void *context, const struct result *result); /* NULL, or the problem */
    void *context;
    const char *output; /* optional: a file about to be replaced, which must not be an input */
};

/*
 * Reads a file, standard input ("-"), or the *.json files of a directory in order of name.
 * Returns EXIT_DONE, or says what is wrong and returns EXIT_REFUSED.
 */
int read_input(const char *path, const struct consumer *consumer);

/* The same for bytes in memory. Messages call them name. */
int read_input_bytes(const char *name, const char *bytes, size_t size,
                     const struct consumer *consumer);

#endif
