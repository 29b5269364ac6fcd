/* Checked access to a JSON document, with refusals that name the file and the place in it. */
#ifndef FORMAT_PLACE_H
#define FORMAT_PLACE_H

#include "format/json.h"

/* A value, and the way to it. The root has no parent, and its name is the file's. */
struct place {
    json_t *value; /* NULL if it is missing */
    const struct place *parent;
    const char *name; /* NULL for an item of an array */
    size_t index;
};

static inline struct place member_of(const struct place *object, const char *name)
{
    return (struct place){json_object_get(object->value, name), object, name, 0};
}

static inline struct place item_of(const struct place *array, size_t index)
{
    return (struct place){json_array_get(array->value, index), array, NULL, index};
}

/* Missing, or null. */
static inline bool is_absent(const struct place *place)
{
    return !place->value || json_is_null(place->value);
}

/* Prints "cannot read FILE: series[0].count: ...", and returns false. */
PRINTF(2) bool refuse(const struct place *place, const char *template, ...);

/* Each of these returns true, or refuses. An optional value that is absent changes nothing. */
bool require_type(const struct place *place, json_type type);
bool allow_type(const struct place *place, json_type type);
bool require_count(const struct place *place, int64_t *count); /* a whole number, 0 or more */
bool require_member(const struct place *object, const char *name, int64_t *count);
bool allow_member(const struct place *object, const char *name, int64_t *count);

#endif
