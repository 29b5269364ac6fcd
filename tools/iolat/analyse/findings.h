/* The answer in a few sentences, which every output shows first. docs/findings.md has the rules. */
#ifndef ANALYSE_FINDINGS_H
#define ANALYSE_FINDINGS_H

#include "analyse/order.h"
#include "analyse/stalls.h"
#include "analyse/wording.h"

/*
 * A result's findings, to clear with warnings_shape, the weightiest first. They are worked out from
 * its figures alone. Of those that it holds already, only a source's own are kept.
 */
struct warnings findings_of(const struct result *result);

/* Adds the finding that states a verdict, if there is one. */
void find_verdict(const struct verdict *verdict, struct warnings *findings);

/* Whether a finding with this code means that something is wrong. */
bool finding_alarms(const char *code);

/* Whether one of the result's findings has this message, a warning's or a verdict's, in it. */
bool findings_tell(const struct result *result, const char *message);

#endif
