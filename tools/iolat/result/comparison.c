#include "result/comparison.h"

#include "result/change.h"
#include "result/merge_sections.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *const side_letters[] = {"A", "B"};

bool gates_set(struct gates *gates, struct gate gate)
{
    size_t place = 0;
    while (place < gates->count && gates->items[place].percent < gate.percent)
        place++;
    if (place == gates->count || gates->items[place].percent != gate.percent) {
        if (gates->count == MAX_GATES)
            return false;
        memmove(gates->items + place + 1, gates->items + place,
                (gates->count++ - place) * sizeof gate);
    }
    gates->items[place] = gate;
    return true;
}

struct side side_new(const char *name, const struct gates *gates, const struct selection *selection)
{
    return (struct side){name, gates, selection, merger_new(selection),
                         .spreads = must(json_object())};
}

/* The spreads of a series are a list with [runs, mean, squares] for each gate. */
static struct spread spread_at(const json_t *spreads, size_t gate)
{
    struct spread spread = {0};
    json_unpack(json_array_get(spreads, gate), "[fff]", &spread.runs, &spread.mean,
                &spread.squares);
    return spread;
}

static void add_to_spreads(struct side *side, const struct series *series)
{
    char *key = labels_key(series->labels);
    json_t *updated = must(json_array());
    for (size_t i = 0; i < side->gates->count; i++) {
        struct spread spread = spread_at(json_object_get(side->spreads, key), i);
        spread_add(&spread, hist_percentile(series->hist, side->gates->items[i].percent));
        json_array_append_new(updated,
                              json_pack("[fff]", spread.runs, spread.mean, spread.squares));
    }
    json_object_set_new(side->spreads, key, updated);
    free(key);
}

const char *side_add(struct side *side, const struct result *run)
{
    const char *problem = merger_add(side->merger, run);
    struct result *selected = problem ? NULL : result_select(run, side->selection);
    for (size_t i = 0; selected && i < selected->series_count; i++)
        if (iolat_hist_count(selected->series[i]->hist))
            add_to_spreads(side, selected->series[i]);
    side->runs += selected && selected->series_count;
    result_free(selected);
    return problem;
}

void side_finish(struct side *side)
{
    if (side->merger)
        side->sum = merger_finish(side->merger);
    side->merger = NULL;
}

void side_free(struct side *side)
{
    side_finish(side);
    result_free(side->sum);
    json_decref(side->spreads);
}

static struct metric *add_metric(struct pair *pair, const char *name, double before, double after)
{
    struct metric *metric = &pair->metrics[pair->metric_count++];
    *metric = (struct metric){.value = {before, after}, .threshold_percent = NAN};
    metric->change_percent = before == after ? 0 : (after - before) * 100 / before;
    snprintf(metric->name, sizeof metric->name, "%s", name);
    return metric;
}

static double rate_of(const struct series *series)
{
    return series->elapsed_ns
               ? (double)iolat_hist_count(series->hist) * 1e9 / (double)series->elapsed_ns
               : NAN;
}

static double percentile_of(const iolat_hist *hist, double percent)
{
    return iolat_percentile_supported(iolat_hist_count(hist), percent)
               ? (double)hist_percentile(hist, percent)
               : NAN;
}

static double max_of(const iolat_hist *hist)
{
    return iolat_hist_count(hist) ? (double)iolat_hist_summary(hist).max_ns : NAN;
}

static enum outcome judge(const struct metric *metric, const struct sample samples[2],
                          double percent)
{
    double factor = 1 + metric->threshold_percent / 100;
    /* With no margin, a rise that is surely 1% and by chance 100% would count as sure. */
    double margin = (factor - 1) / 4;
    if (isnan(metric->threshold_percent))
        return OUTCOME_SHOWN;
    if (isnan(metric->change_percent))
        return OUTCOME_TOO_FEW;
    if (metric->change_percent > 0 && metric->change_percent >= metric->threshold_percent)
        return surely_higher(&samples[1], &samples[0], percent, margin) ? OUTCOME_REGRESSION
                                                                        : OUTCOME_NOISE;
    bool fell = metric->value[1] * factor <= metric->value[0];
    return fell && surely_higher(&samples[0], &samples[1], percent, margin) ? OUTCOME_IMPROVED
                                                                            : OUTCOME_OK;
}

static void add_percentile(struct comparison *comparison, struct pair *pair, size_t index)
{
    struct gate gate = comparison->sides[0]->gates->items[index];
    struct sample samples[2];
    for (size_t side = 0; side < 2; side++) {
        char *key = labels_key(pair->series[side]->labels);
        json_t *spreads = json_object_get(comparison->sides[side]->spreads, key);
        samples[side] =
            (struct sample){pair->series[side], pair->hist[side], spread_at(spreads, index)};
        free(key);
    }
    char *name = format("p%.10g", gate.percent);
    struct metric *metric = add_metric(pair, name, percentile_of(pair->hist[0], gate.percent),
                                       percentile_of(pair->hist[1], gate.percent));
    free(name);
    metric->threshold_percent = gate.threshold_percent;
    metric->outcome = judge(metric, samples, gate.percent);
    if (metric->outcome > comparison->outcome)
        comparison->outcome = metric->outcome;
}

static void add_pair(struct comparison *comparison, const struct series *before,
                     const struct series *after, iolat_layout layout)
{
    struct pair *pair = &comparison->pairs[comparison->pair_count++];
    *pair = (struct pair){.series = {before, after}};
    for (size_t side = 0; side < 2; side++)
        pair->hist[side] = must(iolat_hist_fold(pair->series[side]->hist, layout));
    if (!iolat_layout_equal(iolat_hist_layout(before->hist), iolat_hist_layout(after->hist)))
        result_warn(comparison->notes, "layouts-folded",
                    "A and B have different bucket layouts, and were folded to the coarser one.");

    add_metric(pair, "rate", rate_of(before), rate_of(after))->is_rate = true;
    for (size_t i = 0; i < comparison->sides[0]->gates->count; i++)
        add_percentile(comparison, pair, i);
    add_metric(pair, "max", max_of(before->hist), max_of(after->hist));
}

/* An unpaced run's latency is what a paced run calls its service time. */
static char *pairing_key(const struct series *series)
{
    json_t *labels = must(json_copy(series->labels));
    if (strcmp(get_text(labels, "measure"), "service") == 0)
        json_object_del(labels, "measure");
    char *key = labels_key(labels);
    json_decref(labels);
    return key;
}

static void pair_up(struct comparison *comparison)
{
    const struct result *before = comparison->sides[0]->sum;
    const struct result *after = comparison->sides[1]->sum;
    json_t *places = must(json_object());
    for (size_t i = after->series_count; i-- > 0;) {
        char *key = pairing_key(after->series[i]);
        json_object_set_new(places, key, json_integer((json_int_t)i + 1));
        free(key);
    }
    for (size_t i = 0; i < before->series_count; i++) {
        char *key = pairing_key(before->series[i]);
        int64_t place = get_integer(places, key);
        json_object_del(places, key);
        free(key);
        if (!place)
            continue;
        const struct series *match = after->series[place - 1];
        iolat_layout layout = iolat_layout_common(iolat_hist_layout(before->series[i]->hist),
                                                  iolat_hist_layout(match->hist));
        if (iolat_layout_valid(layout))
            add_pair(comparison, before->series[i], match, layout);
    }
    json_decref(places);
}

static void warn_about_side(struct comparison *comparison, size_t side)
{
    enum {
        MOST_WARNINGS = 100
    };
    const struct result *sum = comparison->sides[side]->sum;
    const char *letter = side_letters[side];
    if (sum->series_count > comparison->pair_count)
        result_warn(comparison->notes, "unmatched-series",
                    "%zu of the %zu series of %s had no match in %s.",
                    sum->series_count - comparison->pair_count, sum->series_count, letter,
                    side_letters[!side]);
    if (sum->status != RESULT_COMPLETE)
        result_warn(comparison->notes, "incomplete-run", "A run of %s has the status %s.", letter,
                    result_status_names[sum->status]);
    double errors = 0;
    for (size_t i = 0; i < sum->series_count; i++)
        if (strcmp(get_text(sum->series[i]->labels, "measure"), "service") != 0)
            errors += (double)sum->series[i]->errors;
    if (errors > 0)
        result_warn(comparison->notes, "failed-operations",
                    "%.0f operations of %s failed, and are in no histogram.", errors, letter);
    for (size_t i = 0; i < json_array_size(sum->warnings) && i < MOST_WARNINGS; i++) {
        const json_t *warning = json_array_get(sum->warnings, i);
        result_warn(comparison->notes, get_text(warning, "code"), "In %s: %s", letter,
                    get_text(warning, "message"));
    }
}

/* Operations that failed or hung are in no histogram, so the percentiles can look healthy. */
static const char *breakdown_of(const struct result *sum)
{
    if (sum->status == RESULT_FAILED)
        return "was ended by an error";
    return has_warning(sum, "unfinished") ? "ended with an operation stuck" : NULL;
}

struct comparison compare_sides(const struct side *before, const struct side *after)
{
    struct comparison comparison = {
        .sides = {before, after},
        .pairs = must(calloc(before->sum->series_count + 1, sizeof(struct pair))),
        .notes = result_new(),
    };
    char *differences = method_differences(before->sum, after->sum);
    if (differences)
        result_warn(comparison.notes, "different-workloads",
                    "A and B were not measured the same way: they differ in %s.", differences);
    free(differences);
    pair_up(&comparison);
    warn_about_side(&comparison, 0);
    warn_about_side(&comparison, 1);
    comparison.breakdown = breakdown_of(before->sum) ? NULL : breakdown_of(after->sum);
    if (comparison.breakdown)
        comparison.outcome = OUTCOME_REGRESSION;
    return comparison;
}

void comparison_free(struct comparison *comparison)
{
    for (size_t i = 0; i < comparison->pair_count; i++) {
        iolat_hist_free(comparison->pairs[i].hist[0]);
        iolat_hist_free(comparison->pairs[i].hist[1]);
    }
    free(comparison->pairs);
    result_free(comparison->notes);
}
