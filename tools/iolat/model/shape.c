#include "model/shape.h"

#include <inttypes.h>
#include <stdlib.h>

const struct shape text_shape = {SHAPE_TEXT, sizeof(char *), NULL, NULL};
const struct shape whole_shape = {SHAPE_WHOLE, sizeof(struct whole), NULL, NULL};
const struct shape real_shape = {SHAPE_REAL, sizeof(struct real), NULL, NULL};
const struct shape flag_shape = {SHAPE_FLAG, sizeof(struct flag), NULL, NULL};
const struct shape labels_shape = {SHAPE_LABELS, sizeof(struct labels), NULL, NULL};
const struct shape texts_shape = {SHAPE_LIST, sizeof(struct texts), &text_shape, NULL};
const struct shape wholes_shape = {SHAPE_LIST, sizeof(struct wholes), &whole_shape, NULL};

/* NOLINTBEGIN(misc-no-recursion): as deep as the shapes */

static size_t count_of(const struct shape *shape, const void *value)
{
    return shape->item ? ((const struct any_list *)value)->count : 0;
}

/* A record begins with labels: its unknown members. */
static bool begins_with_labels(const struct shape *shape)
{
    return shape->fields || shape->kind == SHAPE_LABELS;
}

const struct field *shape_field(const struct shape *shape, const char *name)
{
    for (const struct field *field = shape->fields; field->name; field++)
        if (strcmp(field->name, name) == 0)
            return field;
    return NULL;
}

void *shape_append(const struct shape *shape, void *list)
{
    struct any_list *items = list;
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a list's shape has an item */
    items->items = grown(items->items, items->count, shape->item->size);
    return memset(item_in(shape, list, items->count++), 0, shape->item->size);
}

void shape_clear(const struct shape *shape, void *value)
{
    for (const struct field *field = shape->fields; field && field->name; field++)
        shape_clear(field->shape, field_in(value, field));
    for (size_t i = 0; i < count_of(shape, value); i++)
        shape_clear(shape->item, item_in(shape, value, i));
    if (begins_with_labels(shape))
        labels_clear(value);
    else if (shape->item)
        free(((struct any_list *)value)->items);
    else if (shape->kind == SHAPE_TEXT)
        free(*(char **)value);
    if (!shape->fields)
        memset(value, 0, shape->size);
}

void shape_copy(const struct shape *shape, void *to, const void *from)
{
    shape_clear(shape, to);
    if (begins_with_labels(shape))
        *(struct labels *)to = labels_copy(*(const struct labels *)from);
    else if (shape->item && shape_is_known(shape, from))
        ((struct any_list *)to)->items = grown(NULL, 0, shape->item->size);
    else if (shape->kind == SHAPE_TEXT)
        *(char **)to = copy_text(*(char *const *)from);
    else if (!shape->item)
        memcpy(to, from, shape->size);
    for (const struct field *field = shape->fields; field && field->name; field++)
        shape_copy(field->shape, field_in(to, field), field_in(from, field));
    for (size_t i = 0; i < count_of(shape, from); i++)
        shape_copy(shape->item, shape_append(shape, to), item_in(shape, from, i));
}

bool shape_is_known(const struct shape *shape, const void *value)
{
    for (const struct field *field = shape->fields; field && field->name; field++)
        if (shape_is_known(field->shape, field_in(value, field)))
            return true;
    if (begins_with_labels(shape))
        return ((const struct labels *)value)->size;
    if (shape->item)
        return ((const struct any_list *)value)->items;
    /* Each kind of number begins with whether it is known. */
    return shape->kind == SHAPE_TEXT ? *(char *const *)value != NULL : *(const bool *)value;
}

static char *text_of(const struct shape *shape, const void *value)
{
    if (!shape_is_known(shape, value))
        return NULL;
    switch (shape->kind) {
    case SHAPE_TEXT:
        return as_utf8(*(char *const *)value);
    case SHAPE_WHOLE:
        return format("%" PRId64, ((const struct whole *)value)->value);
    case SHAPE_REAL:
        return format("%.15g", ((const struct real *)value)->value);
    case SHAPE_FLAG:
        return copy_text(((const struct flag *)value)->value ? "true" : "false");
    default:
        return NULL;
    }
}

bool shape_equal(const struct shape *shape, const void *a, const void *b)
{
    for (const struct field *field = shape->fields; field && field->name; field++)
        if (!shape_equal(field->shape, field_in(a, field), field_in(b, field)))
            return false;
    if (begins_with_labels(shape))
        return labels_equal(*(const struct labels *)a, *(const struct labels *)b);
    if (count_of(shape, a) != count_of(shape, b))
        return false;
    for (size_t i = 0; i < count_of(shape, a); i++)
        if (!shape_equal(shape->item, item_in(shape, a, i), item_in(shape, b, i)))
            return false;
    char *texts[] = {text_of(shape, a), text_of(shape, b)};
    bool equal = same_text(texts[0], texts[1]);
    free(texts[0]);
    free(texts[1]);
    return equal;
}

static void keep_shared_labels(struct labels *labels, struct labels other)
{
    struct labels shared = {0};
    EACH_LABEL(label, *labels)
        if (labels_hold(other, label.name, label.value))
            labels_add(&shared, label.name, label.value);
    labels_clear(labels);
    *labels = shared;
}

void shape_keep_shared(const struct shape *shape, void *value, const void *other)
{
    if (shape->kind == SHAPE_SHEET) {
        keep_shared_labels(value, *(const struct labels *)other);
        for (const struct field *field = shape->fields; field->name; field++)
            shape_keep_shared(field->shape, field_in(value, field), field_in(other, field));
        return;
    }
    bool same_names =
        shape->kind == SHAPE_NAMED && count_of(shape, value) == count_of(shape, other);
    for (size_t i = 0; same_names && i < count_of(shape, value); i++) {
        const struct field *name = shape->item->fields;
        same_names = shape_equal(name->shape, field_in(item_in(shape, value, i), name),
                                 field_in(item_in(shape, other, i), name));
    }
    for (size_t i = 0; same_names && i < count_of(shape, value); i++)
        shape_keep_shared(shape->item, item_in(shape, value, i), item_in(shape, other, i));
    if (!same_names && shape_is_known(shape, value) && !shape_equal(shape, value, other))
        shape_clear(shape, value);
}

/* NOLINTEND(misc-no-recursion) */

char *shape_fact(const struct shape *shape, const void *record, const char *name)
{
    const struct field *field = shape_field(shape, name);
    char *text = field ? text_of(field->shape, field_in(record, field)) : NULL;
    /* Where a number was expected, fio can have a range, such as "4k-64k". */
    const char *opaque = text ? NULL : labels_get(*(const struct labels *)record, name);
    if (!opaque)
        return text;
    bool quoted = opaque[0] == '"';
    return must(strndup(opaque + quoted, strlen(opaque) - 2 * (size_t)quoted));
}
