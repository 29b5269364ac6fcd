#include "analyse/select.h"

#include "util/units.h"

#include <ctype.h>
#include <stdlib.h>

static char *trimmed(const char *text, size_t length)
{
    for (; length && isspace(*text & 0xff); length--)
        text++;
    while (length && isspace(text[length - 1] & 0xff))
        length--;
    char *copy = must(strndup(text, length));
    char *valid = as_utf8(copy);
    free(copy);
    return valid;
}

void selection_group_by(struct selection *selection, const char *names)
{
    selection->grouped = true;
    for (size_t length; *(names += strspn(names, ", \t\r\n")); names += length) {
        length = strcspn(names, ",");
        APPEND(selection->group_by, trimmed(names, length));
    }
}

bool selection_filter(struct selection *selection, const char *condition)
{
    const char *equals = strchr(condition, '=');
    bool negated = equals && equals > condition && equals[-1] == '!';
    if (!equals || equals - negated == condition)
        return false;
    struct labels *values = negated ? &selection->unwanted : &selection->wanted;
    char *name = trimmed(condition, (size_t)(equals - negated - condition));
    char *value = trimmed(equals + 1, strlen(equals + 1));
    labels_add(values, name, value);
    /* A label can itself begin or end with a space. */
    labels_add(values, name, equals + 1);
    long double bytes = 0;
    bool is_size = strcmp(name, "size") == 0 || strcmp(name, "block_size") == 0;
    if (is_size && !parse_quantity(value, QUANTITY_SIZE, &bytes)) {
        free(value);
        labels_add(values, name, value = format("%.0Lf", bytes));
    }
    long double rate = 0;
    if (strcmp(name, "rate") == 0 && !parse_quantity(value, QUANTITY_NUMBER, &rate)) {
        free(value);
        labels_add(values, name, value = format("%.15Lg", rate));
    }
    free(value);
    free(name);
    return true;
}

void selection_clear(struct selection *selection)
{
    texts_clear(&selection->group_by);
    labels_clear(&selection->wanted);
    labels_clear(&selection->unwanted);
    selection->grouped = false;
}

bool selection_mentions(const struct selection *selection, const char *name)
{
    return texts_hold(selection->group_by, name) || labels_get(selection->wanted, name) ||
           labels_get(selection->unwanted, name);
}

bool selection_is_active(const struct selection *selection)
{
    return selection->grouped || selection->wanted.size || selection->unwanted.size;
}

/* To free. An operation's process is the label of a series that is split by process. */
static char *own_value(struct labels labels, const struct operation *operation, const char *name)
{
    const char *label = labels_get(labels, name);
    if (label || !operation || (strcmp(name, "pid") != 0 && strcmp(name, "process") != 0))
        return copy_text(label);
    return shape_fact(&operation_shape, operation, name);
}

static char *value_of(const struct result *result, struct labels labels,
                      const struct operation *operation, const char *name)
{
    char *value = own_value(labels, operation, name);
    return value ? value : result_fact(result, labels, name);
}

static bool passes(const struct selection *selection, const struct result *result,
                   struct labels labels, const struct operation *operation)
{
    const struct labels filters[] = {selection->wanted, selection->unwanted};
    bool passed = true;
    for (size_t i = 0; i < LENGTH(filters); i++) {
        EACH_LABEL(filter, filters[i]) {
            char *value = passed ? value_of(result, labels, operation, filter.name) : NULL;
            if (passed && (value || !operation))
                passed = labels_hold(filters[i], filter.name, or_empty(value)) == (i == 0);
            free(value);
        }
    }
    return passed;
}

bool selection_admits(const struct selection *selection, const struct result *result,
                      struct labels labels)
{
    return passes(selection, result, labels, NULL);
}

bool selection_admits_operation(const struct selection *selection, const struct result *result,
                                const struct operation *operation)
{
    return passes(selection, result, operation->labels, operation);
}

/* Higher for each label that they share, and lower for each that it lacks; 0 if one differs. */
static int64_t fit(const struct operation *operation, const struct series *series)
{
    int64_t score = 1000;
    EACH_LABEL(label, series->labels) {
        char *value = own_value(operation->labels, operation, label.name);
        bool differs = value && strcmp(value, label.value) != 0;
        score += value ? 1000 : -1;
        free(value);
        if (differs)
            return 0;
    }
    return score;
}

bool has_series_for(const struct result *result, const struct operation *operation)
{
    EACH(series, result->series)
        if (fit(operation, *series))
            return true;
    return false;
}

/* An operation has labels that its group may not, and lacks some, such as measure. */
int64_t *oldest_in_flight(const struct result *result)
{
    size_t count = result->series.count;
    int64_t *ages_ns = must(calloc(count * 2 + 1, sizeof *ages_ns));
    int64_t *fits = ages_ns + count;
    EACH(operation, result->unfinished) {
        int64_t best = 1;
        for (size_t i = 0; i < count; i++)
            best = max64(best, fits[i] = fit(operation, result->series.items[i]));
        for (size_t i = 0; i < count; i++)
            if (fits[i] == best)
                ages_ns[i] = max64(ages_ns[i], operation->latency_ns.value);
    }
    return ages_ns;
}

/* A neighbour's operations are other work, and those beside it are not those alone. */
static bool is_of_neighbour_run(const struct result *result, const char *name)
{
    return result->workload.beside && (strcmp(name, "phase") == 0 || strcmp(name, "stream") == 0);
}

struct labels selection_group(const struct selection *selection, const struct result *result,
                              struct labels labels)
{
    if (!selection->grouped)
        return labels_copy(labels);
    struct labels group = {0};
    /* Each level of a stack of devices serves the same operations again. */
    bool of_device = labels_hold(labels, "layer", "device");
    EACH_LABEL(label, labels)
        if ((of_device && strcmp(label.name, "device") == 0) ||
            strcmp(label.name, "io_type") == 0 || strcmp(label.name, "measure") == 0 ||
            strcmp(label.name, "layer") == 0 || is_of_neighbour_run(result, label.name) ||
            texts_hold(selection->group_by, label.name))
            labels_add(&group, label.name, label.value);
    EACH(name, selection->group_by) {
        char *fact = labels_get(group, *name) ? NULL : result_fact(result, labels, *name);
        labels_offer(&group, *name, fact);
        free(fact);
    }
    return group;
}

enum {
    MOST_SIGHTED_BYTES = 600,
    EXAMPLES = 8
};

static void sight_value(struct sightings *seen, const struct result *result, struct labels labels,
                        const char *name)
{
    int examples = 0;
    EACH_LABEL(label, seen->values)
        examples += strcmp(label.name, name) == 0;
    char *value = examples < EXAMPLES ? value_of(result, labels, NULL, name) : NULL;
    if (value && !labels_hold(seen->values, name, value))
        labels_add(&seen->values, name, value);
    free(value);
}

static void sight_facts(struct sightings *seen, const struct result *result, struct labels labels)
{
    const struct shape *sheets[] = {&environment_shape, &workload_shape, &target_shape};
    for (size_t i = 0; i < LENGTH(sheets); i++) {
        for (const struct field *field = sheets[i]->fields; field->name; field++) {
            char *fact = result_fact(result, labels, field->name);
            labels_offer(&seen->facts, field->name, fact);
            free(fact);
        }
    }
}

void sightings_add(struct sightings *seen, const struct selection *selection,
                   const struct result *result)
{
    EACH(series, result->series) {
        struct labels labels = (*series)->labels;
        if (!seen->any_series)
            sight_facts(seen, result, labels);
        seen->any_series = true;
        seen->any_admitted = seen->any_admitted || selection_admits(selection, result, labels);
        EACH_LABEL(label, labels)
            if (seen->own.size < MOST_SIGHTED_BYTES)
                labels_offer(&seen->own, label.name, "");
        EACH(name, selection->group_by)
            if (!labels_get(seen->values, *name))
                sight_value(seen, result, labels, *name);
        EACH_LABEL(filter, selection->wanted)
            sight_value(seen, result, labels, filter.name);
        EACH_LABEL(filter, selection->unwanted)
            sight_value(seen, result, labels, filter.name);
    }
}

const char *sightings_lack(const struct sightings *seen, const struct selection *selection)
{
    EACH(name, selection->group_by)
        if (!labels_get(seen->values, *name) && !labels_get(seen->own, *name))
            return *name;
    const struct labels filters[] = {selection->wanted, selection->unwanted};
    for (size_t i = 0; i < LENGTH(filters); i++)
        EACH_LABEL(filter, filters[i])
            if (!labels_get(seen->values, filter.name) && !labels_get(seen->own, filter.name))
                return filter.name;
    return NULL;
}

void sightings_clear(struct sightings *seen)
{
    labels_clear(&seen->own);
    labels_clear(&seen->values);
    labels_clear(&seen->facts);
    *seen = (struct sightings){0};
}
