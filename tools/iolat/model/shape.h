/*
 * What a struct of facts holds, as a table. Copying, comparing and saving are written once, on
 * that.
 *
 * Every fact can be unknown, and all zeros is that: NULL text, a number that is not known, a list
 * with no items pointer. A record begins with the members that this version does not know, or that
 * had another type than it expects, each as opaque text.
 */
#ifndef MODEL_SHAPE_H
#define MODEL_SHAPE_H

#include "model/labels.h"

struct whole {
    bool known;
    int64_t value;
};

struct real {
    bool known;
    double value;
};

struct flag {
    bool known;
    bool value;
};

#define WHOLE(number) ((struct whole){true, (int64_t)(number)})
#define REAL(number) ((struct real){true, (double)(number)})
#define FLAG(truth) ((struct flag){true, (truth)})

/* Of two counts. It is known if either is. */
static inline struct whole whole_sum(struct whole a, struct whole b)
{
    int64_t sum;
    return (struct whole){a.known || b.known,
                          __builtin_add_overflow(a.value, b.value, &sum) ? INT64_MAX : sum};
}

struct wholes LIST(struct whole);

enum shape_kind {
    SHAPE_TEXT, /* char * */
    SHAPE_WHOLE,
    SHAPE_REAL,
    SHAPE_FLAG,
    SHAPE_LABELS,
    SHAPE_RECORD,
    SHAPE_SHEET, /* a record whose facts are independent: a sum keeps those that its parts share */
    SHAPE_LIST,
    SHAPE_NAMED, /* a list of sheets, each of which has its name as its first field */
};

struct field {
    const char *name;
    size_t offset;
    const struct shape *shape;
};

struct shape {
    enum shape_kind kind;
    size_t size;
    const struct shape *item;
    const struct field *fields; /* up to one with no name */
};

/* How every list is laid out. */
struct __attribute__((may_alias)) any_list LIST(char);

extern const struct shape text_shape, whole_shape, real_shape, flag_shape, labels_shape,
    texts_shape, wholes_shape;

/* For tables of fields, with RECORD defined as the struct. A member's type picks its shape. */
/* clang-format off */
#define FIELD_AS(name, member) {name, offsetof(RECORD, member), _Generic(((RECORD *)0)->member, \
    char *: &text_shape, struct whole: &whole_shape, struct real: &real_shape, \
    struct flag: &flag_shape, struct labels: &labels_shape, struct texts: &texts_shape, \
    struct wholes: &wholes_shape)}
#define FIELD(member) FIELD_AS(#member, member)
#define NESTED(member, shape) {#member, offsetof(RECORD, member), (shape)}
#define SHAPE(kind, ...) {kind, sizeof(RECORD), NULL, (const struct field[]){__VA_ARGS__, {0}}}
#define LIST_OF(item) (&(const struct shape){SHAPE_LIST, sizeof(struct any_list), (item), NULL})
/* clang-format on */

static inline void *field_in(const void *record, const struct field *field)
{
    return (char *)record + field->offset;
}

static inline void *item_in(const struct shape *shape, const void *list, size_t index)
{
    return ((const struct any_list *)list)->items + index * shape->item->size;
}

/* NULL if the record has no such field. */
const struct field *shape_field(const struct shape *shape, const char *name);

/* Appends an item with nothing known, and returns it. */
void *shape_append(const struct shape *shape, void *list);

/* Frees what the value holds, and makes it unknown. */
void shape_clear(const struct shape *shape, void *value);

/* Replaces what to holds. */
void shape_copy(const struct shape *shape, void *to, const void *from);

bool shape_is_known(const struct shape *shape, const void *value);
bool shape_equal(const struct shape *shape, const void *a, const void *b);

/* Forgets what the other value does not agree on. */
void shape_keep_shared(const struct shape *shape, void *value, const void *other);

/* A record's text, number or flag as a label's value, to free. NULL if it is not known. */
char *shape_fact(const struct shape *shape, const void *record, const char *name);

#endif
