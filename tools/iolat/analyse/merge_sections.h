/* What becomes of warnings, verdicts and the other sections when results are merged. */
#ifndef ANALYSE_MERGE_SECTIONS_H
#define ANALYSE_MERGE_SECTIONS_H

#include "analyse/select.h"

/*
 * Adds an input to a sum that holds some earlier ones. The first gives it everything. After that it
 * keeps what is true of every input, the slowest operations of all, every unfinished one, a warning
 * of each code, and every verdict.
 */
void merge_sections(struct result *sum, const struct result *input,
                    const struct selection *selection, size_t earlier_inputs);

/* After two inputs or more: leaves a verdict for each host, and one that counts them. */
void conclude_sections(struct result *sum);

/* Whether it has a verdict on a host and a workload that the filters admit, whatever its series. */
bool has_verdict_for(const struct result *result, const struct selection *selection);

#endif
