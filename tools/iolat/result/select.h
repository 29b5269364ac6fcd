/*
 * Choosing series by their labels, and merging the chosen ones exactly.
 *
 * A result's host counts as the label "host" of each series that has none of its own. Nothing is
 * ever added across io_type or measure.
 */
#ifndef RESULT_SELECT_H
#define RESULT_SELECT_H

#include "result/result.h"

/* All zeros selects every series, and keeps every label. */
struct selection {
    json_t *group_by; /* an array of the label names to keep; NULL keeps them all */
    json_t *wanted;   /* by label name, an array of values, one of which a series must have */
    json_t *unwanted; /* likewise, values that it must not have */
};

/* Adds names, with commas between them, to the labels to keep. "" keeps io_type and measure. */
void selection_group_by(struct selection *selection, const char *names);

/* Adds "name=value" or "name!=value"; false if the text is neither. A missing label is "". */
bool selection_filter(struct selection *selection, const char *condition);

void selection_clear(struct selection *selection);

/* Whether it groups or filters by this label. */
bool selection_mentions(const struct selection *selection, const char *name);

/* Whether labels, measured on a host ("" if unknown), pass the filters. */
bool selection_admits(const struct selection *selection, const json_t *labels, const char *host);

/* The same for one operation, which passes each filter on a member that it lacks. */
bool selection_admits_operation(const struct selection *selection, const json_t *operation,
                                const char *host);

/* Whether an operation agrees with each label of a series that it has as a member. */
bool operation_is_of(const json_t *operation, const struct series *series);

/* The labels of the group that a series falls in, as a new reference. */
json_t *selection_group(const struct selection *selection, json_t *labels, const char *host);

/* Text, to free, that is equal for equal labels, in whatever order they come. */
char *labels_key(const json_t *labels);

/*
 * A new result, with the series that pass the filters, merged by group, in order of appearance.
 * NULL only if a group cannot be merged: see merger_add in merge.h, which takes many results.
 */
struct result *result_select(const struct result *result, const struct selection *selection);

#endif
