/* The answer in a few sentences: where a trace's time went, and why. */
#ifndef ANALYSE_FINDINGS_H
#define ANALYSE_FINDINGS_H

#include "model/result.h"

/* Replaces the result's findings, the weightiest first. A result that is no trace's gets none. */
void findings_make(struct result *result);

/* The time in all of a layer's series. */
int64_t time_in_layer(const struct result *result, const char *layer);

/* The cause with the most time; CAUSES if there is none. */
enum cause main_cause(const struct waits *waits);

/* Such as "waiting for the journal". */
const char *cause_words(enum cause cause);

#endif
