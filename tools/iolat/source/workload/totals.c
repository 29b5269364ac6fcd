#include "source/workload/totals.h"

#include <stdlib.h>

/* The figures of all jobs together. */
struct totals {
    iolat_hist *hists[MEASURES][OP_TYPES];
    iolat_hist *lateness;
    int64_t started;
    int64_t untimed_ns; /* of the average job */
    int64_t held_up_ns;
    int64_t off_cpu_ns;
    int64_t true_depth;
    int error;
};

static int64_t job_count(const struct crew *crew)
{
    return crew->jobs ? crew->workload->jobs : 0;
}

static void add_hist(iolat_hist **total, const iolat_hist *hist)
{
    if (!hist)
        return;
    *total = *total ? *total : dense_new(IOLAT_LAYOUT_PRECISE);
    iolat_hist_merge(*total, hist);
}

static struct totals totals_of(const struct crew *crew)
{
    struct totals totals = {.true_depth = crew->workload->depth};
    for (int64_t i = 0; i < job_count(crew); i++) {
        const struct job *job = &crew->jobs[i];
        for (int measure = 0; measure < MEASURES; measure++)
            for (int type = 0; type < OP_TYPES; type++)
                add_hist(&totals.hists[measure][type], job->hists[measure][type]);
        add_hist(&totals.lateness, job->pacer.lateness);
        totals.started += IOLAT_LOAD(job->pacer.started);
        totals.untimed_ns += IOLAT_LOAD(job->untimed_ns) / crew->workload->jobs;
        totals.held_up_ns += IOLAT_LOAD(job->held_up_ns);
        totals.off_cpu_ns += IOLAT_LOAD(job->off_cpu_ns);
        totals.true_depth = min64(totals.true_depth, IOLAT_LOAD(job->true_depth));
        totals.error = totals.error ? totals.error : IOLAT_LOAD(job->error);
    }
    return totals;
}

static void totals_free(struct totals *totals)
{
    for (int measure = 0; measure < MEASURES; measure++)
        for (int type = 0; type < OP_TYPES; type++)
            iolat_hist_free(totals->hists[measure][type]);
    iolat_hist_free(totals->lateness);
}

bool crew_has_ended(const struct crew *crew)
{
    for (int64_t i = 0; i < job_count(crew); i++)
        if (!__atomic_load_n(&crew->jobs[i].ended.ticks, __ATOMIC_ACQUIRE))
            return false;
    return true;
}

int64_t crew_span_ns(const struct crew *crew)
{
    iolat_time began = gate_began(crew->gate);
    iolat_time now = timer_now(crew->dog->timer);
    int64_t span_ns = 0;
    for (int64_t i = 0; i < job_count(crew) && began.ticks; i++) {
        iolat_time ended = {IOLAT_LOAD(crew->jobs[i].ended.ticks)};
        span_ns = max64(span_ns, iolat_between_ns(began, ended.ticks ? ended : now));
    }
    return span_ns;
}

/* A read, or a write together with its sync. */
static bool is_whole(const struct workload *workload, enum op_type type)
{
    return type == OP_READ || type == (workload_has(workload, OP_COMMIT) ? OP_COMMIT : OP_WRITE);
}

int64_t crew_operations(const struct crew *crew)
{
    uint64_t count = 0;
    for (int64_t i = 0; i < job_count(crew); i++)
        for (enum op_type type = 0; type < OP_TYPES; type++)
            if (workload_has(crew->workload, type) && is_whole(crew->workload, type))
                count += iolat_hist_count(crew->jobs[i].hists[MEASURE_SERVICE][type]);
    return (int64_t)count;
}

int64_t crew_oldest_ns(const struct crew *crew)
{
    iolat_time now = timer_now(crew->dog->timer);
    int64_t oldest_ns = 0;
    for (int64_t i = 0; i < job_count(crew); i++) {
        for (int64_t slot = 0; slot < crew->workload->depth; slot++) {
            iolat_time started = {IOLAT_LOAD(crew->jobs[i].flights[slot].started.ticks)};
            oldest_ns = max64(oldest_ns, started.ticks ? iolat_between_ns(started, now) : 0);
        }
    }
    return oldest_ns;
}

/* The last of random arrivals is due at the very end, and no disk would have finished it by then.
 */
static int64_t counted_ns(const struct crew *crew, const struct totals *totals, int64_t span_ns)
{
    const struct workload *w = crew->workload;
    int64_t quickest_ns = max64(0, span_ns - w->duration_ns);
    for (enum op_type type = 0; type < OP_TYPES; type++)
        if (totals->hists[MEASURE_SERVICE][type] && is_whole(w, type))
            quickest_ns =
                min64(quickest_ns, iolat_hist_summary(totals->hists[MEASURE_SERVICE][type]).min_ns);
    return span_ns - totals->untimed_ns + (w->rested ? schedule_rest_ns(w) : 0) -
           (w->random_arrivals && w->rate > 0 ? quickest_ns : 0);
}

static struct slo_verdict judge_slo(const struct crew *crew, const struct totals *totals,
                                    const iolat_hist *felt, struct slo_evidence *evidence)
{
    const struct workload *w = crew->workload;
    struct excess excess = excess_of(felt, w->slo.limit_ns);
    int64_t span_ns = max64(1, crew_span_ns(crew));
    evidence->slices += evidence->slices < LENGTH(evidence->marks);
    evidence->marks[evidence->slices - 1] =
        (struct slo_count){(double)iolat_hist_count(felt), (double)excess.slow};
    evidence->paused = (double)pauses_totals(&crew->dog->pauses).ns / (double)span_ns;
    if (w->rate <= 0)
        evidence->stalled = excess.sum_ns / (double)workload_in_flight(w) / (double)span_ns;
    else if (crew_has_ended(crew) && span_ns >= w->duration_ns)
        evidence->not_started =
            (double)min64(crew->schedule.turns - totals->started,
                          schedule_backlog(w, totals->started, span_ns - totals->untimed_ns));
    return slo_judge(evidence, w->slo);
}

struct load crew_load(const struct crew *crew, struct slo_evidence *evidence)
{
    const struct workload *w = crew->workload;
    struct load load = {.paused_ns = pauses_totals(&crew->dog->pauses).ns,
                        .slo.decision = DECISION_UNDECIDED};
    int64_t span_ns = crew_span_ns(crew);
    if (!span_ns)
        return load;
    struct totals totals = totals_of(crew);
    iolat_hist *felt = dense_new(IOLAT_LAYOUT_PRECISE);
    for (enum op_type type = 0; type < OP_TYPES; type++) {
        const iolat_hist *service = totals.hists[MEASURE_SERVICE][type];
        if (!service || !is_whole(w, type))
            continue;
        iolat_hist_merge(felt, w->rate > 0 ? totals.hists[MEASURE_RESPONSE][type] : service);
        load.longest_service_ns = max64(load.longest_service_ns, dense_percentile(service, 100));
    }
    load.operations = (int64_t)iolat_hist_count(felt);
    load.elapsed_ns = max64(1, counted_ns(crew, &totals, span_ns));
    load.per_s = (double)load.operations * 1e9 / (double)load.elapsed_ns;
    load.median_ns = dense_percentile(felt, 50);
    load.p99_ns = dense_percentile(felt, 99);
    bool ended = crew_has_ended(crew);
    for (int64_t i = 0; i < w->jobs && ended; i++)
        load.busy += (double)crew->jobs[i].busy_ns / (double)span_ns / (double)w->jobs;
    if (ended)
        load.busy = fmax(load.busy, gate_cpu_share(crew->gate, span_ns));
    if (w->slo.limit_ns)
        load.slo = judge_slo(crew, &totals, felt, evidence);
    iolat_hist_free(felt);
    totals_free(&totals);
    return load;
}

struct commit_verdict crew_judge(const struct crew *crew, int64_t stuck_ns, bool extended)
{
    const struct workload *w = crew->workload;
    if (!crew->jobs)
        return (struct commit_verdict){.decision = DECISION_UNDECIDED};
    struct totals totals = totals_of(crew);
    struct commits commits = {
        .service = totals.hists[MEASURE_SERVICE][OP_COMMIT],
        .response = totals.hists[MEASURE_RESPONSE][OP_COMMIT],
        .rate = w->rate,
        .jobs = w->jobs,
        .stuck_ns = stuck_ns + totals.held_up_ns,
        .paused = pauses_totals(&crew->dog->pauses),
        .elapsed_ns = crew_span_ns(crew),
        .planned_ns = w->duration_ns == FOREVER ? 0 : w->duration_ns,
        .extended = extended,
    };
    if (w->rate > 0)
        commits.overdue = schedule_backlog(
            w, totals.started, commits.elapsed_ns - totals.untimed_ns - w->threshold_ns);
    struct commit_verdict verdict =
        (w->rested ? verdict_of_rested : verdict_of)(&commits, w->threshold_ns);
    totals_free(&totals);
    return verdict;
}

static struct evidence gather_evidence(const struct crew *crew, const struct totals *totals)
{
    const struct storage *storage = &crew->target->storage;
    struct observations seen = {.counted = counters_since(storage, &crew->before)};
    for (enum op_type type = 0; type < OP_TYPES; type++)
        if (totals->hists[MEASURE_SERVICE][type])
            seen.ops[type] = tally_of(totals->hists[MEASURE_SERVICE][type]);
    /* The process's count holds what the other streams read, or have in flight. */
    for (const struct crew *other = crew->gate->crews;
         other < crew->gate->crews + crew->gate->crew_count; other++) {
        const struct workload *w = other->workload;
        if (other != crew && w->cache == CACHE_DIRECT && w->reads &&
            crew->workload->cache == CACHE_WARM)
            seen.counted.read_bytes -=
                (crew_operations(other) + workload_in_flight(w)) * w->block_size;
    }
    bool ended = seen.ended = crew_has_ended(crew);
    for (int64_t i = 0; i < job_count(crew) && ended; i++) {
        seen.waits += crew->jobs[i].waits;
        seen.resident_share += crew->jobs[i].resident_share / (double)crew->workload->jobs;
    }
    /* A sandbox may count no thread's sleeps, not even those of the watchdog. */
    if (!ended || !times_given_way())
        seen.waits = -1;
    return evidence_weigh(storage, crew->workload, &seen);
}

/* One stream's figures on their way into a result. */
struct report {
    struct crew *crew;
    struct result *result;
    struct totals totals;
    struct evidence evidence;
    struct tail tail;
    int64_t span_ns;
};

static void add_series(struct report *report, enum op_type type, enum measure measure,
                       const char *measure_name)
{
    struct crew *crew = report->crew;
    const struct workload *w = crew->workload;
    const iolat_hist *hist = report->totals.hists[measure][type];
    struct series *series =
        result_add_series(report->result, workload_labels(w, type, measure_name),
                          hist ? hist_pack(hist) : hist_empty(IOLAT_LAYOUT_PRECISE));
    if (report->span_ns) {
        series->from_ns = watchdog_result_ns(crew->dog, gate_began(crew->gate));
        series->to_ns = series->from_ns + report->span_ns;
        series->elapsed_ns = counted_ns(crew, &report->totals, report->span_ns);
        tail_add(&report->tail, hist, measure == MEASURE_RESPONSE);
    }
    if (type != OP_SYNC)
        series->bytes = series->hist->summary.count * (uint64_t)w->block_size;
    incidents_report_errors(&crew->incidents, type, report->result, series);

    char *path = evidence_path(&report->evidence, &crew->target->storage, w, type);
    workload_describe(w, type, path, report->totals.true_depth, &series->description);
    target_describe(crew->target, &series->description);
    free(path);
}

static void add_all_series(struct report *report)
{
    const struct workload *w = report->crew->workload;
    for (enum op_type type = 0; type < OP_TYPES; type++) {
        if (!workload_has(w, type) || (w->rested && !is_whole(w, type)))
            continue;
        if (w->rate > 0 && !w->rested)
            add_series(report, type, MEASURE_RESPONSE, "response");
        add_series(report, type, MEASURE_SERVICE,
                   w->rested     ? "rested"
                   : w->rate > 0 ? "service"
                                 : NULL);
    }
}

char *crew_report(struct crew *crew, struct result *result)
{
    const struct workload *w = crew->workload;
    /* Until it begins, the jobs' histograms hold nothing, and their other figures a warm-up's. */
    struct report report = {crew, result, totals_of(crew), .span_ns = crew_span_ns(crew)};
    if (report.span_ns)
        report.evidence = gather_evidence(crew, &report.totals);
    report.tail.off_cpu_ns =
        (report.totals.off_cpu_ns + pauses_totals(&crew->dog->pauses).ns * w->jobs) * w->depth;
    add_all_series(&report);

    if (report.totals.error) {
        result_warn(result, "job-failed", "The run could not go on: %s.",
                    strerror(report.totals.error));
        result->status = RESULT_FAILED;
    }
    evidence_report(&report.evidence, &crew->target->storage, w, result);
    /* A checkpoint's sync is meant to be long. A sweep means to fall behind, and its rows show it.
     */
    if (!workload_is_neighbour(w))
        incidents_report_slowest(&crew->incidents, w, crew->dog, report.tail, result);
    if (w->rate > 0 && report.span_ns && !w->rested && !w->swept)
        pacer_report(result, w,
                     (struct paced){report.totals.started,
                                    report.span_ns - report.totals.untimed_ns,
                                    report.tail.longest_response_ns, report.totals.lateness});
    totals_free(&report.totals);
    return report.evidence.not_durable;
}
