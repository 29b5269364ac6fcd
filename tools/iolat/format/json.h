/* Between the model and Jansson. Only this folder includes it. */
#ifndef FORMAT_JSON_H
#define FORMAT_JSON_H

#include "model/result.h"

#include <jansson.h>
#include <stdio.h>

enum {
    RESULT_VERSION = 1,
    MOST_MEMBERS = 1000 /* of an object of facts */
};

/* A new value for facts of any shape, and so also for labels. */
json_t *shape_json(const struct shape *shape, const void *value);

/*
 * Fills in a value that was unknown. False, leaving it so, if the JSON has another type. A member
 * of a record that does not fit is kept as opaque text.
 */
bool shape_from_json(const struct shape *shape, void *value, json_t *json);

json_t *errnos_json(const struct series *series);

/* A string of any bytes: see as_utf8. */
json_t *json_text(const char *bytes);

/* A range's upper edge: null if it is open. */
json_t *json_edge(int64_t high_ns);

/* Writes a value on one line and in ASCII, and releases it. */
void write_json(FILE *out, json_t *value);

/* A member of an object: "" or 0 if it is missing or of another type. */
const char *get_text(const json_t *object, const char *name);
int64_t get_integer(const json_t *object, const char *name);
double get_number(const json_t *object, const char *name);

/* Frees what json_dumps returns. */
void json_release(void *memory);

#endif
