#include "analyse/steps.h"

#include "analyse/wording.h"
#include "util/units.h"

#include <math.h>
#include <stdlib.h>

static struct labels step_of(struct labels labels)
{
    struct labels step = labels_copy(labels);
    labels_remove(&step, "io_type");
    labels_remove(&step, "measure");
    labels_remove(&step, "stream");
    return step;
}

static bool is_of_step(struct labels labels, struct labels step)
{
    struct labels own = step_of(labels);
    bool equal = labels_equal(own, step);
    labels_clear(&own);
    return equal;
}

void steps_remove(struct result *result, struct labels step)
{
    size_t kept = 0;
    EACH(series, result->series) {
        if (is_of_step((*series)->labels, step))
            series_free(*series);
        else
            result->series.items[kept++] = *series;
    }
    result->series.count = kept;
    result_reindex(result);
    kept = 0;
    EACH(operation, result->slowest) {
        if (is_of_step(operation->labels, step))
            shape_clear(&operation_shape, operation);
        else
            result->slowest.items[kept++] = *operation;
    }
    result->slowest.count = kept;
}

const struct series *twin_of(const struct result *result, const struct series *series,
                             const char *name, const char *value)
{
    struct labels labels = labels_copy(series->labels);
    labels_remove(&labels, name);
    labels_add(&labels, name, value);
    const struct series *twin = result_find(result, labels);
    labels_clear(&labels);
    return twin;
}

bool is_part_of_commit(const struct result *result, const struct series *series)
{
    return (series_is(series, "io_type", "write") || series_is(series, "io_type", "fsync")) &&
           twin_of(result, series, "io_type", "commit");
}

bool is_echo(const struct result *result, const struct series *series)
{
    return series_is(series, "measure", "queued") ||
           (series_is(series, "measure", "response") &&
            twin_of(result, series, "measure", "service"));
}

double steps_capacity_per_s(const struct result *result, struct labels of_series)
{
    static const char *const types[] = {"read", "write", "commit"};
    struct labels labels = step_of(of_series);
    double per_s = 0;
    labels_remove(&labels, "rate");
    labels_offer(&labels, "part", "capacity");
    for (size_t i = 0; i < LENGTH(types); i++) {
        labels_remove(&labels, "io_type");
        labels_add(&labels, "io_type", types[i]);
        const struct series *series = result_find(result, labels);
        if (series && !is_part_of_commit(result, series))
            per_s += series_per_s(series);
    }
    labels_clear(&labels);
    return per_s;
}

bool is_neighbours(const struct result *result, const struct series *series)
{
    return result->workload.beside && labels_get(series->labels, "stream");
}

static struct sweep_step step_new(const struct result *result, struct labels labels)
{
    struct sweep_step step = {labels, .value = 0};
    EACH_LABEL(label, labels) {
        if (same_text(label.name, result->sweep.over))
            step.value = fmin(fmax(0, strtod(label.value, NULL)), 1e18);
        else if (!same_text(label.name, "part"))
            append_text(&step.curve, "%s%s=%s", step.curve ? " " : "", label.name, label.value);
    }
    return step;
}

static void step_add(struct sweep_step *step, const struct result *result,
                     const struct series *series)
{
    double bytes_per_s = series_bytes_per_s(series);
    if (is_neighbours(result, series)) {
        step->neighbour_bytes_per_s += bytes_per_s;
        return;
    }
    iolat_layout layout = hist_layout(series->hist);
    if (!step->hist) {
        step->first = series;
        step->hist = hist_empty(layout);
    }
    layout = iolat_layout_common(layout, hist_layout(step->hist));
    if (!iolat_layout_valid(layout) || !hist_add(&step->hist, series->hist, layout))
        return;
    step->per_s += series_per_s(series);
    step->bytes_per_s += bytes_per_s;
    step->types++;
}

/* In a step that was cut short, chance can have brought fewer arrivals. That leaves no backlog. */
static bool fell_behind(const struct sweep_step *step, const struct result *result)
{
    double read_percent = result->workload.read_percent.value;
    bool is_filtered_mix = read_percent > 0 && read_percent < 100 && step->types < 2;
    if (!step->hist || !same_text(result->sweep.over, "rate") || is_filtered_mix)
        return false;
    iolat_summary summary = step->hist->summary;
    double missing = (double)summary.count * (step->value / step->per_s - 1);
    return !keeps_up(step->per_s, step->value) && missing > 2 &&
           (missing > 4 * sqrt((double)summary.count + missing) ||
            (double)summary.max_ns > 0.5e9 * missing / step->value);
}

static void step_clear(struct sweep_step *step)
{
    labels_clear(&step->labels);
    free(step->curve);
    free(step->hist);
}

static int in_order(const void *left, const void *right)
{
    const struct sweep_step *a = left;
    const struct sweep_step *b = right;
    const char *parts[] = {labels_get(a->labels, "part"), labels_get(b->labels, "part")};
    int order = strverscmp(or_empty(a->curve), or_empty(b->curve));
    order = order ? order : same_text(parts[0], "again") - same_text(parts[1], "again");
    order = order ? order : strcmp(or_empty(parts[0]), or_empty(parts[1]));
    return order ? order : (a->value > b->value) - (a->value < b->value);
}

struct steps steps_of(const struct result *result)
{
    struct steps steps = {grown(NULL, 0, sizeof *steps.items), 0};
    struct index index = {0};
    EACH(item, result->series) {
        const struct series *series = *item;
        const char *measure = labels_get(series->labels, "measure");
        if ((measure && !same_text(measure, "response")) || series_is(series, "io_type", "fsync") ||
            is_part_of_commit(result, series) || !series->hist->summary.count ||
            series->elapsed_ns <= 0)
            continue;
        struct labels labels = step_of(series->labels);
        size_t place = index_find(&index, labels);
        if (place == NOWHERE) {
            place = APPEND(steps, step_new(result, labels));
            index_add(&index, labels, place);
        } else {
            labels_clear(&labels);
        }
        step_add(&steps.items[place], result, series);
    }
    index_clear(&index);

    size_t kept = 0;
    EACH(step, steps) {
        step->fell_behind = fell_behind(step, result);
        /* A sum that was not grouped by what was swept is no step. */
        bool is_named = !result->sweep.over || step->value > 0 || labels_get(step->labels, "part");
        if (step->hist && is_named)
            steps.items[kept++] = *step;
        else
            step_clear(step);
    }
    steps.count = kept;
    qsort(steps.items, kept, sizeof *steps.items, in_order);
    return steps;
}

void steps_clear(struct steps *steps)
{
    EACH(step, *steps)
        step_clear(step);
    free(steps->items);
    *steps = (struct steps){0};
}

void find_neighbour(const struct result *result, struct warnings *findings)
{
    struct steps steps = result->workload.beside ? steps_of(result) : (struct steps){0};
    if (steps.count == 2 && steps.items[1].neighbour_bytes_per_s > 0 &&
        twin_of(result, steps.items[0].first, "phase", "beside") &&
        labels_hold(steps.items[0].labels, "phase", "alone")) {
        const struct sweep_step *alone = &steps.items[0];
        const struct sweep_step *beside = &steps.items[1];
        uint64_t fewest = (uint64_t)min64((int64_t)alone->hist->summary.count,
                                          (int64_t)beside->hist->summary.count);
        bool has_tail = iolat_percentile_supported(fewest, 99);
        char *message = format(
            "Beside a %s that %s %s MB/s, p50 went from %s to %s, %s from %s to %s, and the rate "
            "from %s to %s a second.",
            result->workload.beside, same_text(result->workload.beside, "scan") ? "read" : "wrote",
            megabyte_words(beside->neighbour_bytes_per_s).text,
            time_words(hist_percentile(alone->hist, 50)).text,
            time_words(hist_percentile(beside->hist, 50)).text, has_tail ? "p99" : "the slowest",
            time_words(hist_percentile(alone->hist, has_tail ? 99 : 100)).text,
            time_words(hist_percentile(beside->hist, has_tail ? 99 : 100)).text,
            number_words(alone->per_s).text, number_words(beside->per_s).text);
        add_finding(findings, "neighbour", message);
    }
    steps_clear(&steps);
}
