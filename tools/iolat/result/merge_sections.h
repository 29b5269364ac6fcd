/* What becomes of warnings and sections when results are merged. */
#ifndef RESULT_MERGE_SECTIONS_H
#define RESULT_MERGE_SECTIONS_H

#include "result/select.h"

/*
 * Adds an input to a sum that holds some earlier ones. The first gives it everything. After that
 * it keeps what is true of every input, the slowest operations of all, one warning of each
 * code, and a failed verdict.
 */
void merge_sections(struct result *sum, const struct result *input,
                    const struct selection *selection, size_t earlier_inputs);

/*
 * The settings that two results both state and that make them unfit to compare or to add, as text
 * to free, such as "cache (direct and warm)". NULL if there are none.
 */
char *method_differences(const struct result *a, const struct result *b);

/* "" if the result names none. */
const char *host_of(const struct result *result);

bool has_warning(const struct result *result, const char *code);

#endif
