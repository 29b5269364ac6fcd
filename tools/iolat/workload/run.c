#include "workload/run.h"

#include "util/terminal.h"
#include "util/units.h"
#include "workload/engine.h"
#include "workload/prepare.h"
#include "workload/tracks.h"

#include <stdlib.h>
#include <string.h>

#define PROGRESS_PERIOD_NS (100 * MS)

struct run {
    struct crew crew;
    const struct workload *workload;
    struct watchdog *dog;
    struct result *result;
    struct job *jobs;
    struct worker *workers;
    struct tracks tracks;

    iolat_time began; /* measuring; 0 ticks until then */
    iolat_time progress_at;
    int64_t look_at_ns; /* when the run is to end, unless its verdict needs more */
    int64_t elapsed_ns; /* once it has ended, without what was untimed */
};

static int64_t count_of(struct run *run, enum op_type type)
{
    return (int64_t)iolat_hist_count(tracks_total(&run->tracks, type, MEASURE_SERVICE));
}

static bool has_begun(struct run *run, iolat_time now)
{
    iolat_time began = {__atomic_load_n(&run->crew.began.ticks, __ATOMIC_ACQUIRE)};
    if (!run->began.ticks && began.ticks && began.ticks <= now.ticks) {
        run->began = began;
        run->tracks.start_ns =
            max64(0, wall_clock_ns() - iolat_elapsed_ns(began) - run->result->started_unix_ns);
    }
    return run->began.ticks;
}

static void show_progress(struct run *run, int64_t elapsed_ns)
{
    const struct workload *w = run->workload;
    int64_t done =
        count_of(run, OP_READ) + count_of(run, workload_has(w, OP_COMMIT) ? OP_COMMIT : OP_WRITE);
    double by_time = w->duration_ns == FOREVER ? -1 : (double)elapsed_ns / (double)run->look_at_ns;
    double by_count = w->count && !w->rested ? (double)done / (double)w->count : -1;
    const char *activity = w->part ? w->part : "measuring";
    if (w->rested)
        activity = "trying after a rest";
    else if (run->look_at_ns > w->duration_ns)
        activity = "measuring on, for a verdict";
    char *detail = format("%s ops", number_words((double)done).text);
    progress_show(activity, by_time > by_count ? by_time : by_count, detail);
    free(detail);
}

/* stuck_ns is the age of a commit that has yet to return. */
static struct verdict judge(struct run *run, int64_t elapsed_ns, int64_t stuck_ns)
{
    const struct workload *w = run->workload;
    struct commits commits = {
        .service = tracks_total(&run->tracks, OP_COMMIT, MEASURE_SERVICE),
        .stuck_ns = stuck_ns,
        .paused = pauses_totals(&run->dog->pauses),
        .elapsed_ns = elapsed_ns,
        .planned_ns = w->duration_ns == FOREVER ? 0 : w->duration_ns,
        .extended = run->look_at_ns > w->duration_ns,
    };
    if (w->rested)
        return verdict_of_rested(&commits, w->threshold_ns);
    int64_t started = 0;
    int64_t untimed_ns = 0;
    for (int64_t i = 0; i < w->jobs; i++) {
        commits.stuck_ns += IOLAT_LOAD(run->jobs[i].held_up_ns);
        started += IOLAT_LOAD(run->jobs[i].pacer.started);
        untimed_ns += IOLAT_LOAD(run->jobs[i].untimed_ns) / w->jobs;
    }
    if (w->rate > 0) {
        commits.response = tracks_total(&run->tracks, OP_COMMIT, MEASURE_RESPONSE);
        commits.rate = w->rate;
        commits.overdue = schedule_backlog(w, started, elapsed_ns - untimed_ns - w->threshold_ns);
    }
    return verdict_of(&commits, w->threshold_ns);
}

/* Stops a run that has its verdict. One that is to end with none goes on for as long again. */
static void look(struct run *run, int64_t elapsed_ns)
{
    const struct workload *w = run->workload;
    int64_t stuck_ns = run->dog->oldest_ns > w->threshold_ns ? run->dog->oldest_ns : 0;
    struct verdict verdict = judge(run, elapsed_ns, stuck_ns);
    bool decided = verdict.outcome != OUTCOME_UNDECIDED;
    bool enough = w->rested ? decided : w->stops_early && elapsed_ns >= SECOND && verdict.hopeless;
    if (!enough && w->goes_on && elapsed_ns >= run->look_at_ns) {
        enough = decided || verdict_is_spoilt(&verdict) || run->crew.target->storage.not_durable;
        run->look_at_ns += enough ? 0 : w->duration_ns;
    }
    if (enough)
        watchdog_stop(run->dog, w->patience_ns);
}

/* Unless they are printed, the first intervals are short, so that a short run has a shape too. */
static int64_t interval_length(const struct run *run)
{
    if (run->workload->interval_ns)
        return run->workload->interval_ns;
    return run->tracks.closed_ns < 6 * SECOND && !run->workload->rested ? 100 * MS : SECOND;
}

static void blank_a_pause(struct run *run)
{
    struct pause pause = pauses_fresh(&run->dog->pauses);
    if (!pause.ns)
        return;
    int64_t from_ns = iolat_between_ns(run->began, pause.from);
    if (run->began.ticks)
        tracks_leave_blank(&run->tracks, from_ns, from_ns + pause.ns);
    pauses_take(&run->dog->pauses);
}

static iolat_time tick(void *context, iolat_time now)
{
    struct run *run = context;
    const struct workload *w = run->workload;
    bool begun = has_begun(run, now);
    blank_a_pause(run);
    int64_t interval_ns = interval_length(run);
    if (!begun) {
        if (w->warmup_ns || w->rate > 0)
            progress_show(IOLAT_LOAD(run->crew.began.ticks) ? "resting" : "warming up", -1, "");
        return iolat_time_add_ns(now, interval_ns);
    }

    int64_t elapsed_ns = iolat_between_ns(run->began, now);
    bool progress_due = now.ticks >= run->progress_at.ticks;
    if (w->threshold_ns && (progress_due || elapsed_ns >= run->look_at_ns) &&
        !IOLAT_LOAD(run->dog->stop))
        look(run, elapsed_ns);
    if (progress_due) {
        run->progress_at = iolat_time_add_ns(now, PROGRESS_PERIOD_NS);
        if (!w->interval_ns)
            show_progress(run, elapsed_ns);
    }
    /* The last interval is closed when the run ends, so that no sliver is left over. */
    int64_t due_ns = (run->tracks.closed_ns / interval_ns + 1) * interval_ns;
    if (IOLAT_LOAD(run->dog->stop) || due_ns > workload_longest_ns(w) - interval_ns / 10)
        return iolat_time_add_ns(now, SECOND);
    if (elapsed_ns >= due_ns)
        tracks_close_interval(&run->tracks, elapsed_ns);
    return iolat_time_add_ns(run->began, min64(due_ns, w->goes_on ? run->look_at_ns : FOREVER));
}

/* Returns the time from the start of measuring to the end of the last job. */
static int64_t finish_series(struct run *run)
{
    const struct workload *w = run->workload;
    int64_t span_ns = 0;
    int64_t untimed_ns = 0;
    if (has_begun(run, iolat_now())) {
        for (int64_t i = 0; i < w->jobs; i++) {
            iolat_time ended = {IOLAT_LOAD(run->jobs[i].ended.ticks)};
            span_ns =
                max64(span_ns, iolat_between_ns(run->began, ended.ticks ? ended : iolat_now()));
            untimed_ns += IOLAT_LOAD(run->jobs[i].untimed_ns) / w->jobs;
        }
        blank_a_pause(run);
        tracks_close_interval(&run->tracks, max64(span_ns, run->tracks.closed_ns + 1));
    }
    run->elapsed_ns = span_ns - untimed_ns + (w->rested && span_ns ? schedule_rest_ns(w) : 0);
    tracks_finish(&run->tracks, run->elapsed_ns, run->result);
    return span_ns;
}

static void report_jobs(struct run *run)
{
    for (int64_t i = 0; i < run->workload->jobs; i++) {
        int error = IOLAT_LOAD(run->jobs[i].error);
        if (error) {
            result_warn(run->result, "job-failed", "The run could not go on: %s.", strerror(error));
            run->result->status = RESULT_FAILED;
        }
    }
}

/* The slowest operations, and whose fault they and the backlog of a paced run were. */
static void report_tail(struct run *run)
{
    const struct workload *w = run->workload;
    struct tail tail = {.off_cpu_ns = pauses_totals(&run->dog->pauses).ns * w->depth * w->jobs};
    struct paced paced = {.elapsed_ns = run->elapsed_ns};
    iolat_hist *lateness = hist_new(IOLAT_LAYOUT_PRECISE);
    for (int64_t i = 0; i < w->jobs; i++) {
        tail.off_cpu_ns += IOLAT_LOAD(run->jobs[i].off_cpu_ns) * w->depth;
        paced.started += IOLAT_LOAD(run->jobs[i].pacer.started);
        if (w->rate > 0)
            iolat_hist_merge(lateness, run->jobs[i].pacer.lateness);
    }
    for (size_t i = 0; i < run->tracks.count; i++) {
        const struct track *track = &run->tracks.items[i];
        tail_add(&tail, track->series->hist, track->measure == MEASURE_RESPONSE);
    }
    incidents_report_slowest(&run->crew.incidents, run->dog, tail);
    paced.longest_response_ns = tail.longest_response_ns;
    paced.lateness = lateness;
    if (w->rate > 0 && run->began.ticks && !w->rested)
        pacer_report(run->result, w, paced);
    iolat_hist_free(lateness);
}

static struct evidence gather_evidence(struct run *run)
{
    const struct storage *storage = &run->crew.target->storage;
    struct observations seen = {.counted = counters_since(storage, &run->crew.before)};
    for (enum op_type type = 0; type < OP_TYPES; type++)
        seen.ops[type] = tally_of(tracks_total(&run->tracks, type, MEASURE_SERVICE));
    for (int64_t i = 0; i < run->workload->jobs && !run->dog->abandoned; i++) {
        seen.waits += run->jobs[i].waits;
        seen.resident_share += run->jobs[i].resident_share / (double)run->workload->jobs;
    }
    /* A sandbox may count no thread's sleeps, not even those of the watchdog. */
    if (run->dog->abandoned || !times_given_way())
        seen.waits = -1;
    return evidence_weigh(storage, run->workload, &seen);
}

static void describe(struct run *run, const struct target *target, const struct evidence *evidence)
{
    int64_t depth = run->workload->depth;
    for (int64_t i = 0; run->jobs && i < run->workload->jobs; i++)
        depth = min64(depth, IOLAT_LOAD(run->jobs[i].true_depth));
    for (size_t i = 0; i < run->tracks.count; i++) {
        const struct track *track = &run->tracks.items[i];
        char *path = evidence_path(evidence, &target->storage, run->workload, track->type);
        workload_describe(run->workload, track->type, path, depth, track->series->description);
        target_describe(target, track->series->description);
        free(path);
    }
}

static struct trial measure(struct run *run, const struct target *target)
{
    const struct workload *w = run->workload;
    struct watchdog *dog = run->dog;
    crew_init(&run->crew, w->engine == ENGINE_URING ? &uring_engine : &sync_engine, target, dog);
    run->tracks.incidents = &run->crew.incidents;
    run->tracks.jobs = run->jobs = own_cache_lines(w->jobs * sizeof *run->jobs);
    run->workers = must(calloc(w->jobs, sizeof *run->workers));
    for (int64_t i = 0; i < w->jobs; i++)
        run->workers[i] = job_init(&run->jobs[i], i, &run->crew);

    iolat_time end = iolat_time_add_ns(iolat_now(), workload_longest_ns(w));
    dog->give_up = iolat_time_add_ns(end, w->warmup_ns + 2 * schedule_rest_ns(w) + w->patience_ns);
    watchdog_run(dog, run->workers, w->jobs, tick, run);

    int64_t span_ns = finish_series(run);
    report_jobs(run);
    struct evidence evidence = run->began.ticks ? gather_evidence(run) : (struct evidence){0};
    evidence_report(&evidence, &target->storage, w, run->result);
    describe(run, target, &evidence);
    pauses_report(&dog->pauses, span_ns, run->result);
    report_tail(run);
    return (struct trial){w->threshold_ns ? judge(run, span_ns, 0) : (struct verdict){0},
                          evidence.not_durable};
}

struct trial run_workload(struct target *target, struct watchdog *dog, FILE *lines)
{
    const struct workload *w = dog->workload;
    bool ready = prepare_target(target, dog);
    struct run *run = own_cache_lines(sizeof *run);
    run->workload = w;
    run->dog = dog;
    run->result = dog->result;
    run->tracks = tracks_make(w, dog->result, lines);
    run->look_at_ns = w->duration_ns;
    struct trial trial = {0};
    if (ready)
        trial = measure(run, target);
    else
        describe(run, target, &(struct evidence){0});
    if (ready && dog->abandoned)
        return trial; /* NOLINT(clang-analyzer-unix.Malloc): the stuck threads still use it */

    for (int64_t i = 0; ready && i < w->jobs; i++)
        job_destroy(&run->jobs[i]);
    buffer_free(&run->crew.buffer);
    tracks_free(&run->tracks);
    free(run->workers);
    free(run->jobs);
    free(run);
    return trial;
}
