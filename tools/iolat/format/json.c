#include "format/json.h"

#include <math.h>
#include <stdlib.h>

json_t *json_text(const char *bytes)
{
    char *valid = as_utf8(bytes);
    json_t *string = must(json_string_nocheck(valid));
    free(valid);
    return string;
}

json_t *json_edge(int64_t high_ns)
{
    return high_ns == IOLAT_OPEN_END ? json_null() : json_integer(high_ns);
}

json_t *errnos_json(const struct series *series)
{
    json_t *counts = must(json_object());
    EACH(error, series->errors_by_errno)
        json_object_set_new(counts, error->name, json_integer((json_int_t)error->count));
    return counts;
}

void write_json(FILE *out, json_t *value)
{
    json_dumpf(must(value), out, JSON_ENCODE_ANY | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(15));
    json_decref(value);
}

const char *get_text(const json_t *object, const char *name)
{
    return or_empty(json_string_value(json_object_get(object, name)));
}

/* Tools that hold numbers as doubles write 171367.0 and 1.8e+18. */
static struct whole whole_from(const json_t *json)
{
    if (json_is_integer(json))
        return WHOLE(json_integer_value(json));
    bool fits = json_is_real(json) && fabs(json_real_value(json)) < 0x1p63;
    return (struct whole){fits, fits ? llround(json_real_value(json)) : 0};
}

int64_t get_integer(const json_t *object, const char *name)
{
    return whole_from(json_object_get(object, name)).value;
}

double get_number(const json_t *object, const char *name)
{
    return json_number_value(json_object_get(object, name));
}

/* NOLINTBEGIN(misc-no-recursion): as deep as the shapes */

/*
 * An operation's labels stand beside its fields. One that has the name of a field goes into the
 * member "labels", so that neither is lost.
 */
static void add_labels(json_t *object, const struct shape *shape, const void *record,
                       const struct field *field)
{
    json_t *clashing = must(json_object());
    EACH_LABEL(label, *(const struct labels *)field_in(record, field)) {
        bool clashes = shape_field(shape, label.name) ||
                       labels_get(*(const struct labels *)record, label.name);
        json_object_set_new(clashes ? clashing : object, label.name, json_string(label.value));
    }
    if (json_object_size(clashing))
        json_object_set(object, field->name, clashing);
    json_decref(clashing);
}

static json_t *record_json(const struct shape *shape, const void *record)
{
    json_t *object = must(json_object());
    for (const struct field *field = shape->fields; field->name; field++) {
        if (field->shape->kind == SHAPE_LABELS)
            add_labels(object, shape, record, field);
        else if (shape_is_known(field->shape, field_in(record, field)))
            json_object_set_new(object, field->name,
                                shape_json(field->shape, field_in(record, field)));
    }
    EACH_LABEL(member, *(const struct labels *)record)
        if (!json_object_get(object, member.name))
            json_object_set_new(object, member.name,
                                json_loads(member.value, JSON_DECODE_ANY, NULL));
    return object;
}

static json_t *list_json(const struct shape *shape, const void *list)
{
    json_t *all = must(shape->kind == SHAPE_NAMED ? json_object() : json_array());
    for (size_t i = 0; i < ((const struct any_list *)list)->count; i++) {
        json_t *item = shape_json(shape->item, item_in(shape, list, i));
        if (shape->kind == SHAPE_NAMED) {
            json_object_set(all, get_text(item, shape->item->fields->name), item);
            json_object_del(item, shape->item->fields->name);
        } else {
            json_array_append(all, item);
        }
        json_decref(item);
    }
    return all;
}

json_t *shape_json(const struct shape *shape, const void *value)
{
    json_t *object;
    switch (shape->kind) {
    case SHAPE_TEXT:
        return json_text(*(char *const *)value);
    case SHAPE_WHOLE:
        return json_integer(((const struct whole *)value)->value);
    case SHAPE_REAL:
        return json_real(((const struct real *)value)->value);
    case SHAPE_FLAG:
        return json_boolean(((const struct flag *)value)->value);
    case SHAPE_LABELS:
        object = must(json_object());
        EACH_LABEL(label, *(const struct labels *)value)
            json_object_set_new(object, label.name, json_string(label.value));
        return object;
    default:
        return shape->item ? list_json(shape, value) : record_json(shape, value);
    }
}

static bool read_labels(struct labels *labels, json_t *object)
{
    const char *name;
    json_t *value;
    json_object_foreach(object, name, value)
        if (!json_is_string(value))
            return false;
    json_object_foreach(object, name, value)
        labels_offer(labels, name, json_string_value(value));
    return json_is_object(object);
}

static void read_record(const struct shape *shape, void *record, json_t *object)
{
    const struct field *labels = shape->fields->shape->kind == SHAPE_LABELS ? shape->fields : NULL;
    const char *name;
    json_t *value;
    json_object_foreach(object, name, value) {
        const struct field *field = shape_field(shape, name);
        if (!field && labels && json_is_string(value)) {
            labels_offer(field_in(record, labels), name, json_string_value(value));
        } else if (!field || !shape_from_json(field->shape, field_in(record, field), value)) {
            char *opaque = must(json_dumps(value, JSON_ENCODE_ANY | JSON_COMPACT));
            labels_add(record, name, opaque);
            json_release(opaque);
        }
    }
}

static bool read_list(const struct shape *shape, void *list, json_t *all)
{
    bool fits = shape->kind == SHAPE_NAMED ? json_is_object(all) : json_is_array(all);
    if (fits)
        ((struct any_list *)list)->items = grown(NULL, 0, shape->item->size);
    for (size_t i = 0; fits && i < json_array_size(all); i++)
        fits = shape_from_json(shape->item, shape_append(shape, list), json_array_get(all, i));
    for (void *at = json_object_iter(all); fits && at; at = json_object_iter_next(all, at)) {
        void *item = shape_append(shape, list);
        const char *name = json_object_iter_key(at);
        fits = shape_from_json(shape->item, item, json_object_iter_value(at));
        shape_copy(&text_shape, field_in(item, shape->item->fields), &name);
    }
    if (!fits)
        shape_clear(shape, list);
    return fits;
}

bool shape_from_json(const struct shape *shape, void *value, json_t *json)
{
    if (shape->kind != SHAPE_NAMED && json_object_size(json) > MOST_MEMBERS)
        return false;
    switch (shape->kind) {
    case SHAPE_TEXT:
        *(char **)value = copy_text(json_string_value(json));
        break;
    case SHAPE_WHOLE:
        *(struct whole *)value = whole_from(json);
        break;
    case SHAPE_REAL:
        *(struct real *)value = (struct real){json_is_number(json), json_number_value(json)};
        break;
    case SHAPE_FLAG:
        *(struct flag *)value = (struct flag){json_is_boolean(json), json_is_true(json)};
        break;
    case SHAPE_LABELS:
        return read_labels(value, json);
    default:
        if (shape->item)
            return read_list(shape, value, json);
        read_record(shape, value, json);
        return json_is_object(json);
    }
    return shape_is_known(shape, value);
}

/* NOLINTEND(misc-no-recursion) */
