#include "workload/run.h"

#include "util/terminal.h"
#include "util/units.h"
#include "view/run.h"
#include "workload/cache.h"
#include "workload/engine.h"
#include "workload/intervals.h"
#include "workload/prepare.h"
#include "workload/verdict.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define PROGRESS_PERIOD_NS (100 * MS)

/* A series of the result, and where in the jobs its numbers are. */
struct track {
    struct series *series;
    enum op_type type;
    enum measure measure;
    uint64_t errors; /* up to the last interval */
};

struct run {
    const struct workload *workload;
    struct watchdog *dog;
    struct result *result;
    FILE *lines;
    struct job *jobs;
    struct worker *workers;
    struct incidents incidents;
    struct track tracks[OP_TYPES * MEASURES];
    size_t track_count;
    iolat_hist *total; /* scratch */

    iolat_time began; /* when the first job began to measure; 0 ticks until then */
    int64_t began_in_result_ns;
    int64_t closed_ns; /* how much of the run the intervals cover */
    iolat_time progress_at;
};

static void add_tracks(struct run *run, const struct target *target)
{
    static const char *const measure_names[MEASURES] = {"response", "service"};
    const struct workload *w = run->workload;
    bool paced = w->rate > 0;
    for (enum op_type type = 0; type < OP_TYPES; type++) {
        for (enum measure measure = paced ? 0 : MEASURE_SERVICE;
             measure < MEASURES && workload_has(w, type); measure++) {
            json_t *labels = json_pack("{ss ss* ss*}", "io_type", op_names[type], "measure",
                                       paced ? measure_names[measure] : NULL, "part", w->part);
            struct series *series =
                result_add_series(run->result, labels, hist_new(IOLAT_LAYOUT_PRECISE));
            workload_describe(w, type, series->description);
            target_describe(target, series->description);
            run->tracks[run->track_count++] = (struct track){series, type, measure, 0};
        }
    }
}

/* The jobs' histograms of a track, added up. It is good until the next call. */
static iolat_hist *total_of(struct run *run, enum op_type type, enum measure measure)
{
    iolat_hist_reset(run->total);
    for (int64_t i = 0; i < run->workload->jobs; i++)
        if (run->jobs[i].hists[measure][type])
            iolat_hist_merge(run->total, run->jobs[i].hists[measure][type]);
    return run->total;
}

static int64_t count_of(struct run *run, enum op_type type)
{
    return (int64_t)iolat_hist_count(total_of(run, type, MEASURE_SERVICE));
}

static int64_t operations_done(struct run *run)
{
    return count_of(run, OP_READ) +
           count_of(run, workload_has(run->workload, OP_COMMIT) ? OP_COMMIT : OP_WRITE);
}

static void close_interval(struct run *run, int64_t end_ns)
{
    /* A result has up to four parts, which share the memory for intervals. */
    size_t most_intervals = MOST_INTERVALS;
    if (run->workload->part && run->track_count > 3)
        most_intervals /= 3;
    for (size_t i = 0; i < run->track_count; i++) {
        struct track *track = &run->tracks[i];
        iolat_hist *hist = total_of(run, track->type, track->measure);
        struct interval interval = {
            .start_ns = run->began_in_result_ns + run->closed_ns,
            .elapsed_ns = end_ns - run->closed_ns,
            .errors = incidents_errors(&run->incidents, track->type) - track->errors,
        };
        track->errors += interval.errors;
        intervals_advance(track->series, hist, interval, most_intervals);
        /* A line for each kind of whole operation, in the measure that a caller would feel. */
        bool whole = track->type == OP_READ || track->type == OP_COMMIT ||
                     !workload_has(run->workload, OP_COMMIT);
        if (run->workload->interval_ns && whole && track->measure == run->tracks[0].measure)
            print_interval(run->lines, op_names[track->type], hist, interval.errors);
    }
    run->closed_ns = end_ns;
}

static void notice_beginning(struct run *run)
{
    for (int64_t i = 0; i < run->workload->jobs; i++) {
        int64_t ticks = IOLAT_LOAD(run->jobs[i].began.ticks);
        if (ticks && (!run->began.ticks || ticks < run->began.ticks))
            run->began.ticks = ticks;
    }
    if (run->began.ticks)
        run->began_in_result_ns =
            max64(0, wall_clock_ns() - iolat_elapsed_ns(run->began) - run->result->started_unix_ns);
}

static void show_progress(struct run *run, int64_t elapsed_ns)
{
    const struct workload *w = run->workload;
    int64_t done = operations_done(run);
    double by_time = w->duration_ns == FOREVER ? -1 : (double)elapsed_ns / (double)w->duration_ns;
    double by_count = w->count ? (double)done / (double)w->count : -1;
    char *detail = format("%s ops", number_words((double)done).text);
    progress_show(w->part ? w->part : "measuring", by_time > by_count ? by_time : by_count, detail);
    free(detail);
}

static bool is_hopeless(struct run *run)
{
    iolat_hist *commits = total_of(run, OP_COMMIT, MEASURE_SERVICE);
    return verdict_is_hopeless(verdict_slow_count(commits, run->workload->hopeless_ns),
                               iolat_hist_count(commits));
}

/* Unless they are printed, the first intervals are short, so that a short run has a shape too. */
static int64_t interval_length(const struct run *run)
{
    if (run->workload->interval_ns)
        return run->workload->interval_ns;
    return run->closed_ns < 6 * SECOND ? 100 * MS : SECOND;
}

static iolat_time tick(void *context, iolat_time now)
{
    struct run *run = context;
    const struct workload *w = run->workload;
    int64_t interval_ns = interval_length(run);
    if (!run->began.ticks)
        notice_beginning(run);
    if (!run->began.ticks) {
        if (w->warmup_ns)
            progress_show("warming up", -1, "");
        return iolat_time_add_ns(now, interval_ns);
    }

    /* The last interval is closed when the run ends, so that no sliver is left over. */
    int64_t elapsed_ns = iolat_between_ns(run->began, now);
    int64_t due_ns = (run->closed_ns / interval_ns + 1) * interval_ns;
    bool is_last = due_ns > w->duration_ns - interval_ns / 10;
    if (elapsed_ns >= due_ns && !is_last)
        close_interval(run, elapsed_ns);
    if (now.ticks >= run->progress_at.ticks) {
        run->progress_at = iolat_time_add_ns(now, PROGRESS_PERIOD_NS);
        if (!w->interval_ns)
            show_progress(run, elapsed_ns);
        if (w->hopeless_ns && elapsed_ns >= SECOND && is_hopeless(run))
            IOLAT_STORE(run->dog->stop, true);
    }
    return iolat_time_add_ns(run->began, is_last ? FOREVER : due_ns);
}

/* Closes the series, and returns the time over which they were counted. */
static int64_t finish_series(struct run *run)
{
    const struct workload *w = run->workload;
    int64_t span_ns = 0;
    int64_t untimed_ns = 0;
    if (!run->began.ticks)
        notice_beginning(run);
    for (int64_t i = 0; i < w->jobs && run->began.ticks; i++) {
        iolat_time ended = {IOLAT_LOAD(run->jobs[i].ended.ticks)};
        span_ns = max64(span_ns, iolat_between_ns(run->began, ended.ticks ? ended : iolat_now()));
        untimed_ns += IOLAT_LOAD(run->jobs[i].untimed_ns) / w->jobs;
    }
    if (run->began.ticks)
        close_interval(run, max64(span_ns, run->closed_ns + 1));

    for (size_t i = 0; i < run->track_count; i++) {
        const struct track *track = &run->tracks[i];
        struct series *series = track->series;
        /* The sum of the intervals has the same counts, but only bounds for its extremes. */
        iolat_hist_reset(series->hist);
        iolat_hist_merge(series->hist, total_of(run, track->type, track->measure));
        series->elapsed_ns = span_ns - untimed_ns;
        if (track->type != OP_SYNC)
            series->bytes = iolat_hist_count(series->hist) * (uint64_t)w->block_size;
        incidents_report_errors(&run->incidents, track->type, run->result, series);
    }
    return span_ns - untimed_ns;
}

static void report_pacing(struct run *run, int64_t elapsed_ns)
{
    int64_t started = 0;
    iolat_hist *lateness = run->total;
    iolat_hist_reset(lateness);
    for (int64_t i = 0; i < run->workload->jobs; i++) {
        started += IOLAT_LOAD(run->jobs[i].pacer.started);
        iolat_hist_merge(lateness, run->jobs[i].pacer.lateness);
    }
    pacer_report(run->result, run->workload, started, elapsed_ns, lateness);
}

static void judge_cache(struct run *run, const struct target *target, struct io_evidence before)
{
    int64_t reads = count_of(run, OP_READ);
    /* A nap is a sleep that says nothing of the target. A handoff says as much as a sleep. */
    for (int64_t i = 0; i < run->workload->jobs; i++)
        before.sleeps += IOLAT_LOAD(run->jobs[i].naps) - IOLAT_LOAD(run->jobs[i].handoffs);
    cache_judge(run->result, target, run->workload, before, reads, operations_done(run) - reads,
                iolat_hist_summary(run->tracks[0].series->hist).min_ns);
}

static void report_jobs(struct run *run)
{
    for (int64_t i = 0; i < run->workload->jobs; i++) {
        int error = IOLAT_LOAD(run->jobs[i].error);
        if (error) {
            result_warn(run->result, "job-failed", "The run could not go on: %s.", strerror(error));
            run->result->status = RESULT_FAILED;
        }
        if (IOLAT_LOAD(run->jobs[i].eviction_failed))
            result_warn(run->result, "eviction-failed",
                        "Some pages stayed in the cache, perhaps because a program has them "
                        "mapped. Reads of those were not cold.");
    }
}

static void measure(struct run *run, const struct target *target)
{
    const struct workload *w = run->workload;
    const struct engine *engine = w->engine == ENGINE_URING ? &uring_engine : &sync_engine;
    run->jobs = own_cache_lines(w->jobs * sizeof *run->jobs);
    run->workers = must(calloc(w->jobs, sizeof *run->workers));
    for (int64_t i = 0; i < w->jobs; i++)
        run->workers[i] = job_init(&run->jobs[i], i, engine, target, run->dog, &run->incidents);

    struct io_evidence before = cache_evidence();
    iolat_time end = iolat_time_add_ns(iolat_now(), w->duration_ns);
    run->dog->give_up = iolat_time_add_ns(end, w->warmup_ns + w->patience_ns);
    watchdog_run(run->dog, run->workers, w->jobs, tick, run);

    int64_t elapsed_ns = finish_series(run);
    report_jobs(run);
    judge_cache(run, target, before);
    incidents_report_slowest(&run->incidents, run->dog);
    if (w->rate > 0 && run->began.ticks)
        report_pacing(run, elapsed_ns);
}

void run_workload(struct target *target, struct watchdog *dog, FILE *lines)
{
    const struct workload *w = dog->workload;
    bool ready = prepare_target(target, dog);
    struct run *run = must(malloc(sizeof *run));
    *run = (struct run){
        .workload = w,
        .dog = dog,
        .result = dog->result,
        .lines = lines,
        .incidents.lock = PTHREAD_MUTEX_INITIALIZER,
        .total = hist_new(IOLAT_LAYOUT_PRECISE),
    };
    add_tracks(run, target);
    if (ready)
        measure(run, target);
    if (ready && dog->abandoned)
        return; /* NOLINT(clang-analyzer-unix.Malloc): the stuck threads still use it */

    for (int64_t i = 0; ready && i < w->jobs; i++)
        job_destroy(&run->jobs[i]);
    iolat_hist_free(run->total);
    free(run->workers);
    free(run->jobs);
    free(run);
}
