#include "result/result.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

const char *const result_status_names[3] = {"complete", "interrupted", "failed"};

struct result *result_new(void)
{
    struct result *result = must(calloc(1, sizeof *result));
    result->warnings = must(json_array());
    result->sections = must(json_object());
    return result;
}

static void series_free(struct series *series)
{
    for (size_t i = 0; i < series->interval_count; i++)
        iolat_hist_free(series->intervals[i].hist);
    free(series->intervals);
    iolat_hist_free(series->hist);
    json_decref(series->labels);
    json_decref(series->description);
    json_decref(series->errors_by_errno);
    free(series);
}

void result_free(struct result *result)
{
    if (!result)
        return;
    for (size_t i = 0; i < result->series_count; i++)
        series_free(result->series[i]);
    free(result->series);
    json_decref(result->warnings);
    json_decref(result->sections);
    free(result);
}

/* Makes room for one more item, doubling whenever the count is a power of two. */
static void *grow(void *items, size_t count, size_t item_size)
{
    if (items && (count & (count - 1)))
        return items;
    return must(reallocarray(items, count ? count * 2 : 1, item_size));
}

struct series *result_add_series(struct result *result, json_t *labels, iolat_hist *hist)
{
    struct series *series = must(malloc(sizeof *series));
    *series = (struct series){
        .labels = must(labels),
        .description = must(json_array()),
        .hist = must(hist),
        .errors_by_errno = must(json_object()),
    };
    result->series = grow(result->series, result->series_count, sizeof(struct series *));
    result->series[result->series_count++] = series;
    return series;
}

void series_add_interval(struct series *series, struct interval interval)
{
    series->intervals = grow(series->intervals, series->interval_count, sizeof interval);
    series->intervals[series->interval_count++] = interval;
}

void series_add_errors(struct series *series, const char *errno_name, uint64_t count)
{
    uint64_t total = (uint64_t)get_integer(series->errors_by_errno, errno_name) + count;
    json_object_set_new(series->errors_by_errno, errno_name, json_integer((json_int_t)total));
    series->errors += count;
}

void result_warn(struct result *result, const char *code, const char *template, ...)
{
    va_list arguments;
    va_start(arguments, template);
    char *message = vformat(template, arguments);
    va_end(arguments);
    json_t *warning =
        must(json_pack("{soso}", "code", json_text(code), "message", json_text(message)));
    free(message);

    for (size_t i = 0; i < json_array_size(result->warnings); i++) {
        if (json_equal(json_array_get(result->warnings, i), warning)) {
            json_decref(warning);
            return;
        }
    }
    json_array_append_new(result->warnings, warning);
}

void result_set(struct result *result, const char *name, json_t *value)
{
    json_object_set_new(result->sections, name, must(value));
}

size_t place_by_latency(const json_t *operations, size_t most, const json_t *operation)
{
    int64_t latency_ns = get_integer(operation, "latency_ns");
    size_t place = json_array_size(operations) < most ? json_array_size(operations) : most;
    while (place && get_integer(json_array_get(operations, place - 1), "latency_ns") < latency_ns)
        place--;
    return place;
}

json_t *json_text(const char *bytes)
{
    json_t *string = json_string(bytes);
    if (string)
        return string;
    char *escaped = must(malloc(strlen(bytes) * 4 + 1));
    char *end = escaped;
    for (const unsigned char *byte = (const unsigned char *)bytes; *byte; byte++)
        end += sprintf(end, *byte < 0x80 ? "%c" : "\\x%02x", *byte);
    string = must(json_stringn(escaped, (size_t)(end - escaped)));
    free(escaped);
    return string;
}

void json_take_text(json_t *object, const char *name, char *text)
{
    if (text)
        json_object_set_new(object, name, json_text(text));
    free(text);
}

const char *get_text(const json_t *object, const char *name)
{
    const char *text = json_string_value(json_object_get(object, name));
    return text ? text : "";
}

int64_t get_integer(const json_t *object, const char *name)
{
    return json_integer_value(json_object_get(object, name));
}

double get_number(const json_t *object, const char *name)
{
    return json_number_value(json_object_get(object, name));
}

iolat_hist *hist_new(iolat_layout layout)
{
    return must(iolat_hist_new(layout));
}

int64_t hist_percentile(const iolat_hist *hist, double percent)
{
    int64_t ns = 0;
    iolat_hist_percentile(hist, percent, &ns);
    return ns;
}
