/* Labels in formats that have columns, or no escape for control characters. */
#ifndef FORMATS_LABELS_H
#define FORMATS_LABELS_H

#include "result/result.h"

enum {
    STANDARD_LABELS = 4
};

/* A new array with the labels of each series, as relabel returns them: json_incref for no change.
 */
json_t *labels_of_all(const struct result *result, json_t *(*relabel)(json_t *labels));

/*
 * A new object that maps label names to distinct ones in snake_case, none of them in reserved,
 * which ends with NULL. It has pg_stat_io's four first, and then the others in order of
 * appearance.
 */
json_t *label_identifiers(const json_t *label_sets, const char *const *reserved);

/* A copy to free of UTF-8 text, with \xNN for each byte of a control character but line feed. */
char *without_controls(const char *text);

#endif
