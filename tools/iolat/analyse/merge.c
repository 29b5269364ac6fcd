#include "analyse/merge.h"

#include "analyse/merge_sections.h"
#include "analyse/order.h"
#include "analyse/origins.h"
#include "analyse/timeline.h"

#include <stdlib.h>

/* What goes with a series of the sum. */
struct group {
    struct timeline *timeline;
    struct labels method; /* of the first that was added, if the selection may add unlike ones */
    size_t undated_logs;
};

struct merger {
    const struct selection *selection;
    settings ignored;
    settings added; /* to the labels of some series, to keep it apart */
    settings owned; /* that some series had as a label of its own */
    struct result *sum;
    struct groups LIST(struct group) groups;
    struct origins origins;
    size_t inputs;
    bool filtered;
    bool folded;
    iolat_layout coarsest;
};

static const char too_many[] = "the total would pass 2^63";

struct merger *merger_new(const struct selection *selection, settings ignored)
{
    struct merger *merger = must(malloc(sizeof *merger));
    *merger = (struct merger){selection, ignored, .sum = result_new(),
                              .groups.items = grown(NULL, 0, sizeof(struct group))};
    return merger;
}

static struct labels key_of(const struct merger *merger, const struct result *input,
                            struct labels labels)
{
    struct labels key = selection_group(merger->selection, input, labels);
    if (!merger->selection->grouped)
        method_add(&key, input, labels, merger->ignored);
    return key;
}

size_t merger_place(const struct merger *merger, const struct result *input, struct labels labels)
{
    struct labels key = key_of(merger, input, labels);
    size_t place = index_find(&merger->sum->index, key);
    labels_clear(&key);
    return place;
}

/* The user has asked for this sum, and is told what went into it. */
static void notice_mixture(struct merger *merger, struct group *group, bool is_first,
                           const struct result *input, struct labels labels)
{
    struct labels method = LABELS("part", labels_get(labels, "part"));
    EACH_LABEL(label, labels)
        labels_offer(&method, label.name, setting_named(label.name) ? label.value : NULL);
    method_add(&method, input, labels, merger->ignored);
    if (is_first) {
        group->method = method;
        return;
    }
    char *differences = label_differences(group->method, method);
    if (!same_text(labels_get(group->method, "part"), labels_get(method, "part")))
        result_warn(merger->sum, "mixed-parts",
                    "Parts that ran different workloads were added up. Name part in --group-by to "
                    "keep them apart.");
    else if (differences && !result_has_warning(merger->sum, "mixed-workloads"))
        result_warn(merger->sum, "mixed-workloads", "Runs that differ in %s were added up.",
                    differences);
    free(differences);
    labels_clear(&method);
}

static size_t find_group(struct merger *merger, const struct result *input,
                         const struct series *series)
{
    struct labels key = key_of(merger, input, series->labels);
    size_t place = index_find(&merger->sum->index, key);
    bool is_new = place == NOWHERE;
    if (!merger->selection->grouped && (is_new || key.size > series->labels.size))
        EACH_LABEL(label, key)
            *(labels_get(series->labels, label.name) ? &merger->owned : &merger->added) |=
                setting_named(label.name);
    if (is_new) {
        place = APPEND(merger->groups, (struct group){.timeline = timeline_new()});
        struct series *sum =
            result_add_series(merger->sum, key, hist_empty(hist_layout(series->hist)));
        shape_copy(&texts_shape, &sum->description, &series->description);
        sum->from_ns = series->from_ns;
    } else {
        labels_clear(&key);
    }
    if (merger->selection->grouped)
        notice_mixture(merger, &merger->groups.items[place], is_new, input, series->labels);
    return place;
}

/* An empty histogram has nothing to lose, so it never makes the other one coarser. */
static const char *add_histogram(struct merger *merger, struct series *sum, const struct hist *hist)
{
    iolat_layout layout = hist_layout(hist);
    if (!hist->summary.count)
        return NULL;
    if (sum->hist->summary.count && !iolat_layout_equal(layout, hist_layout(sum->hist))) {
        layout = iolat_layout_common(layout, hist_layout(sum->hist));
        if (!iolat_layout_valid(layout))
            return "its buckets and those of an earlier series have no range in common";
        if (!merger->folded || layout.sub_bits < merger->coarsest.sub_bits)
            merger->coarsest = layout;
        merger->folded = true;
    }
    return hist_add(&sum->hist, hist, layout) ? NULL : too_many;
}

/* Once a part has no histogram, the sum has none. */
static const char *add_digest(struct series *sum, const struct series *series)
{
    struct digest *ours = series_digest(sum);
    struct digest *theirs = series_digest(series);
    bool added = !ours || !theirs || digest_add(ours, theirs);
    iolat_layout layout = hist_layout(sum->hist);
    free(sum->hist);
    free(sum->digest);
    sum->hist = hist_empty(layout);
    sum->digest = digest_copy(ours ? ours : theirs);
    free(ours);
    free(theirs);
    return added ? NULL : too_many;
}

static const char *add_series(struct merger *merger, struct series *sum,
                              const struct series *series)
{
    if (series->errors > INT64_MAX - sum->errors || series->bytes > INT64_MAX - sum->bytes)
        return too_many;
    const char *problem = sum->digest || series->digest ? add_digest(sum, series)
                                                        : add_histogram(merger, sum, series->hist);
    if (problem)
        return problem;

    series_add_tallies(sum, series);
    sum->from_ns = min64(sum->from_ns, series->from_ns);
    sum->to_ns = max64(sum->to_ns, series->to_ns);
    size_t kept = 0;
    EACH(phrase, sum->description) {
        if (texts_hold(series->description, *phrase))
            sum->description.items[kept++] = *phrase;
        else
            free(*phrase);
    }
    sum->description.count = kept;
    return NULL;
}

/* Whether a filter names a fact in which the runs that went into a series may have differed. */
static bool cannot_be_filtered(const struct selection *selection, const struct result *input,
                               const struct series *series)
{
    const struct labels filters[] = {selection->wanted, selection->unwanted};
    bool mixed = result_has_warning(input, "mixed-workloads");
    for (size_t i = 0; i < LENGTH(filters) && input->merged.runs.value > 1; i++) {
        EACH_LABEL(filter, filters[i]) {
            char *fact = result_fact(input, series->labels, filter.name);
            bool is_lost = !fact && !labels_get(series->labels, filter.name);
            free(fact);
            if (is_lost &&
                (shape_field(&environment_shape, filter.name) ||
                 shape_field(&target_shape, filter.name) || (mixed && setting_named(filter.name))))
                return true;
        }
    }
    return false;
}

const char *merger_add(struct merger *merger, const struct result *input)
{
    struct result *sum = merger->sum;
    size_t admitted = 0;
    EACH(series, input->series) {
        if (cannot_be_filtered(merger->selection, input, *series))
            return "it is a sum that was not grouped by what the filter names";
        if (!selection_admits(merger->selection, input, (*series)->labels))
            continue;
        size_t place = find_group(merger, input, *series);
        const char *problem = add_series(merger, sum->series.items[place], *series);
        if (problem)
            return problem;
        timeline_add(merger->groups.items[place].timeline, *series, input->started_unix_ns,
                     merger->inputs);
        /* Of other tools' files, only fio's JSON names a version. */
        bool is_log = is_imported(input) && !input->environment.fio;
        merger->groups.items[place].undated_logs += is_log && !input->started_unix_ns;
        admitted++;
    }
    /* A result that is filtered out whole is no part of the sum, but a verdict is on all of a run.
     */
    if (!admitted && input->series.count && !has_verdict_for(input, merger->selection))
        return NULL;

    merger->filtered |= admitted < input->series.count;
    merge_sections(sum, input, merger->selection, merger->inputs++);
    origins_add(&merger->origins, input, merger->selection);
    if (input->status > sum->status)
        sum->status = input->status;
    if (input->started_unix_ns &&
        (!sum->started_unix_ns || input->started_unix_ns < sum->started_unix_ns))
        sum->started_unix_ns = input->started_unix_ns;
    return NULL;
}

settings merger_distinctions(const struct merger *merger)
{
    return merger->added ? method_distinctions(merger->sum, merger->owned) : merger->owned;
}

static void finish_group(struct group *group, struct series *series, struct result *sum)
{
    if (!timeline_finish(group->timeline, series, sum->started_unix_ns))
        result_warn(sum, "overlap-unchecked",
                    "Thousands of runs came out of order of time. Any that ran side by side "
                    "may count as runs in turn, which lowers the rate and nothing else.");
    if (series->digest)
        intervals_clear(&series->intervals);
    if (group->undated_logs > 1) {
        series->elapsed_ns = 0;
        result_warn(sum, "undated-logs",
                    "The logs do not say whether they ran side by side or in turn, so their sum "
                    "has no rate.");
    }
    labels_clear(&group->method);
}

struct result *merger_finish(struct merger *merger, settings shown)
{
    struct result *sum = merger->sum;
    for (size_t i = 0; i < sum->series.count; i++)
        finish_group(&merger->groups.items[i], sum->series.items[i], sum);
    if (merger->added)
        method_keep(sum, shown | merger_distinctions(merger));
    if (merger->folded)
        result_warn(sum, "layouts-folded",
                    "The inputs have different bucket layouts, and were folded to the coarser one. "
                    "Counts are exact; percentiles are within %.3g%%.",
                    100.0 / (double)(1 << merger->coarsest.sub_bits));
    if (merger->inputs > 1 || (merger->filtered && sum->verdicts.items))
        conclude_sections(sum);
    if (merger->inputs > 1 || merger->selection->grouped || (merger->filtered && sum->origins)) {
        free(sum->origins);
        sum->origins = origins_text(merger->origins);
    }
    free(merger->origins.items);
    free(merger->groups.items);
    free(merger);
    return sum;
}

struct result *result_select(const struct result *result, const struct selection *selection)
{
    struct merger *merger = merger_new(selection, 0);
    const char *problem = merger_add(merger, result);
    if (!merger->inputs) {
        merge_sections(merger->sum, result, selection, merger->inputs++);
        merger->sum->status = result->status;
        merger->sum->started_unix_ns = result->started_unix_ns;
        result_warn(merger->sum, "nothing-selected", "No series passes the filters.");
    }
    struct result *selected = merger_finish(merger, 0);
    if (!problem)
        return selected;
    result_free(selected);
    return NULL;
}

struct result *result_over_devices(const struct result *result)
{
    struct selection calls = {.grouped = true};
    bool has_device = false;
    bool has_calls = false;
    for (size_t i = 0; is_of_a_program(result) && i < result->series.count; i++) {
        const struct series *series = result->series.items[i];
        has_calls |= !series_is(series, "layer", "device");
        EACH_LABEL(label, series->labels) {
            if (same_text(label.name, "device"))
                has_device = true;
            else if (!texts_hold(calls.group_by, label.name))
                APPEND(calls.group_by, copy_text(label.name));
        }
    }
    selection_filter(&calls, "layer!=device");
    struct result *sum = has_device && has_calls ? result_select(result, &calls) : NULL;
    selection_clear(&calls);
    return sum;
}

struct result *result_narrow(struct result *result, const struct selection *selection)
{
    struct result *selected =
        selection_is_active(selection) ? result_select(result, selection) : NULL;
    if (!selected)
        return result;
    result_free(result);
    return selected;
}
