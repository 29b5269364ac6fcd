/* Saved results, and other tools' files, as results. */
#ifndef FORMAT_READ_H
#define FORMAT_READ_H

#include "analyse/select.h"

#include <stdio.h>

/* The most that is read at once: a series of a saved result, or all of any other document. */
#define MOST_BYTES_AT_ONCE (128 * MIB)

/* How much of a stream is looked at to tell its kind. */
#define MOST_FIRST_BYTES (16 * KIB)

/* A stream, some bytes of which may have been read already. Messages call it name. */
struct incoming {
    const char *name;
    FILE *in;
    const char *first_bytes;
    size_t first_size;
};

/* Takes over a result, and returns an exit status. */
typedef int result_taker(void *context, const char *name, struct result *result);

/*
 * Gives each result in the stream to take, until that refuses one. The selection is not applied: it
 * says which labels are wanted. Returns EXIT_DONE, or says what is wrong and returns EXIT_REFUSED.
 */
int read_results(struct incoming incoming, const struct selection *selection, result_taker *take,
                 void *context);

#endif
