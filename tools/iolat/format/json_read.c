#include "format/json_read.h"

#include "format/json_buckets.h"
#include "util/terminal.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    MAX_STRINGS = 64 /* labels of a series, or parts of its description */
};

static bool check_labels(const struct place *labels)
{
    const char *name;
    json_t *value;
    if (!require_type(labels, JSON_OBJECT))
        return false;
    if (json_object_size(labels->value) > MAX_STRINGS)
        return refuse(labels, "there are more than %d", MAX_STRINGS);
    json_object_foreach(labels->value, name, value)
        if (!require_type(&(struct place){value, labels, name, 0}, JSON_STRING))
            return false;
    return true;
}

static bool read_description(const struct place *object, struct series *series)
{
    struct place description = member_of(object, "description");
    if (!allow_type(&description, JSON_ARRAY))
        return false;
    if (json_array_size(description.value) > MAX_STRINGS)
        return refuse(&description, "it has more than %d parts", MAX_STRINGS);
    for (size_t i = 0; i < json_array_size(description.value); i++)
        if (json_is_string(json_array_get(description.value, i)))
            APPEND(series->description,
                   copy_text(json_string_value(json_array_get(description.value, i))));
    return true;
}

static bool read_errors(const struct place *object, struct series *series)
{
    struct place by_errno = member_of(object, "errors_by_errno");
    int64_t total = 0;
    if (!allow_member(object, "errors", &total) || !allow_type(&by_errno, JSON_OBJECT))
        return false;
    if (json_object_size(by_errno.value) > MOST_MEMBERS)
        return refuse(&by_errno, "there are more than %d", MOST_MEMBERS);
    const char *name;
    json_t *value;
    json_object_foreach(by_errno.value, name, value) {
        int64_t count = 0;
        if (!require_member(&by_errno, name, &count))
            return false;
        if ((uint64_t)count > (uint64_t)total - series->errors)
            return refuse(&by_errno, "its counts add up to more than errors");
        series_add_errors(series, name, (uint64_t)count);
    }
    series->errors = (uint64_t)total;
    return true;
}

static bool read_interval(const struct place *object, struct interval *interval)
{
    return require_type(object, JSON_OBJECT) &&
           require_member(object, "start_ns", &interval->start_ns) &&
           require_member(object, "elapsed_ns", &interval->elapsed_ns) &&
           allow_member(object, "errors", (int64_t *)&interval->errors) &&
           (interval->hist = read_histogram(object, INTERVAL_LAYOUT, true));
}

static bool read_intervals(const struct place *object, struct series *series)
{
    struct place intervals = member_of(object, "intervals");
    if (!allow_type(&intervals, JSON_ARRAY))
        return false;
    uint64_t count_left = series->hist->summary.count;
    uint64_t errors_left = series->errors;
    for (size_t i = 0; i < json_array_size(intervals.value); i++) {
        struct place item = item_of(&intervals, i);
        struct interval interval = {0};
        if (!read_interval(&item, &interval))
            return false;
        APPEND(series->intervals, interval);
        if (__builtin_sub_overflow(count_left, interval.hist->summary.count, &count_left) ||
            __builtin_sub_overflow(errors_left, interval.errors, &errors_left))
            return refuse(&item, "the intervals up to here hold more than their series does");
    }
    return true;
}

/* Only a run that has ended has an exact sum. A sum of results can hold any kind. */
static bool was_live(const json_t *document)
{
    const char *status = get_text(document, "status");
    return json_object_get(document, "registry") || json_object_get(document, "trace") ||
           json_object_get(document, "merged") || (status[0] && strcmp(status, "complete") != 0);
}

static bool read_series(const struct place *object, struct result *result)
{
    struct place labels_place = member_of(object, "labels");
    struct labels labels = {0};
    iolat_layout layout = IOLAT_LAYOUT_PRECISE;
    bool is_digest = json_object_get(object->value, "percentile_bounds");
    if (!require_type(object, JSON_OBJECT) || !check_labels(&labels_place) ||
        (!is_digest && !read_layout(object, &layout)))
        return false;
    struct hist *hist =
        is_digest ? hist_empty(layout)
                  : read_histogram(object, layout, was_live(object->parent->parent->value));
    if (!hist)
        return false;
    shape_from_json(&labels_shape, &labels, labels_place.value);
    struct series *series = result_add_series(result, labels, hist);
    if (is_digest && !(series->digest = read_digest(object)))
        return false;
    struct waits waits = {0};
    if (shape_from_json(&waits_shape, &waits, json_object_get(object->value, "waits_ns")))
        series_add_waits(series, &waits);
    shape_clear(&waits_shape, &waits);
    return read_description(object, series) &&
           allow_member(object, "elapsed_ns", &series->elapsed_ns) &&
           allow_member(object, "bytes", (int64_t *)&series->bytes) &&
           read_errors(object, series) && read_intervals(object, series);
}

static bool read_all_series(const struct place *document, struct documents *documents,
                            struct result *result)
{
    struct place list = member_of(document, "series");
    bool good = require_type(&list, JSON_ARRAY);
    for (size_t i = 0; good && i < json_array_size(list.value); i++) {
        struct place item = item_of(&list, i);
        good = read_series(&item, result);
    }
    for (size_t i = 0; good && documents->in_series; i++) {
        struct place item = {documents_next_series(documents, document->value), &list, NULL, i};
        good = item.value ? read_series(&item, result) : !documents->failed;
        json_decref(item.value);
    }
    return good;
}

static bool check_version(const struct place *document)
{
    int64_t version = 0;
    if (!require_member(document, "version", &version))
        return false;
    if (version == RESULT_VERSION)
        return true;
    refuse(document,
           "it is an iolat-result of version %" PRId64 ", and this iolat reads version %d", version,
           RESULT_VERSION);
    if (version > RESULT_VERSION)
        hint("a newer iolat wrote it; upgrade to read it");
    return false;
}

static bool read_status(const struct place *document, struct result *result)
{
    struct place status = member_of(document, "status");
    for (size_t i = 0; i < LENGTH(result_status_names); i++) {
        if (strcmp(get_text(document->value, "status"), result_status_names[i]) == 0) {
            result->status = (enum result_status)i;
            return true;
        }
    }
    return is_absent(&status) ||
           refuse(&status, "it is not complete, running, interrupted or failed");
}

static bool read_sections(const struct place *document, struct result *result)
{
    static const char *const others[] = {"format", "version", "status", "series",
                                         "started_unix_ns"};
    struct place warnings = member_of(document, "warnings");
    bool good = allow_type(&warnings, JSON_ARRAY);
    for (size_t i = 0; good && i < json_array_size(warnings.value); i++) {
        struct place warning = item_of(&warnings, i);
        good = require_type(&warning, JSON_OBJECT);
    }
    json_t *sections = must(json_copy(document->value));
    for (size_t i = 0; i < LENGTH(others); i++)
        json_object_del(sections, others[i]);
    good = good && (shape_from_json(&sections_shape, result, sections) ||
                    refuse(document, "it has more than %d members", MOST_MEMBERS));
    json_decref(sections);
    return good;
}

struct result *read_saved_result(const struct place *document, struct documents *documents)
{
    struct result *result = result_new();
    if (check_version(document) && read_all_series(document, documents, result) &&
        read_status(document, result) &&
        allow_member(document, "started_unix_ns", &result->started_unix_ns) &&
        read_sections(document, result))
        return result;
    result_free(result);
    return NULL;
}
