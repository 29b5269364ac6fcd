/* What a sweep found, as a result's section, findings and verdict. */
#ifndef SOURCE_SWEEP_ANSWER_H
#define SOURCE_SWEEP_ANSWER_H

#include "source/sweep/sweep.h"
#include "source/workload/storage.h"

/* The workload, without what the steps vary or the sweep chooses. */
struct workload_facts sweep_workload_facts(const struct sweep_plan *plan);

/* Adds the findings of the steps alone, or of those beside a neighbour, whose figures then stand.
 */
void answer_add(struct result *result, const struct workload *workload,
                const struct outcome_of_sweep *outcome);

/* Sets the verdict on the objective, and returns the exit status. not_durable may be NULL. */
int answer_judge(struct result *result, const struct workload *workload,
                 const struct outcome_of_sweep *outcome, const struct storage *storage,
                 const char *not_durable);

#endif
