#include "result/side.h"

#include "result/merge_sections.h"

#include <math.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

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
    return (struct side){name, gates, selection, .merger = merger_new(selection)};
}

static int by_key(const void *left, const void *right)
{
    return strcmp(((const struct history *)left)->key, ((const struct history *)right)->key);
}

static struct history *find_history(const struct side *side, const struct series *series)
{
    struct history wanted = {.key = labels_key(series->labels)};
    struct history **found = tfind(&wanted, &side->histories, by_key);
    free(wanted.key);
    return found ? *found : NULL;
}

static void add_to_history(struct side *side, const struct series *series)
{
    struct history *history = find_history(side, series);
    if (!history) {
        history = must(malloc(sizeof *history));
        *history = (struct history){.key = labels_key(series->labels)};
        must(tsearch(history, &side->histories, by_key));
    }
    size_t run = history->runs++;
    bool wandered = run_wandered(series);
    for (size_t i = 0; i < side->gates->count; i++) {
        if (isnan(side->gates->items[i].threshold_percent))
            continue;
        if ((run & (run - 1)) == 0)
            history->levels[i] =
                must(reallocarray(history->levels[i], run ? run * 2 : 1, sizeof(struct level)));
        history->levels[i][run] = level_of(series, wandered, side->gates->items[i].percent);
    }
}

static double paused_in(const struct result *run)
{
    const json_t *pauses = json_object_get(run->sections, "pauses");
    double paused_ns = 0;
    for (size_t i = 0; i < json_array_size(pauses); i++)
        paused_ns += fmax(0, get_number(json_array_get(pauses, i), "duration_ns"));
    return paused_ns;
}

/* Another engine does the same work, and iolat picks a size by the disk's speed and free space. */
static void keep_only_the_work(json_t *workload)
{
    json_object_del(workload, "engine");
    json_object_del(workload, "size");
}

static struct result *work_of(const struct result *run)
{
    struct result *work = result_new();
    json_t *workload = json_deep_copy(json_object_get(run->sections, "workload"));
    keep_only_the_work(workload);
    const char *name;
    json_t *part;
    json_object_foreach(json_object_get(workload, "parts"), name, part)
        keep_only_the_work(part);
    if (workload)
        result_set(work, "workload", workload);
    if (json_object_get(run->sections, "command"))
        result_set(work, "command", json_incref(json_object_get(run->sections, "command")));
    return work;
}

static void note_work(struct side *side, const struct result *run)
{
    if (!side->work)
        side->work = work_of(run);
    char *differences = method_differences(side->work, run);
    side->mixed_work |= differences || has_warning(run, "mixed-workloads");
    free(differences);
}

const char *side_add(struct side *side, const struct result *run)
{
    const char *problem = merger_add(side->merger, run);
    struct result *selected = problem ? NULL : result_select(run, side->selection);
    if (selected && selected->series_count) {
        side->runs++;
        note_work(side, run);
        side->paused_ns += paused_in(run);
        for (size_t i = 0; i < selected->series_count; i++)
            if (iolat_hist_count(selected->series[i]->hist))
                add_to_history(side, selected->series[i]);
    }
    result_free(selected);
    return problem;
}

void side_finish(struct side *side)
{
    if (side->merger)
        side->sum = merger_finish(side->merger);
    side->merger = NULL;
}

static void history_free(void *node)
{
    struct history *history = node;
    for (size_t i = 0; i < MAX_GATES; i++)
        free(history->levels[i]);
    free(history->key);
    free(history);
}

void side_free(struct side *side)
{
    side_finish(side);
    result_free(side->sum);
    result_free(side->work);
    tdestroy(side->histories, history_free);
}

struct sample side_sample(const struct side *side, const struct series *series, iolat_layout layout)
{
    static const struct history none;
    const struct history *history = find_history(side, series);
    return (struct sample){side, series, history ? history : &none,
                           must(iolat_hist_fold(series->hist, layout))};
}
