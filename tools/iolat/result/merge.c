#include "result/merge.h"

#include "result/merge_sections.h"
#include "result/timeline.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct merger {
    const struct selection *selection;
    struct result *sum;
    size_t inputs;
    json_t *places;              /* each group's index in sum, by its labels as text */
    struct timeline **timelines; /* one for each series of sum */
    size_t timeline_room;
    json_t *labels_seen;
    json_t *recent_starts; /* a set, to notice a run that comes twice */
    json_t *first_parts;   /* for each series of sum, the label "part" of its first, or "" */
    bool mixed_parts;
    bool folded;
    iolat_layout coarsest;
};

static const char too_many[] = "the total would pass 2^63";

struct merger *merger_new(const struct selection *selection)
{
    struct merger *merger = must(malloc(sizeof *merger));
    *merger = (struct merger){selection,
                              result_new(),
                              .places = must(json_object()),
                              .labels_seen = must(json_object()),
                              .recent_starts = must(json_object()),
                              .first_parts = must(json_array())};
    return merger;
}

static size_t add_group(struct merger *merger, json_t *labels, const struct series *first)
{
    size_t place = merger->sum->series_count;
    struct series *group =
        result_add_series(merger->sum, labels, hist_new(iolat_hist_layout(first->hist)));
    json_array_extend(group->description, first->description);
    json_array_append_new(merger->first_parts, json_string(get_text(first->labels, "part")));
    if (place == merger->timeline_room) {
        merger->timeline_room = place * 2 + 8;
        merger->timelines =
            must(reallocarray(merger->timelines, merger->timeline_room, sizeof(struct timeline *)));
    }
    merger->timelines[place] = timeline_new();
    return place;
}

static size_t find_group(struct merger *merger, const struct series *series, const char *host)
{
    json_t *labels = selection_group(merger->selection, series->labels, host);
    char *key = labels_key(labels);
    json_t *place = json_object_get(merger->places, key);
    if (!place) {
        place = json_integer((json_int_t)add_group(merger, json_incref(labels), series));
        json_object_set_new_nocheck(merger->places, key, must(place));
    }
    free(key);
    json_decref(labels);
    return (size_t)json_integer_value(place);
}

/* An empty histogram has nothing to lose, so it never makes the other one coarser. */
static const char *add_histogram(struct merger *merger, struct series *group,
                                 const iolat_hist *hist)
{
    iolat_layout ours = iolat_hist_layout(group->hist);
    iolat_layout theirs = iolat_hist_layout(hist);
    if (iolat_layout_equal(ours, theirs))
        return iolat_hist_merge(group->hist, hist) ? too_many : NULL;
    if (iolat_hist_count(hist) == 0)
        return NULL;

    iolat_hist *folded;
    if (iolat_hist_count(group->hist) == 0) {
        folded = hist_new(theirs);
    } else {
        iolat_layout common = iolat_layout_common(ours, theirs);
        if (!iolat_layout_valid(common))
            return "its buckets and those of an earlier series have no range in common";
        if (!merger->folded || common.sub_bits < merger->coarsest.sub_bits)
            merger->coarsest = common;
        merger->folded = true;
        folded = must(iolat_hist_fold(group->hist, common));
    }
    iolat_hist_free(group->hist);
    group->hist = folded;
    return iolat_hist_merge(group->hist, hist) ? too_many : NULL;
}

static void keep_shared_items(json_t *ours, const json_t *theirs)
{
    for (size_t i = json_array_size(ours); i-- > 0;) {
        bool shared = false;
        for (size_t j = 0; j < json_array_size(theirs) && !shared; j++)
            shared = json_equal(json_array_get(ours, i), json_array_get(theirs, j));
        if (!shared)
            json_array_remove(ours, i);
    }
}

static const char *add_series(struct merger *merger, struct series *group,
                              const struct series *series)
{
    if (series->errors > INT64_MAX - group->errors || series->bytes > INT64_MAX - group->bytes)
        return too_many;
    const char *problem = add_histogram(merger, group, series->hist);
    if (problem)
        return problem;

    uint64_t errors = group->errors + series->errors;
    const char *name;
    json_t *count;
    json_object_foreach(series->errors_by_errno, name, count)
        series_add_errors(group, name, (uint64_t)json_integer_value(count));
    group->errors = errors;
    group->bytes += series->bytes;
    if (!json_equal(group->description, series->description))
        keep_shared_items(group->description, series->description);
    return NULL;
}

static void note_label(json_t *seen, const char *name, const char *value)
{
    enum {
        EXAMPLES = 8
    };
    if (!json_object_get(seen, name))
        json_object_set_new(seen, name, json_object());
    json_t *values = json_object_get(seen, name);
    if (json_object_size(values) < EXAMPLES)
        json_object_set_new(values, value, json_true());
}

static void note_labels(json_t *seen, const struct series *series, const char *host)
{
    const char *name;
    json_t *value;
    json_object_foreach(series->labels, name, value)
        note_label(seen, name, json_string_value(value));
    if (host[0])
        note_label(seen, "host", host);
}

const json_t *merger_labels_seen(const struct merger *merger)
{
    return merger->labels_seen;
}

bool merger_is_empty(const struct merger *merger)
{
    return merger->sum->series_count == 0;
}

/* Two runs share a start to the nanosecond only if they are one. fio's are in milliseconds. */
static void notice_repeat(struct merger *merger, const struct result *input, const char *host)
{
    enum {
        REMEMBERED = 1000
    };
    if (input->started_unix_ns % MS == 0)
        return;
    char *key = format("%" PRId64 " %s", input->started_unix_ns, host);
    if (json_object_get(merger->recent_starts, key))
        result_warn(
            merger->sum, "same-start",
            "Two inputs began at the same instant on one host. If they are copies of a run, "
            "a run and a sum that holds it, or snapshots of one registry, its operations "
            "are counted twice.");
    if (json_object_size(merger->recent_starts) == REMEMBERED)
        json_object_clear(merger->recent_starts);
    json_object_set_new(merger->recent_starts, key, json_true());
    free(key);
}

const char *merger_add(struct merger *merger, const struct result *input)
{
    struct result *sum = merger->sum;
    const char *host = host_of(input);
    size_t admitted = 0;
    for (size_t i = 0; i < input->series_count; i++) {
        const struct series *series = input->series[i];
        note_labels(merger->labels_seen, series, host);
        if (!selection_admits(merger->selection, series->labels, host))
            continue;
        size_t place = find_group(merger, series, host);
        const char *problem = add_series(merger, sum->series[place], series);
        if (problem)
            return problem;
        merger->mixed_parts |=
            strcmp(get_text(series->labels, "part"),
                   json_string_value(json_array_get(merger->first_parts, place))) != 0;
        timeline_add(merger->timelines[place], series, input->started_unix_ns, merger->inputs);
        admitted++;
    }
    /* Warnings, status and host of a result that is filtered out whole are no part of the sum. */
    if (!admitted && input->series_count)
        return NULL;

    merge_sections(sum, input, merger->selection, merger->inputs++);
    notice_repeat(merger, input, host);
    if (input->status > sum->status)
        sum->status = input->status;
    if (input->started_unix_ns &&
        (!sum->started_unix_ns || input->started_unix_ns < sum->started_unix_ns))
        sum->started_unix_ns = input->started_unix_ns;
    return NULL;
}

struct result *merger_finish(struct merger *merger)
{
    struct result *sum = merger->sum;
    for (size_t i = 0; i < sum->series_count; i++)
        if (!timeline_finish(merger->timelines[i], sum->series[i], sum->started_unix_ns))
            result_warn(sum, "overlap-unchecked",
                        "Thousands of runs came out of order of time. Any that ran side by side "
                        "may count as runs in turn, which lowers the rate and nothing else.");
    if (merger->mixed_parts)
        result_warn(sum, "mixed-parts",
                    "Parts that ran different workloads were added up. Name part in --group-by to "
                    "keep them apart.");
    if (merger->folded)
        result_warn(sum, "layouts-folded",
                    "The inputs have different bucket layouts, and were folded to the coarser one. "
                    "Counts are exact; percentiles are within %.3g%%.",
                    100.0 / (double)(1 << merger->coarsest.sub_bits));
    json_decref(merger->places);
    json_decref(merger->labels_seen);
    json_decref(merger->recent_starts);
    json_decref(merger->first_parts);
    free(merger->timelines);
    free(merger);
    return sum;
}
