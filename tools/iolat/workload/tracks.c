#include "workload/tracks.h"

#include "view/run.h"
#include "workload/intervals.h"

/* A read, or a write together with its sync. */
static bool is_whole(const struct workload *workload, enum op_type type)
{
    return type == OP_READ || type == OP_COMMIT || !workload_has(workload, OP_COMMIT);
}

static void add_track(struct tracks *tracks, struct result *result, enum op_type type,
                      enum measure measure, const char *measure_name)
{
    json_t *labels = json_pack("{ss ss* ss*}", "io_type", op_names[type], "measure", measure_name,
                               "part", tracks->workload->part);
    struct series *series = result_add_series(result, labels, hist_new(IOLAT_LAYOUT_PRECISE));
    tracks->items[tracks->count++] = (struct track){series, type, measure, 0};
}

struct tracks tracks_make(const struct workload *w, struct result *result, FILE *lines)
{
    struct tracks tracks = {
        .workload = w,
        .lines = lines,
        .totals = {hist_new(IOLAT_LAYOUT_PRECISE), hist_new(IOLAT_LAYOUT_PRECISE)},
    };
    for (enum op_type type = 0; type < OP_TYPES; type++) {
        if (!workload_has(w, type) || (w->rested && !is_whole(w, type)))
            continue;
        if (w->rested) {
            add_track(&tracks, result, type, MEASURE_SERVICE, "rested");
        } else if (w->rate > 0) {
            add_track(&tracks, result, type, MEASURE_RESPONSE, "response");
            add_track(&tracks, result, type, MEASURE_SERVICE, "service");
        } else {
            add_track(&tracks, result, type, MEASURE_SERVICE, NULL);
        }
    }
    return tracks;
}

void tracks_free(struct tracks *tracks)
{
    for (int measure = 0; measure < MEASURES; measure++)
        iolat_hist_free(tracks->totals[measure]);
}

iolat_hist *tracks_total(struct tracks *tracks, enum op_type type, enum measure measure)
{
    iolat_hist *total = tracks->totals[measure];
    iolat_hist_reset(total);
    for (int64_t i = 0; i < tracks->workload->jobs; i++)
        if (tracks->jobs[i].hists[measure][type])
            iolat_hist_merge(total, tracks->jobs[i].hists[measure][type]);
    return total;
}

/* Leaves what is new in total. */
static void advance(struct tracks *tracks, struct track *track, iolat_hist *total, int64_t end_ns,
                    uint64_t errors)
{
    /* A result has up to four parts, which share the memory for intervals. */
    bool crowded = tracks->workload->part && tracks->count > 3;
    struct interval interval = {tracks->start_ns + tracks->closed_ns, end_ns - tracks->closed_ns,
                                .errors = errors};
    track->errors += errors;
    intervals_advance(track->series, total, interval, MOST_INTERVALS / (crowded ? 3 : 1));
}

void tracks_close_interval(struct tracks *tracks, int64_t end_ns)
{
    for (size_t i = 0; i < tracks->count; i++) {
        struct track *track = &tracks->items[i];
        iolat_hist *hist = tracks_total(tracks, track->type, track->measure);
        uint64_t errors = incidents_errors(tracks->incidents, track->type) - track->errors;
        advance(tracks, track, hist, end_ns, errors);
        /* A line for each kind of whole operation, in the measure that a caller would feel. */
        if (tracks->workload->interval_ns && is_whole(tracks->workload, track->type) &&
            track->measure == tracks->items[0].measure)
            print_interval(tracks->lines, op_names[track->type], hist, errors);
    }
    tracks->closed_ns = end_ns;
}

void tracks_leave_blank(struct tracks *tracks, int64_t from_ns, int64_t to_ns)
{
    if (to_ns <= tracks->closed_ns)
        return;
    if (from_ns > tracks->closed_ns)
        tracks_close_interval(tracks, from_ns);
    for (size_t i = 0; i < tracks->count; i++) {
        iolat_hist *unchanged = must(iolat_hist_copy(tracks->items[i].series->hist));
        advance(tracks, &tracks->items[i], unchanged, to_ns, 0);
        iolat_hist_free(unchanged);
    }
    tracks->closed_ns = to_ns;
}

void tracks_finish(struct tracks *tracks, int64_t elapsed_ns, struct result *result)
{
    for (size_t i = 0; i < tracks->count; i++) {
        const struct track *track = &tracks->items[i];
        struct series *series = track->series;
        /* The sum of the intervals has the same counts, but only bounds for its extremes. */
        iolat_hist_reset(series->hist);
        iolat_hist_merge(series->hist, tracks_total(tracks, track->type, track->measure));
        series->elapsed_ns = elapsed_ns;
        if (track->type != OP_SYNC)
            series->bytes = iolat_hist_count(series->hist) * (uint64_t)tracks->workload->block_size;
        incidents_report_errors(tracks->incidents, track->type, result, series);
    }
}
