/* Getting results to the user: to --output from a thread of its own, since any disk can hang. */
#ifndef CMD_SAVER_H
#define CMD_SAVER_H

#include "analyse/export.h"
#include "cmd/output.h"

#include <pthread.h>

/* Set output, and the exporter's period. */
struct saver {
    struct output output;
    struct exporter exporter; /* for metrics */

    pthread_t thread;
    struct result *saving; /* the thread's, until it is joined */
    const char *problem;
    bool complained;
};

/* False while the last save is still going on. If that failed, it says so, once. */
bool saver_is_ready(struct saver *saver);

/* Takes over a result, and starts to save it. The saver must be ready. */
void saver_start(struct saver *saver, struct result *result);

/* Lets metrics count a result that is not to be saved: the last of a source that was replaced. */
void saver_count(struct saver *saver, const struct result *result);

/* Metrics are saved once more, to say that their source has gone, unless they say so already. */
void saver_mourn(struct saver *saver);

/* Waits for that save. Ctrl-C ends the process meanwhile, if it had to wait. */
void saver_wait(struct saver *saver);

/* Waits, and frees what the saver holds. */
void saver_clear(struct saver *saver);

/* Saves a result for good, if there is a file. Returns EXIT_DONE, or says why not: EXIT_ERROR. */
int saver_finish(struct saver *saver, const struct result *result);

/*
 * Prints the final result, and saves it. Returns the exit status: EXIT_SIGNAL + the signal after an
 * interrupt, EXIT_ERROR for a failed run or a failed save, and otherwise verdict.
 */
int saver_deliver(struct saver *saver, const struct result *result, int verdict);

#endif
