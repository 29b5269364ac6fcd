#include "model/result.h"

#include <stdlib.h>

const char *const result_status_names[RESULT_STATUSES] = {"complete", "running", "interrupted",
                                                          "failed"};

#define RECORD struct result
const struct shape sections_shape =
    SHAPE(SHAPE_SHEET, NESTED(findings, &warnings_shape), FIELD(command),
          NESTED(environment, &environment_shape), NESTED(workload, &workload_shape),
          NESTED(target, &target_shape), NESTED(slowest, &operations_shape),
          NESTED(unfinished, &operations_shape), NESTED(pacing, &pacing_shape),
          NESTED(sweep, &sweep_shape), NESTED(pauses, LIST_OF(&pause_shape)),
          NESTED(verdict, &verdict_shape), NESTED(verdicts, LIST_OF(&verdict_shape)),
          NESTED(registry, &registry_shape), NESTED(coverage, &coverage_shape),
          NESTED(trace, &trace_shape), NESTED(program, &program_shape), NESTED(clock, &clock_shape),
          NESTED(bench, &bench_shape), NESTED(merged, &merged_shape), FIELD(origins),
          NESTED(warnings, &warnings_shape));
#undef RECORD

struct result *result_new(void)
{
    return must(calloc(1, sizeof(struct result)));
}

static void copy_series(struct result *result, const struct series *from)
{
    struct series *series =
        result_add_series(result, labels_copy(from->labels), hist_copy(from->hist));
    shape_copy(&texts_shape, &series->description, &from->description);
    EACH(error, from->errors_by_errno)
        series_add_errors(series, error->name, error->count);
    EACH(interval, from->intervals)
        APPEND(series->intervals, (struct interval){interval->start_ns, interval->elapsed_ns,
                                                    interval->errors, hist_copy(interval->hist)});
    series_add_waits(series, from->waits);
    series->digest = digest_copy(from->digest);
    series->elapsed_ns = from->elapsed_ns;
    series->bytes = from->bytes;
    series->errors = from->errors;
    series->from_ns = from->from_ns;
    series->to_ns = from->to_ns;
}

struct result *result_copy(const struct result *result)
{
    struct result *copy = result_new();
    shape_copy(&sections_shape, copy, result);
    copy->identity = labels_copy(result->identity);
    copy->health = result->health;
    copy->status = result->status;
    copy->started_unix_ns = result->started_unix_ns;
    EACH(series, result->series)
        copy_series(copy, *series);
    return copy;
}

void result_free(struct result *result)
{
    if (!result)
        return;
    EACH(series, result->series)
        series_free(*series);
    free(result->series.items);
    index_clear(&result->index);
    labels_clear(&result->identity);
    shape_clear(&sections_shape, result);
    free(result);
}

struct series *result_add_series(struct result *result, struct labels labels, struct hist *hist)
{
    struct series *series = must(malloc(sizeof *series));
    *series = (struct series){.labels = labels, .hist = hist};
    index_add(&result->index, labels, result->series.count);
    APPEND(result->series, series);
    return series;
}

struct series *result_find(const struct result *result, struct labels labels)
{
    size_t place = result ? index_find(&result->index, labels) : NOWHERE;
    return place == NOWHERE ? NULL : result->series.items[place];
}

void result_reindex(struct result *result)
{
    index_clear(&result->index);
    for (size_t i = 0; i < result->series.count; i++)
        index_add(&result->index, result->series.items[i]->labels, i);
}

void result_warn(struct result *result, const char *code, const char *template, ...)
{
    va_list arguments;
    va_start(arguments, template);
    char *message = vformat(template, arguments);
    va_end(arguments);
    EACH(warning, result->warnings) {
        if (same_text(warning->code, code) && same_text(warning->message, message)) {
            free(message);
            return;
        }
    }
    APPEND(result->warnings, (struct warning){.code = copy_text(code), .message = message});
}

bool result_has_warning(const struct result *result, const char *code)
{
    return warnings_hold(result->warnings, code);
}

uint64_t result_operations(const struct result *result)
{
    uint64_t count = 0;
    EACH(series, result->series)
        count += series_summary(*series).count + (*series)->errors;
    return count;
}

struct whole result_lost(const struct result *result)
{
    return whole_sum(result->registry.lost, result->trace.lost);
}

const struct workload_facts *result_workload(const struct result *result, struct labels labels)
{
    static const struct workload_facts unknown;
    if (result->workload.beside && labels_hold(labels, "stream", result->workload.beside))
        return &unknown;
    EACH(part, result->workload.parts)
        if (labels_hold(labels, "part", part->name) || labels_hold(labels, "job", part->name))
            return part;
    return &result->workload;
}

char *result_fact(const struct result *result, struct labels labels, const char *name)
{
    const struct workload_facts *workload = result_workload(result, labels);
    char *fact = shape_fact(&workload_shape, workload, name);
    if (!fact && workload->name)
        fact = shape_fact(&workload_shape, &result->workload, name);
    fact = fact ? fact : shape_fact(&target_shape, &result->target, name);
    return fact ? fact : shape_fact(&environment_shape, &result->environment, name);
}
