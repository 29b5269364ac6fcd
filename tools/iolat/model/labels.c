#include "model/labels.h"

#include <stdlib.h>

struct labels labels_from(const char *const *words)
{
    struct labels labels = {0};
    for (; words[0]; words += 2)
        labels_offer(&labels, words[0], words[1]);
    return labels;
}

struct labels labels_copy(struct labels labels)
{
    if (!labels.size)
        return (struct labels){0};
    return (struct labels){memcpy(must(malloc(labels.size)), labels.text, labels.size),
                           labels.size};
}

void labels_clear(struct labels *labels)
{
    free(labels->text);
    *labels = (struct labels){0};
}

const char *labels_get(struct labels labels, const char *name)
{
    EACH_LABEL(label, labels)
        if (strcmp(label.name, name) == 0)
            return label.value;
    return NULL;
}

bool labels_hold(struct labels labels, const char *name, const char *value)
{
    EACH_LABEL(label, labels)
        if (strcmp(label.name, name) == 0 && strcmp(label.value, value) == 0)
            return true;
    return false;
}

void labels_add(struct labels *labels, const char *name, const char *value)
{
    const char *words[] = {name, value};
    for (size_t i = 0; i < LENGTH(words); i++) {
        char *escaped = is_utf8(words[i], strlen(words[i])) ? NULL : as_utf8(words[i]);
        const char *word = escaped ? escaped : words[i];
        size_t size = strlen(word) + 1;
        labels->text = must(realloc(labels->text, labels->size + size));
        memcpy(labels->text + labels->size, word, size);
        labels->size += size;
        free(escaped);
    }
}

void labels_offer(struct labels *labels, const char *name, const char *value)
{
    if (value && !labels_get(*labels, name))
        labels_add(labels, name, value);
}

void labels_remove(struct labels *labels, const char *name)
{
    const char *value = labels_get(*labels, name);
    if (!value)
        return;
    size_t start = (size_t)(value - labels->text) - strlen(name) - 1;
    size_t end = (size_t)(value - labels->text) + strlen(value) + 1;
    memmove(labels->text + start, labels->text + end, labels->size - end);
    labels->size -= end - start;
}

bool labels_equal(struct labels a, struct labels b)
{
    if (a.size != b.size || !a.size || memcmp(a.text, b.text, a.size) == 0)
        return a.size == b.size;
    EACH_LABEL(label, a)
        if (!labels_hold(b, label.name, label.value))
            return false;
    return true;
}

/* The sum over the labels of FNV-1a, each stirred so that alike labels do not cancel. */
uint64_t labels_hash(struct labels labels)
{
    uint64_t sum = 0;
    EACH_LABEL(label, labels) {
        uint64_t hash = UINT64_C(0xcbf29ce484222325);
        for (const char *byte = label.name; byte < label.value || *byte; byte++)
            hash = (hash ^ (*byte & 0xff)) * UINT64_C(0x100000001b3);
        hash = (hash ^ hash >> 32) * UINT64_C(0x9e3779b97f4a7c15);
        sum += hash ^ hash >> 29;
    }
    return sum;
}
