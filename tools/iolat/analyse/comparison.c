#include "analyse/comparison.h"

#include "analyse/blind_spots.h"
#include "analyse/digests.h"
#include "analyse/steps.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const side_letters[] = {"A", "B"};

/* The first doubt is the one that is told. */
static void doubt(struct comparison *comparison, const char *sentence)
{
    if (!comparison->doubt)
        comparison->doubt = sentence;
}

static bool is_empty(const struct series *series)
{
    return !series_summary(series).count && !series->errors;
}

static struct metric *add_metric(struct pair *pair, const char *name, enum metric_kind kind,
                                 double before, double after)
{
    APPEND(pair->metrics,
           (struct metric){.kind = kind, .value = {before, after}, .threshold_percent = NAN});
    struct metric *metric = &pair->metrics.items[pair->metrics.count - 1];
    metric->change_percent = before == after ? 0 : (after - before) * 100 / before;
    snprintf(metric->name, sizeof metric->name, "%s", name);
    return metric;
}

static void add_judgement(struct pair *pair, const char *name, enum metric_kind kind,
                          struct judgement judgement)
{
    add_metric(pair, name, kind, judgement.value[0], judgement.value[1])->outcome =
        judgement.outcome;
}

static double rate_of(const struct series *series)
{
    return series->elapsed_ns ? series_per_s(series) : NAN;
}

static double max_of(const struct series *series)
{
    return series_summary(series).count ? (double)series_summary(series).max_ns : NAN;
}

static void add_gate(struct pair *pair, struct gate gate, struct judgement judgement)
{
    char *name = isnan(gate.percent) ? format("mean") : format("p%.10g", gate.percent);
    struct metric *metric =
        add_metric(pair, name, METRIC_LATENCY, judgement.value[0], judgement.value[1]);
    free(name);
    metric->threshold_percent = judgement.outcome != OUTCOME_SHOWN ? gate.threshold_percent : NAN;
    metric->outcome = judgement.outcome;
}

static void add_digests(struct pair *pair, const struct gates *gates, bool judged)
{
    struct digest *digests[] = {series_digest(pair->series[0]), series_digest(pair->series[1])};
    struct gate widest = {NAN, NAN};
    for (size_t i = 0; i < gates->count; i++) {
        struct gate gate = gates->items[i];
        gate.threshold_percent = judged ? gate.threshold_percent : NAN;
        widest.threshold_percent = fmax(widest.threshold_percent, gate.threshold_percent);
        add_gate(pair, gate, judge_digests(digests[0], digests[1], gate));
    }
    add_gate(pair, widest, judge_digests(digests[0], digests[1], widest));
    free(digests[0]);
    free(digests[1]);
}

static void add_percentile(struct pair *pair, const struct sample samples[2], size_t index,
                           bool judged)
{
    struct gate gate = samples[0].side->gates->items[index];
    judged &= !isnan(gate.threshold_percent);
    enum outcome outcome = judged ? judge_percentile(samples, samples + 1, index) : OUTCOME_SHOWN;
    /* A pause of iolat's own makes everything that fell due in it late. */
    if (outcome == OUTCOME_REGRESSION && series_is(samples[1].series, "measure", "response") &&
        samples[1].side->paused_ns >
            (double)samples[1].series->elapsed_ns * (1 - gate.percent / 100) / 2)
        outcome = OUTCOME_NOISE;
    /* B's own account is that its tail came from waiting for a CPU. */
    if (outcome == OUTCOME_REGRESSION && gate.percent >= 99 &&
        result_has_warning(samples[1].side->sum, "scheduler-tail"))
        outcome = OUTCOME_NOISE;

    struct judgement judgement = {.outcome = outcome};
    for (size_t side = 0; side < 2; side++) {
        /* A few samples can prove a rise, even one that is then put down to the CPU. */
        bool shown =
            outcome >= OUTCOME_NOISE ||
            iolat_percentile_supported(samples[side].series->hist->summary.count, gate.percent);
        struct bounds bounds = percentile_bounds(samples[side].hist, NULL, gate.percent);
        judgement.value[side] = shown && bounds_are_tight(bounds) ? (double)bounds.high_ns : NAN;
    }
    add_gate(pair, gate, judgement);
}

static void add_blind_spots(struct pair *pair, const struct sample samples[2])
{
    const struct series *before = samples[0].series;
    const struct series *after = samples[1].series;
    if (series_is(after, "measure", "rested")) {
        struct judgement rested = judge_rested(before->hist, after->hist);
        if (rested.outcome != OUTCOME_SHOWN)
            add_judgement(pair, "rested", METRIC_RESTED, rested);
        return;
    }
    /* Response times overlap in a backlog. Their percentiles already weigh a stall by its time. */
    if (!series_is(after, "measure", "response") && pair_has_histograms(pair)) {
        struct judgement stalls = judge_stalls(samples, samples + 1);
        if (stalls.outcome != OUTCOME_OK)
            add_judgement(pair, "stalled", METRIC_STALLED, stalls);
    }
    if (before->errors || after->errors)
        add_judgement(pair, "failed", METRIC_FAILED, judge_errors(before, after));
}

/* A sweep over rate picks these by the capacity that it finds, so two need not have them all. */
static bool is_offered_load(const struct result *sum, const struct series *series)
{
    return same_text(sum->sweep.over, "rate") && labels_get(series->labels, "rate");
}

/* Its latency follows from the depth that the sweep picked, and its rate is the disk's capacity. */
static bool runs_flat_out(const struct result *sum, const struct series *series)
{
    return same_text(sum->sweep.over, "rate") && !labels_get(series->labels, "rate") &&
           labels_get(series->labels, "part") && !is_neighbours(sum, series);
}

/* Close to the capacity latency is a matter of chance, and past it, of the length of the step. */
static bool is_overloaded(const struct result *sum, const struct series *series)
{
    if (!is_offered_load(sum, series))
        return false;
    double capacity_per_s = steps_capacity_per_s(sum, series->labels);
    return capacity_per_s > 0 &&
           strtod(labels_get(series->labels, "rate"), NULL) > 0.85 * capacity_per_s;
}

static enum outcome judge_capacity(const struct metric *rate)
{
    double fall = rate->value[0] / rate->value[1];
    if (!(fall < CAPACITY_CHANGE))
        return isnan(fall) ? OUTCOME_TOO_FEW : OUTCOME_REGRESSION;
    return fall > 1.1 ? OUTCOME_NOISE : fall < 1 / CAPACITY_CHANGE ? OUTCOME_IMPROVED : OUTCOME_OK;
}

/* fio's clat leaves out the wait in submission, and its logs leave out syncs. */
static bool leaves_out_waits(const struct result *sum)
{
    return same_text(sum->command, "fio") &&
           !(sum->environment.fio && same_text(sum->workload.latency, "lat"));
}

/* fio's output does not always say what its jobs did. */
static bool sizes_differ(const struct series *before, const struct series *after)
{
    double a = (double)before->bytes * (double)series_summary(after).count;
    double b = (double)after->bytes * (double)series_summary(before).count;
    return a > 0 && b > 0 && fmax(a, b) > 1.5 * fmin(a, b);
}

static void add_pair(struct comparison *comparison, const struct series *before,
                     const struct series *after, iolat_layout layout)
{
    const struct side *const *sides = comparison->sides;
    const struct sample samples[] = {side_sample(sides[0], before, layout),
                                     side_sample(sides[1], after, layout)};
    APPEND(comparison->pairs, (struct pair){{before, after}, .layout = layout});
    struct pair *pair = &comparison->pairs.items[comparison->pairs.count - 1];
    if (pair_has_histograms(pair) &&
        !iolat_layout_equal(hist_layout(before->hist), hist_layout(after->hist)))
        result_warn(comparison->notes, "layouts-folded",
                    "A and B have different bucket layouts, and were folded to the coarser one.");

    const struct result *sum = sides[0]->sum;
    bool by_rate = runs_flat_out(sum, before);
    bool only_shown = by_rate || is_neighbours(sum, before) || is_overloaded(sum, before);
    bool judged = !only_shown && !series_is(before, "measure", "rested") &&
                  !(is_empty(before) && is_empty(after));
    struct metric *rate = add_metric(pair, "rate", METRIC_RATE, rate_of(before), rate_of(after));
    if (leaves_out_waits(sides[1]->sum) && rate->value[0] / rate->value[1] >= CAPACITY_CHANGE)
        doubt(comparison,
              "B did a fifth fewer operations a second. These figures need not show why, as they "
              "leave out the wait in submission or in syncs.");
    if (same_text(sum->command, "fio") && sizes_differ(before, after))
        doubt(comparison,
              "The operations of A and B differ in size, so B's figures cannot clear it.");
    if (by_rate)
        rate->outcome = judge_capacity(rate);
    if (!pair_has_histograms(pair))
        add_digests(pair, sides[0]->gates, judged);
    for (size_t i = 0; pair_has_histograms(pair) && i < sides[0]->gates->count; i++)
        add_percentile(pair, samples, i, judged);
    add_metric(pair, "max", METRIC_LATENCY, max_of(before), max_of(after));
    if (!only_shown)
        add_blind_spots(pair, samples);

    iolat_hist_free(samples[0].hist);
    iolat_hist_free(samples[1].hist);
    EACH(metric, pair->metrics)
        if (metric->outcome > comparison->outcome)
            comparison->outcome = metric->outcome;
    if (judged && !is_offered_load(sum, before) && samples[0].history->runs == sides[0]->runs &&
        samples[1].history->runs < sides[1]->runs)
        doubt(comparison, "A series that is in every run of A is missing or empty in a run of B.");
}

/* Returns whether it leaves a gap in the comparison. Older results have no rested series. */
static bool add_unmatched(struct comparison *comparison, size_t side, const struct series *series)
{
    if (!series_is(series, "measure", "rested")) {
        if (!is_empty(series) && !is_offered_load(comparison->sides[side]->sum, series))
            doubt(comparison, "A series is on one side only. --filter can leave it out, and "
                              "--group-by can set aside labels that differ.");
        return true;
    }
    iolat_layout layout = hist_layout(series->hist);
    const struct series *absent =
        result_add_series(comparison->absent, labels_copy(series->labels), hist_empty(layout));
    add_pair(comparison, side ? absent : series, side ? series : absent, layout);
    return false;
}

/* An unpaced run's latency is what a paced run calls its service time. */
static size_t place_of_match(const struct result *result, const struct series *series)
{
    size_t place = index_find(&result->index, series->labels);
    if (place != NOWHERE)
        return place;
    struct labels other = labels_copy(series->labels);
    if (series_is(series, "measure", "service"))
        labels_remove(&other, "measure");
    else
        labels_offer(&other, "measure", "service");
    place = index_find(&result->index, other);
    labels_clear(&other);
    return place;
}

static void pair_up(struct comparison *comparison)
{
    const struct result *before = comparison->sides[0]->sum;
    const struct result *after = comparison->sides[1]->sum;
    size_t unmatched[2] = {0};
    bool *taken = must(calloc(after->series.count + 1, sizeof *taken));
    size_t loads[2] = {0}; /* that A was offered, and that B was too */
    EACH(series, before->series) {
        size_t place = place_of_match(after, *series);
        bool found = place != NOWHERE && !taken[place];
        const struct series *match = found ? after->series.items[place] : *series;
        iolat_layout layout =
            iolat_layout_common(hist_layout((*series)->hist), hist_layout(match->hist));
        bool is_load = is_offered_load(before, *series);
        loads[0] += is_load;
        if (found && iolat_layout_valid(layout)) {
            /* How much of a response is service depends on the depth that each sweep picked. */
            if (!is_load || !series_is(*series, "measure", "service"))
                add_pair(comparison, *series, match, layout);
            loads[1] += is_load;
            taken[place] = true;
            comparison->matched++;
        } else {
            unmatched[0] += add_unmatched(comparison, 0, *series);
        }
    }
    for (size_t i = 0; i < after->series.count; i++)
        unmatched[1] += !taken[i] && add_unmatched(comparison, 1, after->series.items[i]);
    for (size_t side = 0; side < 2; side++)
        if (unmatched[side])
            result_warn(comparison->notes, "unmatched-series",
                        "%zu of the %zu series of %s had no match in %s.", unmatched[side],
                        comparison->sides[side]->sum->series.count, side_letters[side],
                        side_letters[!side]);
    if (loads[0] && !loads[1])
        doubt(comparison,
              "The two sweeps offered no load in common. Give B those of A, with --over "
              "rate=V,V.");
    free(taken);
}

static void warn_about_side(struct comparison *comparison, size_t side)
{
    enum {
        MOST_WARNINGS = 100
    };
    const struct result *sum = comparison->sides[side]->sum;
    const char *letter = side_letters[side];
    if (sum->status != RESULT_COMPLETE)
        result_warn(comparison->notes, "incomplete-run", "A run of %s has the status %s.", letter,
                    result_status_names[sum->status]);
    double errors = 0;
    for (size_t i = 0; i < sum->series.count; i++)
        if (!series_is(sum->series.items[i], "measure", "service"))
            errors += (double)sum->series.items[i]->errors;
    if (errors > 0)
        result_warn(comparison->notes, "failed-operations",
                    "%.0f operations of %s failed, and are in no histogram.", errors, letter);
    for (size_t i = 0; i < sum->warnings.count && i < MOST_WARNINGS; i++)
        result_warn(comparison->notes, or_empty(sum->warnings.items[i].code), "In %s: %s", letter,
                    or_empty(sum->warnings.items[i].message));
}

/* Lighter work can hide a slower disk. So B may fail at other work, but cannot pass. */
static void check_workloads(struct comparison *comparison)
{
    const struct side *before = comparison->sides[0];
    const struct side *after = comparison->sides[1];
    char *in_work = before->work && after->work
                        ? method_differences(before->work, after->work, not_the_work())
                        : NULL;
    char *in_all = method_differences(before->sum, after->sum, 0);
    if (in_all || in_work)
        result_warn(comparison->notes, "different-workloads",
                    "A and B were not measured the same way: they differ in %s.",
                    in_all ? in_all : in_work);
    if (in_work)
        doubt(comparison, "A and B did different work, so B's figures cannot clear it.");
    if (before->mixed_work != after->mixed_work)
        doubt(comparison, "One side mixes runs or jobs that may have done different work.");
    free(in_work);
    free(in_all);
}

/* Operations that failed or hung are in no histogram, so the percentiles can look healthy. */
static const char *breakdown_of(const struct result *sum)
{
    if (sum->status == RESULT_FAILED)
        return "failed";
    if (result_has_warning(sum, "fio-errors-skipped"))
        return "went on after errors";
    return result_has_warning(sum, "unfinished") ? "ended with an operation stuck" : NULL;
}

static void check_runs(struct comparison *comparison)
{
    static const char *const flattering[] = {"served-from-cache",    "not-durable",
                                             "registry-lost-counts", "trace-lost-counts",
                                             "fio-untimed",          "fio-submission"};
    const struct result *before = comparison->sides[0]->sum;
    const struct result *after = comparison->sides[1]->sum;
    comparison->breakdown = breakdown_of(before) ? NULL : breakdown_of(after);
    if (breakdown_of(after))
        doubt(comparison, "A run of B failed or hung, and so did a run of A.");
    if (after->status != RESULT_COMPLETE)
        doubt(comparison, "A run of B did not reach its end.");
    /* A registry lists what is in flight, and does not call it stuck. */
    EACH(operation, after->unfinished)
        if (operation->latency_ns.value >= SECOND)
            doubt(comparison, "An operation of B had been in flight for a second or more.");
    if (after->target.beneath && !same_text(after->target.beneath, before->target.beneath))
        doubt(comparison, "Unlike A's, B's device has memory or a file under it: see its heading.");
    if (result_has_warning(before, PARTIAL_COVERAGE) || result_has_warning(after, PARTIAL_COVERAGE))
        doubt(comparison, "A recording is partial, so some of its I/O cannot be compared.");
    if (result_has_warning(before, "hdr-unit") != result_has_warning(after, "hdr-unit"))
        doubt(comparison, "Only one side states its unit.");
    for (size_t i = 0; i < LENGTH(flattering); i++)
        if (result_has_warning(after, flattering[i]) && !result_has_warning(before, flattering[i]))
            doubt(comparison, "Unlike A, B missed the disk or left operations out: see its "
                              "warnings.");
}

struct comparison compare_sides(const struct side *before, const struct side *after)
{
    struct comparison comparison = {{before, after}, .notes = result_new(), .absent = result_new()};
    check_runs(&comparison);
    check_workloads(&comparison);
    pair_up(&comparison);
    warn_about_side(&comparison, 0);
    warn_about_side(&comparison, 1);
    if (comparison.outcome == OUTCOME_SHOWN)
        doubt(&comparison, "No series has operations to judge.");

    enum decision decision = DECISION_PASS;
    if (comparison.breakdown || comparison.outcome == OUTCOME_REGRESSION)
        decision = DECISION_FAIL;
    else if (comparison.doubt || comparison.outcome >= OUTCOME_TOO_FEW)
        decision = DECISION_UNDECIDED;
    comparison.notes->verdict = verdict_make(decision, comparison_message(&comparison, decision));
    comparison.notes->findings = comparison_findings(&comparison);
    return comparison;
}

void comparison_free(struct comparison *comparison)
{
    EACH(pair, comparison->pairs)
        free(pair->metrics.items);
    free(comparison->pairs.items);
    result_free(comparison->notes);
    result_free(comparison->absent);
}
