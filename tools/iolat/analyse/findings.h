/* The answer in a few sentences: where a trace's or a recording's time went, and why. */
#ifndef ANALYSE_FINDINGS_H
#define ANALYSE_FINDINGS_H

#include "model/result.h"

/* Whether it is one of those. */
bool has_findings(const struct result *result);

/* "call" or "device". All of a recording's are calls. */
const char *layer_of(const struct series *series);

/* Sorts them by layer, and then by the time in them. A result that owns them needs a new index. */
void order_by_time(struct series_list list);

/* Replaces the result's findings, the weightiest first. Other kinds of result get none. */
void findings_make(struct result *result);

/* The time in all of a layer's series. */
int64_t time_in_layer(const struct result *result, const char *layer);

/* The cause with the most time; CAUSES if there is none. */
enum cause main_cause(const struct waits *waits);

/* Such as "waiting for the journal". */
const char *cause_words(enum cause cause);

#endif
