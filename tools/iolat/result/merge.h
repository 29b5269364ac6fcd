/*
 * Adding results up, one at a time, in memory that depends on the groups and not on the inputs.
 * One result that is neither filtered nor grouped comes out as it went in.
 */
#ifndef RESULT_MERGE_H
#define RESULT_MERGE_H

#include "result/select.h"

struct merger;

/* The selection must outlive the merger. */
struct merger *merger_new(const struct selection *selection);

/*
 * Adds the selected series of a result, folding where layouts differ. Returns NULL, or why it
 * cannot: a total would overflow, or two layouts share no edge.
 */
const char *merger_add(struct merger *merger, const struct result *input);

/*
 * What the inputs so far had to select from: by label name, host included, an object whose keys are
 * some of its values. The merger keeps it.
 */
const json_t *merger_labels_seen(const struct merger *merger);

/* Whether the filters have let no series through. */
bool merger_is_empty(const struct merger *merger);

/* Frees the merger, and returns the sum. */
struct result *merger_finish(struct merger *merger);

#endif
