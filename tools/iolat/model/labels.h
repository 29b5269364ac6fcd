/* Labels: values by name, in the order that they were set, in one block of memory. */
#ifndef MODEL_LABELS_H
#define MODEL_LABELS_H

#include "util/base.h"

#include <string.h>

/* All zeros is none. Names and values are UTF-8, and may be users' text. */
struct labels {
    char *text; /* each name and each value, with its NUL */
    size_t size;
};

struct label {
    const char *name;
    const char *value;
};

/* Moves to the next label; from all zeros, to the first. False at the end. */
static inline bool labels_next(struct labels labels, struct label *label)
{
    label->name = label->name ? label->value + strlen(label->value) + 1 : labels.text;
    if (!label->name || label->name == labels.text + labels.size)
        return false;
    label->value = label->name + strlen(label->name) + 1;
    return true;
}

/* NOLINTNEXTLINE(bugprone-macro-parentheses) */
#define EACH_LABEL(one, all) for (struct label one = {0}; labels_next(all, &one);)

/* Labels from names and values in turn. One whose value is NULL is left out. */
#define LABELS(...) labels_from((const char *[]){__VA_ARGS__, NULL})
struct labels labels_from(const char *const *words);

struct labels labels_copy(struct labels labels);
void labels_clear(struct labels *labels);

/* NULL if there is no such label. */
const char *labels_get(struct labels labels, const char *name);

/* Whether any label of this name has this value. */
bool labels_hold(struct labels labels, const char *name, const char *value);

/* Appends a label, even beside another of its name. Bytes that are not UTF-8 are escaped. */
void labels_add(struct labels *labels, const char *name, const char *value);

/* The same, unless there is one of that name, or the value is NULL. */
void labels_offer(struct labels *labels, const char *name, const char *value);

void labels_remove(struct labels *labels, const char *name);

/* Neither depends on the order. A hash is the same on every machine, and may be saved. */
bool labels_equal(struct labels a, struct labels b);
uint64_t labels_hash(struct labels labels);

#endif
