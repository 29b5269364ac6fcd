#include "analyse/export.h"

#include <stdlib.h>

enum {
    MOST_TRANSIENTS = 100
};

static uint64_t higher(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

/* A figure that was read while it moved can be too low for once. The earlier one stands. */
static void hold_up(struct series *series, const struct series *earlier)
{
    struct hist *gained = hist_copy(series->hist);
    if (earlier->hist->summary.count && !hist_subtract(&gained, earlier->hist)) {
        free(series->hist);
        series->hist = hist_copy(earlier->hist);
    }
    free(gained);
    uint64_t errors = higher(series->errors, earlier->errors);
    EACH(error, earlier->errors_by_errno) {
        uint64_t count = series_errors_of(series, error->name);
        series_add_errors(series, error->name, higher(count, error->count) - count);
    }
    series->errors = errors;
    series->bytes = higher(series->bytes, earlier->bytes);
    for (size_t i = 0; series->waits && earlier->waits && i < CAUSES; i++)
        series->waits->ns[i].value = max64(series->waits->ns[i].value, earlier->waits->ns[i].value);
}

/* The labels with "(others)" for each file and process. */
static struct labels without_names(struct labels labels)
{
    struct labels general = {0};
    EACH_LABEL(label, labels) {
        bool names = same_text(label.name, "file") || same_text(label.name, "pid") ||
                     same_text(label.name, "process");
        labels_add(&general, label.name, names ? "(others)" : label.value);
    }
    return general;
}

/* The series under which another is exported. Once there is one, it is always the same. */
static struct series *home_of(struct exporter *exporter, const struct series *series)
{
    struct series *home = result_find(exporter->retired, series->labels);
    if (home)
        return home;
    struct labels labels = without_names(series->labels);
    if (!labels_equal(labels, series->labels) && exporter->transients < MOST_TRANSIENTS) {
        exporter->transients++;
        labels_clear(&labels);
        labels = labels_copy(series->labels);
    }
    home = result_find(exporter->retired, labels);
    if (!home)
        return result_add_series(exporter->retired, labels, hist_empty(hist_layout(series->hist)));
    labels_clear(&labels);
    return home;
}

static void add_to(struct series *sum, const struct series *series)
{
    iolat_layout layout = iolat_layout_common(hist_layout(sum->hist), hist_layout(series->hist));
    if (iolat_layout_valid(layout))
        hist_add(&sum->hist, series->hist, layout);
    series_add_tallies(sum, series);
}

static void take_in(struct exporter *exporter, const struct result *now)
{
    struct result *before = exporter->seen;
    struct result *seen = exporter->seen = result_copy(now);
    bool goes_on = before && before->started_unix_ns == now->started_unix_ns;
    EACH(series, seen->series) {
        uint64_t unnamed = (*series)->errors_by_errno.count ? 0 : (*series)->errors;
        (*series)->errors -= unnamed;
        if (unnamed)
            series_add_errors(*series, "unknown", unnamed);
    }
    for (size_t i = 0; before && i < before->series.count; i++) {
        const struct series *earlier = before->series.items[i];
        struct series *series = goes_on ? result_find(seen, earlier->labels) : NULL;
        if (series)
            hold_up(series, earlier);
        else
            add_to(home_of(exporter, earlier), earlier);
    }
    if (before && !goes_on)
        exporter->retired->registry.lost =
            whole_sum(exporter->retired->registry.lost, result_lost(before));
    result_free(before);
}

static struct result *totals(struct exporter *exporter)
{
    EACH(series, exporter->seen->series)
        home_of(exporter, *series);
    struct result *sum = result_copy(exporter->retired);
    shape_copy(&sections_shape, sum, exporter->seen);
    sum->identity = labels_copy(exporter->seen->identity);
    struct whole *lost = sum->trace.lost.known ? &sum->trace.lost : &sum->registry.lost;
    *lost = whole_sum(*lost, exporter->retired->registry.lost);
    EACH(series, exporter->seen->series)
        add_to(result_find(sum, home_of(exporter, *series)->labels), *series);
    return sum;
}

static void forget_counts(struct exporter *exporter)
{
    result_free(exporter->seen);
    result_free(exporter->retired);
    exporter->seen = exporter->retired = NULL;
    exporter->transients = 0;
}

/* Of what was there at the first look, it is known only that it came after the start. */
static struct result *with_health(struct exporter *exporter, struct result *sum, struct flag alive)
{
    struct health *health = &exporter->health;
    int64_t now_ns = wall_clock_ns();
    uint64_t count = result_operations(sum);
    if (count > exporter->count)
        health->counted_unix_ns =
            health->updated_unix_ns ? now_ns : exporter->seen->started_unix_ns;
    exporter->count = count;
    health->alive = (struct flag){alive.known || health->alive.known, alive.known && alive.value};
    health->updated_unix_ns = now_ns;
    health->period_ns = exporter->period_ns;
    sum->health = *health;
    return sum;
}

static struct result *current(struct exporter *exporter)
{
    return exporter->retired ? totals(exporter) : result_copy(exporter->seen);
}

struct result *export_advance(struct exporter *exporter, const struct result *now)
{
    if (!exporter->period_ns || !now->started_unix_ns || now->merged.runs.known ||
        same_text(now->command, "sweep")) {
        forget_counts(exporter);
        exporter->seen = result_copy(now);
    } else {
        if (!exporter->retired) {
            forget_counts(exporter);
            exporter->retired = result_new();
        }
        take_in(exporter, now);
    }
    return with_health(exporter, current(exporter), now->health.alive);
}

struct result *export_as_dead(struct exporter *exporter)
{
    if (!exporter->health.alive.known)
        return NULL;
    shape_clear(&operations_shape, &exporter->seen->unfinished);
    return with_health(exporter, current(exporter), FLAG(false));
}

void export_clear(struct exporter *exporter)
{
    forget_counts(exporter);
    *exporter = (struct exporter){0};
}
