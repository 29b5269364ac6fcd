#include "result/select.h"

#include "result/merge.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static json_t *trimmed(const char *text, size_t length)
{
    for (; length && isspace(*text & 0xff); length--)
        text++;
    while (length && isspace(text[length - 1] & 0xff))
        length--;
    char *copy = must(strndup(text, length));
    json_t *string = json_text(copy);
    free(copy);
    return string;
}

static bool holds(const json_t *strings, const char *text)
{
    for (size_t i = 0; i < json_array_size(strings); i++)
        if (strcmp(json_string_value(json_array_get(strings, i)), text) == 0)
            return true;
    return false;
}

void selection_group_by(struct selection *selection, const char *names)
{
    if (!selection->group_by)
        selection->group_by = must(json_array());
    for (size_t length; *(names += strspn(names, ", \t\r\n")); names += length) {
        length = strcspn(names, ",");
        json_array_append_new(selection->group_by, trimmed(names, length));
    }
}

bool selection_filter(struct selection *selection, const char *condition)
{
    const char *equals = strchr(condition, '=');
    bool negated = equals && equals > condition && equals[-1] == '!';
    if (!equals || equals - negated == condition)
        return false;
    json_t **table = negated ? &selection->unwanted : &selection->wanted;
    if (!*table)
        *table = must(json_object());
    json_t *name = trimmed(condition, (size_t)(equals - negated - condition));
    if (!json_object_get(*table, json_string_value(name)))
        json_object_set_new(*table, json_string_value(name), json_array());
    json_t *values = json_object_get(*table, json_string_value(name));
    json_array_append_new(values, trimmed(equals + 1, strlen(equals + 1)));
    /* A label can itself begin or end with a space. */
    json_array_append_new(values, json_text(equals + 1));
    json_decref(name);
    return true;
}

void selection_clear(struct selection *selection)
{
    json_decref(selection->group_by);
    json_decref(selection->wanted);
    json_decref(selection->unwanted);
    *selection = (struct selection){0};
}

bool selection_mentions(const struct selection *selection, const char *name)
{
    return holds(selection->group_by, name) || json_object_get(selection->wanted, name) ||
           json_object_get(selection->unwanted, name);
}

enum {
    DIGITS_SIZE = 24
};

/* NULL if there is no such label. An operation's pid is a number, which is written into digits. */
static const char *label_value(const json_t *labels, const char *host, const char *name,
                               char digits[DIGITS_SIZE])
{
    if (json_is_integer(json_object_get(labels, name))) {
        snprintf(digits, DIGITS_SIZE, "%" PRId64, get_integer(labels, name));
        return digits;
    }
    const char *value = json_string_value(json_object_get(labels, name));
    return !value && host[0] && strcmp(name, "host") == 0 ? host : value;
}

static bool passes(const struct selection *selection, const json_t *labels, const char *host,
                   bool missing_passes)
{
    json_t *const tables[] = {selection->wanted, selection->unwanted};
    for (size_t i = 0; i < LENGTH(tables); i++) {
        const char *name;
        json_t *values;
        json_object_foreach(tables[i], name, values) {
            char digits[DIGITS_SIZE];
            const char *value = label_value(labels, host, name, digits);
            if ((value || !missing_passes) && holds(values, value ? value : "") != (i == 0))
                return false;
        }
    }
    return true;
}

bool selection_admits(const struct selection *selection, const json_t *labels, const char *host)
{
    return passes(selection, labels, host, false);
}

bool selection_admits_operation(const struct selection *selection, const json_t *operation,
                                const char *host)
{
    return passes(selection, operation, host, true);
}

bool operation_is_of(const json_t *operation, const struct series *series)
{
    const char *name;
    json_t *label;
    json_object_foreach(series->labels, name, label) {
        char digits[DIGITS_SIZE];
        const char *value = label_value(operation, "", name, digits);
        if (value && strcmp(value, json_string_value(label)) != 0)
            return false;
    }
    return true;
}

json_t *selection_group(const struct selection *selection, json_t *labels, const char *host)
{
    if (!selection->group_by)
        return json_incref(labels);
    json_t *group = must(json_object());
    const char *name;
    json_t *value;
    json_object_foreach(labels, name, value)
        if (strcmp(name, "io_type") == 0 || strcmp(name, "measure") == 0 ||
            holds(selection->group_by, name))
            json_object_set(group, name, value);
    if (host[0] && holds(selection->group_by, "host") && !json_object_get(group, "host"))
        json_object_set_new(group, "host", json_text(host));
    return group;
}

char *labels_key(const json_t *labels)
{
    return must(json_dumps(labels, JSON_COMPACT | JSON_SORT_KEYS));
}

struct result *result_select(const struct result *result, const struct selection *selection)
{
    struct merger *merger = merger_new(selection);
    const char *problem = merger_add(merger, result);
    struct result *selected = merger_finish(merger);
    if (!problem)
        return selected;
    result_free(selected);
    return NULL;
}
