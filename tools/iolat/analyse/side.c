#include "analyse/side.h"

#include <math.h>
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
    return (struct side){name, gates, selection,
                         .merger = merger_new(selection, setting_named("size"))};
}

static void add_to_history(struct side *side, size_t place, const struct series *series)
{
    while (side->histories.count <= place)
        APPEND(side->histories, (struct history){0});
    struct history *history = &side->histories.items[place];
    bool wandered = run_wandered(series);
    for (size_t i = 0; i < side->gates->count; i++) {
        if (isnan(side->gates->items[i].threshold_percent))
            continue;
        history->levels[i] = grown(history->levels[i], history->runs, sizeof(struct level));
        history->levels[i][history->runs] =
            series->digest ? (struct level){0}
                           : level_of(series, wandered, side->gates->items[i].percent);
    }
    history->runs++;
}

static void note_work(struct side *side, const struct result *run)
{
    if (!side->work) {
        side->work = result_new();
        side->work->command = copy_text(run->command);
        shape_copy(&workload_shape, &side->work->workload, &run->workload);
    }
    char *differences = method_differences(side->work, run, not_the_work());
    side->mixed_work |= differences || result_has_warning(run, "mixed-workloads") ||
                        result_has_warning(run, "fio-group");
    free(differences);
}

const char *side_add(struct side *side, const struct result *run)
{
    const char *problem = merger_add(side->merger, run);
    bool as_it_is = !selection_is_active(side->selection) && run->index.count == run->series.count;
    struct result *selected = problem || as_it_is ? NULL : result_select(run, side->selection);
    const struct result *groups = as_it_is && !problem ? run : selected;
    if (groups && groups->series.count) {
        side->runs++;
        note_work(side, run);
        EACH(pause, run->pauses)
            side->paused_ns += fmax(0, (double)pause->duration_ns.value);
        EACH(series, groups->series) {
            size_t place = merger_place(side->merger, run, (*series)->labels);
            if (series_summary(*series).count && place != NOWHERE)
                add_to_history(side, place, *series);
        }
    }
    result_free(selected);
    return problem;
}

void side_finish(struct side *side, settings shown)
{
    if (side->merger)
        side->sum = merger_finish(side->merger, shown);
    side->merger = NULL;
}

void side_free(struct side *side)
{
    side_finish(side, 0);
    result_free(side->sum);
    result_free(side->work);
    EACH(history, side->histories)
        for (size_t i = 0; i < MAX_GATES; i++)
            free(history->levels[i]);
    free(side->histories.items);
}

struct sample side_sample(const struct side *side, const struct series *series, iolat_layout layout)
{
    static const struct history none;
    size_t place = index_find(&side->sum->index, series->labels);
    return (struct sample){side, series,
                           place < side->histories.count ? &side->histories.items[place] : &none,
                           hist_unpack_into(series->hist, layout)};
}
