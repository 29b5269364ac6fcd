#include "source/workload/run.h"

#include "source/workload/prepare.h"

#include <stdlib.h>

#define LOOK_PERIOD_NS (100 * MS)

struct run {
    struct gate gate;
    struct watchdog *dog;
    struct workers workers;
    int64_t next_look_ns;
    int64_t look_at_ns; /* when the run is to end, unless its verdict needs more */
    int64_t operations; /* at the last look */
    struct slo_evidence evidence;
    char *activity;
};

struct run *run_new(const struct stream *streams, size_t count, struct watchdog *dog)
{
    struct run *run = must(malloc(sizeof *run));
    *run = (struct run){
        .gate = {own_cache_lines(count * sizeof(struct crew)), count, PTHREAD_MUTEX_INITIALIZER,
                 .gathered = PTHREAD_COND_INITIALIZER},
        .dog = dog,
        .look_at_ns = streams->workload->duration_ns,
    };
    run->activity = workload_step_words(streams->workload);
    for (size_t i = 0; i < count; i++) {
        struct crew *crew = &run->gate.crews[i];
        crew->workload = streams[i].workload;
        crew->target = streams[i].target;
        crew->gate = &run->gate;
        crew->dog = dog;
        pthread_mutex_init(&crew->incidents.lock, NULL);
    }
    return run;
}

static bool is_extended(const struct run *run)
{
    return run->look_at_ns > run->gate.crews->workload->duration_ns;
}

/* Stops a run that has its verdict. One that is to end with none goes on for as long again. */
static void look(struct run *run, int64_t elapsed_ns)
{
    const struct crew *first = run->gate.crews;
    const struct workload *w = first->workload;
    int64_t oldest_ns = crew_oldest_ns(first);
    struct commit_verdict verdict =
        crew_judge(first, oldest_ns > w->threshold_ns ? oldest_ns : 0, is_extended(run));
    bool decided = verdict.decision != DECISION_UNDECIDED;
    bool enough = w->rested ? decided : w->stops_early && elapsed_ns >= SECOND && verdict.hopeless;
    if (!enough && w->goes_on && elapsed_ns >= run->look_at_ns) {
        enough = decided || verdict_is_spoilt(&verdict) || first->target->storage.not_durable;
        run->look_at_ns += enough ? 0 : w->duration_ns;
    }
    if (enough)
        watchdog_stop(run->dog, w->patience_ns);
}

/* Ends a slice of the evidence if that is due, and stops a run that cannot keep its objective. */
static void follow_objective(struct run *run, int64_t elapsed_ns)
{
    const struct workload *w = run->gate.crews->workload;
    size_t slice = run->evidence.slices + 1;
    if (slice >= SLO_SLICES || elapsed_ns < w->duration_ns / SLO_SLICES * (int64_t)slice)
        return;
    if (crew_load(run->gate.crews, &run->evidence).slo.hopeless && w->stops_early && slice >= 4)
        watchdog_stop(run->dog, w->patience_ns);
}

static void tell_progress(const struct run *run, struct pulse *pulse)
{
    const struct workload *w = run->gate.crews->workload;
    double by_time =
        w->duration_ns == FOREVER ? -1 : (double)pulse->elapsed_ns / (double)run->look_at_ns;
    double by_count = w->count && !w->rested ? (double)run->operations / (double)w->count : -1;
    pulse->progress = by_time > by_count ? by_time : by_count;
    pulse->activity = w->part ? w->part : "measuring";
    if (w->swept || w->beside)
        pulse->activity = run->activity;
    if (w->rested)
        pulse->activity = "trying after a rest";
    else if (is_extended(run))
        pulse->activity = "measuring on, for a verdict";
    pulse->done = run->operations;
}

static int64_t tick(void *context, iolat_time now, struct pulse *pulse)
{
    struct run *run = context;
    const struct workload *w = run->gate.crews->workload;
    iolat_time began = gate_began(&run->gate);
    if (!began.ticks || now.ticks < began.ticks) {
        if (w->warmup_ns || w->rate > 0)
            pulse->activity = began.ticks ? "resting" : "warming up";
        return FOREVER;
    }

    int64_t elapsed_ns = pulse->elapsed_ns = iolat_between_ns(began, now);
    bool stopped = IOLAT_LOAD(run->dog->stop);
    bool is_due = w->goes_on && elapsed_ns >= run->look_at_ns;
    if (!stopped && (elapsed_ns >= run->next_look_ns || is_due)) {
        run->next_look_ns = elapsed_ns + LOOK_PERIOD_NS;
        run->operations = crew_operations(run->gate.crews);
        if (w->threshold_ns)
            look(run, elapsed_ns);
    }
    if (!stopped && w->slo.limit_ns)
        follow_objective(run, elapsed_ns);
    if (!stopped && run->gate.crew_count > 1 && crew_has_ended(run->gate.crews))
        watchdog_stop(run->dog, w->patience_ns);
    stopped = IOLAT_LOAD(run->dog->stop);
    pulse->length_ns = stopped ? min64(elapsed_ns, run->look_at_ns) : workload_longest_ns(w);
    tell_progress(run, pulse);
    return w->goes_on && !stopped ? run->look_at_ns - elapsed_ns : FOREVER;
}

void run_perform(struct run *run)
{
    struct crew *crews = run->gate.crews;
    for (size_t i = 0; i < run->gate.crew_count; i++)
        if (!prepare_target(crews[i].target, crews[i].workload, run->dog))
            return;
    for (size_t i = 0; i < run->gate.crew_count; i++)
        crew_hire(&crews[i], &run->workers);

    const struct workload *w = crews->workload;
    iolat_time end = iolat_time_add_ns(timer_now(run->dog->timer), workload_longest_ns(w));
    run->dog->give_up =
        iolat_time_add_ns(end, w->warmup_ns + 2 * schedule_rest_ns(w) + w->patience_ns);
    watchdog_run(run->dog, run->workers, tick, run);
}

struct trial run_report(struct run *run, struct result *result)
{
    struct crew *crews = run->gate.crews;
    struct slo_evidence evidence = run->evidence;
    struct trial trial = {crew_load(crews, &evidence), .not_durable = crew_report(crews, result)};
    for (size_t i = 1; i < run->gate.crew_count; i++)
        free(crew_report(&crews[i], result));
    if (crews->jobs)
        pauses_report(&run->dog->pauses, crew_span_ns(crews), run->dog->timer, result);
    if (crews->workload->threshold_ns)
        trial.verdict = crew_judge(crews, 0, is_extended(run));
    return trial;
}

void run_free(struct run *run)
{
    if (run->dog->abandoned)
        return;
    for (size_t i = 0; i < run->gate.crew_count; i++)
        crew_dismiss(&run->gate.crews[i]);
    free(run->gate.crews);
    free(run->workers.items);
    free(run->activity);
    free(run);
}
