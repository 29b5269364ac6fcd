/* A result as JSON. */
#ifndef RESULT_JSON_WRITE_H
#define RESULT_JSON_WRITE_H

#include "result/result.h"

#include <stdio.h>

void result_write_json(FILE *out, const struct result *result);

/* Any value, on one line and in ASCII. */
void write_json_value(FILE *out, const json_t *value);

/* A range's upper edge: null if it is open. */
json_t *json_edge(int64_t high_ns);

#endif
