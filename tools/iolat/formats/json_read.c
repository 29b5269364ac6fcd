#include "formats/json_read.h"

#include "formats/json_buckets.h"
#include "util/terminal.h"

#include <inttypes.h>
#include <string.h>

enum {
    MAX_STRINGS = 64 /* labels of a series, or parts of its description */
};

bool is_saved_result(const json_t *document)
{
    return strcmp(get_text(document, "format"), "iolat-result") == 0;
}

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
            json_array_append(series->description, json_array_get(description.value, i));
    return true;
}

static bool read_errors(const struct place *object, struct series *series)
{
    struct place by_errno = member_of(object, "errors_by_errno");
    int64_t total = 0;
    if (!allow_member(object, "errors", &total) || !allow_type(&by_errno, JSON_OBJECT))
        return false;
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
           read_histogram(object, interval->hist);
}

static bool read_intervals(const struct place *object, struct series *series, int64_t *budget_bytes)
{
    struct place intervals = member_of(object, "intervals");
    if (!allow_type(&intervals, JSON_ARRAY))
        return false;
    uint64_t count_left = iolat_hist_count(series->hist);
    uint64_t errors_left = series->errors;
    for (size_t i = 0; i < json_array_size(intervals.value); i++) {
        struct place item = item_of(&intervals, i);
        iolat_hist *hist = budgeted_hist(&item, INTERVAL_LAYOUT, budget_bytes);
        if (!hist)
            return false;
        series_add_interval(series, (struct interval){.hist = hist});
        if (!read_interval(&item, &series->intervals[i]))
            return false;
        if (__builtin_sub_overflow(count_left, iolat_hist_count(hist), &count_left) ||
            __builtin_sub_overflow(errors_left, series->intervals[i].errors, &errors_left))
            return refuse(&item, "the intervals up to here hold more than their series does");
    }
    return true;
}

static bool read_series(const struct place *object, struct result *result, int64_t *budget_bytes)
{
    struct place labels = member_of(object, "labels");
    iolat_layout layout;
    if (!require_type(object, JSON_OBJECT) || !check_labels(&labels) ||
        !read_layout(object, &layout))
        return false;
    iolat_hist *hist = budgeted_hist(object, layout, budget_bytes);
    if (!hist)
        return false;
    struct series *series = result_add_series(result, json_incref(labels.value), hist);
    return read_histogram(object, hist) && read_description(object, series) &&
           allow_member(object, "elapsed_ns", &series->elapsed_ns) &&
           allow_member(object, "bytes", (int64_t *)&series->bytes) &&
           read_errors(object, series) && read_intervals(object, series, budget_bytes);
}

static bool read_all_series(const struct place *document, struct result *result)
{
    struct place list = member_of(document, "series");
    int64_t budget_bytes = HISTOGRAM_BUDGET_BYTES;
    bool good = require_type(&list, JSON_ARRAY);
    for (size_t i = 0; good && i < json_array_size(list.value); i++) {
        struct place item = item_of(&list, i);
        good = read_series(&item, result, &budget_bytes);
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
    return is_absent(&status) || refuse(&status, "it is not complete, interrupted or failed");
}

static bool read_warnings(const struct place *document, struct result *result)
{
    struct place warnings = member_of(document, "warnings");
    bool good = allow_type(&warnings, JSON_ARRAY);
    for (size_t i = 0; good && i < json_array_size(warnings.value); i++) {
        struct place warning = item_of(&warnings, i);
        good = require_type(&warning, JSON_OBJECT);
        json_array_append(result->warnings, warning.value);
    }
    return good;
}

struct result *read_saved_result(const struct place *document)
{
    static const char *const typed[] = {"format",   "version", "status",
                                        "warnings", "series",  "started_unix_ns"};
    struct result *result = result_new();
    if (!check_version(document) || !read_status(document, result) ||
        !allow_member(document, "started_unix_ns", &result->started_unix_ns) ||
        !read_warnings(document, result) || !read_all_series(document, result)) {
        result_free(result);
        return NULL;
    }
    json_object_update(result->sections, document->value);
    for (size_t i = 0; i < LENGTH(typed); i++)
        json_object_del(result->sections, typed[i]);
    return result;
}
