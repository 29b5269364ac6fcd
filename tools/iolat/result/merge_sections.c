#include "result/merge_sections.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_OPERATIONS = 10,
    MAX_WARNINGS = 100
};

static const char *const operation_lists[] = {"slowest", "unfinished"};

/* Lists of independent facts. Any other section is kept whole or not at all. */
static const char *const fact_sheets[] = {"environment", "workload", "target"};

static bool is_one_of(const char *name, const char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(name, names[i]) == 0)
            return true;
    return false;
}

const char *host_of(const struct result *result)
{
    return get_text(json_object_get(result->sections, "environment"), "host");
}

static char *setting_text(const json_t *value)
{
    if (json_is_number(value))
        return format("%.15g", json_number_value(value));
    return json_is_string(value) ? format("%.40s", json_string_value(value))
                                 : must(json_dumps(value, JSON_ENCODE_ANY));
}

static void note_difference(char **text, const char *name, const json_t *a, const json_t *b)
{
    bool same_number =
        json_is_number(a) && json_is_number(b) && json_number_value(a) == json_number_value(b);
    if (!a || !b || same_number || json_equal(a, b))
        return;
    char *values[] = {setting_text(a), setting_text(b)};
    char *longer = format("%s%s%s (%s and %s)", *text ? *text : "", *text ? ", " : "", name,
                          values[0], values[1]);
    free(values[0]);
    free(values[1]);
    free(*text);
    *text = longer;
}

static void note_workloads(char **text, const json_t *a, const json_t *b)
{
    static const char *const settings[] = {"engine",       "depth",   "jobs",   "block_size",
                                           "size",         "pattern", "cache",  "sync",
                                           "read_percent", "preset",  "writes", "latency"};
    for (size_t i = 0; i < LENGTH(settings); i++)
        note_difference(text, settings[i], json_object_get(a, settings[i]),
                        json_object_get(b, settings[i]));
    /* An unpaced run states no rate. */
    json_t *none = must(json_string("none"));
    const json_t *rates[] = {json_object_get(a, "rate"), json_object_get(b, "rate")};
    if (a && b)
        note_difference(text, "rate", rates[0] ? rates[0] : none, rates[1] ? rates[1] : none);
    json_decref(none);
}

char *method_differences(const struct result *a, const struct result *b)
{
    char *text = NULL;
    const json_t *ours = json_object_get(a->sections, "workload");
    const json_t *theirs = json_object_get(b->sections, "workload");
    note_difference(&text, "command", json_object_get(a->sections, "command"),
                    json_object_get(b->sections, "command"));
    note_workloads(&text, ours, theirs);
    const char *name;
    json_t *part;
    json_object_foreach(json_object_get(ours, "parts"), name, part)
        if (!text)
            note_workloads(&text, part, json_object_get(json_object_get(theirs, "parts"), name));
    return text;
}

bool has_warning(const struct result *result, const char *code)
{
    for (size_t i = 0; i < json_array_size(result->warnings); i++)
        if (strcmp(get_text(json_array_get(result->warnings, i), "code"), code) == 0)
            return true;
    return false;
}

/* A copy of a warning or a verdict, which says that its figures are one run's and not the sum's. */
static json_t *with_origin(json_t *finding, const struct result *run)
{
    json_t *copy = must(json_copy(finding));
    if (host_of(run)[0] && !json_object_get(run->sections, "merged"))
        json_take_text(
            copy, "message",
            format("First seen in a run on %s: %s", host_of(run), get_text(finding, "message")));
    return copy;
}

static void add_warnings(struct result *sum, const json_t *warnings, const struct result *run)
{
    size_t index;
    json_t *warning;
    json_array_foreach(warnings, index, warning)
        if (json_array_size(sum->warnings) < MAX_WARNINGS &&
            !has_warning(sum, get_text(warning, "code")))
            json_array_append_new(sum->warnings, with_origin(warning, run));
}

static void merge_warnings(struct result *sum, const struct result *input)
{
    json_t *earlier = sum->warnings;
    sum->warnings = must(json_array());
    add_warnings(sum, earlier, sum);
    json_decref(earlier);
    add_warnings(sum, input->warnings, input);

    char *differences = has_warning(sum, "mixed-workloads") ? NULL : method_differences(sum, input);
    if (differences)
        result_warn(sum, "mixed-workloads", "The inputs differ in %s.", differences);
    free(differences);
}

/* A copy of an operation that says where it ran, since the sum may no longer have one host. */
static json_t *with_host(json_t *operation, const char *host)
{
    json_t *copy = must(json_copy(operation));
    if (host[0] && !json_object_get(copy, "host"))
        json_object_set_new(copy, "host", json_text(host));
    return copy;
}

static void insert_if_slow(json_t *list, json_t *operation, const char *host)
{
    size_t place = place_by_latency(list, MAX_OPERATIONS, operation);
    if (place == MAX_OPERATIONS)
        return;
    json_array_insert_new(list, place, with_host(operation, host));
    json_array_remove(list, MAX_OPERATIONS);
}

static void add_slowest(json_t *list, const struct result *from, const char *name,
                        const struct selection *selection)
{
    size_t index;
    json_t *operation;
    json_array_foreach(json_object_get(from->sections, name), index, operation)
        if (selection_admits_operation(selection, operation, host_of(from)))
            insert_if_slow(list, operation, host_of(from));
}

static void merge_operations(struct result *sum, const struct result *input, const char *name,
                             const struct selection *selection)
{
    json_t *list = must(json_array());
    add_slowest(list, sum, name, selection);
    add_slowest(list, input, name, selection);
    if (json_array_size(list))
        json_object_set(sum->sections, name, list);
    json_decref(list);
}

static json_t *failed_verdict(const struct result *result)
{
    json_t *verdict = json_object_get(result->sections, "verdict");
    return strcmp(get_text(verdict, "outcome"), "fail") == 0 ? with_origin(verdict, result) : NULL;
}

static void keep_shared_members(json_t *ours, const json_t *theirs)
{
    const char *name;
    json_t *value;
    void *next;
    json_object_foreach_safe(ours, next, name, value)
    {
        if (!json_equal(value, json_object_get(theirs, name)))
            json_object_del(ours, name);
    }
}

static void keep_shared_sections(json_t *sections, const json_t *theirs)
{
    const char *name;
    json_t *section;
    void *next;
    json_object_foreach_safe(sections, next, name, section)
    {
        const json_t *other = json_object_get(theirs, name);
        if (is_one_of(name, fact_sheets, LENGTH(fact_sheets)) && json_is_object(other))
            keep_shared_members(section, other);
        else if (!is_one_of(name, operation_lists, LENGTH(operation_lists)) &&
                 !json_equal(section, other))
            json_object_del(sections, name);
    }
}

static void take_first(struct result *sum, const struct result *input,
                       const struct selection *selection)
{
    const char *name;
    json_t *section;
    json_array_extend(sum->warnings, input->warnings);
    json_object_foreach(input->sections, name, section) {
        if (!is_one_of(name, operation_lists, LENGTH(operation_lists)) || !json_is_array(section)) {
            result_set(sum, name, json_copy(section));
            continue;
        }
        size_t index;
        json_t *operation;
        json_t *list = must(json_array());
        json_array_foreach(section, index, operation)
            if (selection_admits_operation(selection, operation, host_of(input)))
                json_array_append(list, operation);
        result_set(sum, name, list);
    }
}

static int64_t runs_in(const struct result *result)
{
    return max64(
        1, min64(get_integer(json_object_get(result->sections, "merged"), "runs"), INT64_MAX / 2));
}

void merge_sections(struct result *sum, const struct result *input,
                    const struct selection *selection, size_t earlier_inputs)
{
    if (!earlier_inputs) {
        take_first(sum, input, selection);
        return;
    }
    json_int_t runs = runs_in(sum) + runs_in(input);
    merge_warnings(sum, input);
    for (size_t i = 0; i < LENGTH(operation_lists); i++)
        merge_operations(sum, input, operation_lists[i], selection);
    json_t *failure = failed_verdict(sum);
    failure = failure ? failure : failed_verdict(input);
    keep_shared_sections(sum->sections, input->sections);
    if (failure)
        result_set(sum, "verdict", failure);
    result_set(sum, "merged", json_pack("{sI}", "runs", runs));
}
