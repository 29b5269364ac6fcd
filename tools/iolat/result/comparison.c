#include "result/comparison.h"

#include "result/blind_spots.h"
#include "result/merge_sections.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *const side_letters[] = {"A", "B"};

/* The first doubt is the one that is told. */
static void doubt(struct comparison *comparison, const char *sentence)
{
    if (!comparison->doubt)
        comparison->doubt = sentence;
}

static bool measures(const struct series *series, const char *measure)
{
    return strcmp(get_text(series->labels, "measure"), measure) == 0;
}

static bool is_empty(const struct series *series)
{
    return !iolat_hist_count(series->hist) && !series->errors;
}

static struct metric *add_metric(struct pair *pair, const char *name, enum metric_kind kind,
                                 double before, double after)
{
    struct metric *metric = &pair->metrics[pair->metric_count++];
    *metric = (struct metric){.kind = kind, .value = {before, after}, .threshold_percent = NAN};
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
    return series->elapsed_ns
               ? (double)iolat_hist_count(series->hist) * 1e9 / (double)series->elapsed_ns
               : NAN;
}

static double max_of(const iolat_hist *hist)
{
    return iolat_hist_count(hist) ? (double)iolat_hist_summary(hist).max_ns : NAN;
}

static void add_percentile(struct pair *pair, const struct sample samples[2], size_t index,
                           bool judged)
{
    struct gate gate = samples[0].side->gates->items[index];
    judged &= !isnan(gate.threshold_percent);
    enum outcome outcome = judged ? judge_percentile(samples, samples + 1, index) : OUTCOME_SHOWN;
    /* A pause of iolat's own makes everything that fell due in it late. */
    if (outcome == OUTCOME_REGRESSION && measures(samples[1].series, "response") &&
        samples[1].side->paused_ns >
            (double)samples[1].series->elapsed_ns * (1 - gate.percent / 100) / 2)
        outcome = OUTCOME_NOISE;
    /* B's own account is that its tail came from waiting for a CPU. */
    if (outcome == OUTCOME_REGRESSION && gate.percent >= 99 &&
        has_warning(samples[1].side->sum, "scheduler-tail"))
        outcome = OUTCOME_NOISE;

    double values[2];
    for (size_t side = 0; side < 2; side++) {
        bool shown = outcome == OUTCOME_REGRESSION ||
                     iolat_percentile_supported(iolat_hist_count(pair->hist[side]), gate.percent);
        values[side] = shown ? (double)hist_percentile(pair->hist[side], gate.percent) : NAN;
    }
    char *name = format("p%.10g", gate.percent);
    struct metric *metric = add_metric(pair, name, METRIC_LATENCY, values[0], values[1]);
    free(name);
    metric->threshold_percent = judged ? gate.threshold_percent : NAN;
    metric->outcome = outcome;
}

static void add_blind_spots(struct pair *pair, const struct sample samples[2])
{
    const struct series *before = samples[0].series;
    const struct series *after = samples[1].series;
    if (measures(after, "rested")) {
        struct judgement rested = judge_rested(before->hist, after->hist);
        if (rested.outcome != OUTCOME_SHOWN)
            add_judgement(pair, "rested", METRIC_RESTED, rested);
        return;
    }
    /* Response times overlap in a backlog. Their percentiles already weigh a stall by its time. */
    if (!measures(after, "response")) {
        struct judgement stalls = judge_stalls(samples, samples + 1);
        if (stalls.outcome != OUTCOME_OK)
            add_judgement(pair, "stalled", METRIC_STALLED, stalls);
    }
    if (before->errors || after->errors)
        add_judgement(pair, "failed", METRIC_FAILED, judge_errors(before, after));
}

static void add_pair(struct comparison *comparison, const struct series *before,
                     const struct series *after, iolat_layout layout)
{
    const struct side *const *sides = comparison->sides;
    const struct sample samples[] = {side_sample(sides[0], before, layout),
                                     side_sample(sides[1], after, layout)};
    struct pair *pair = &comparison->pairs[comparison->pair_count++];
    *pair = (struct pair){before->labels, .hist = {samples[0].hist, samples[1].hist}};
    if (!iolat_layout_equal(iolat_hist_layout(before->hist), iolat_hist_layout(after->hist)))
        result_warn(comparison->notes, "layouts-folded",
                    "A and B have different bucket layouts, and were folded to the coarser one.");

    bool judged = !measures(before, "rested") && !(is_empty(before) && is_empty(after));
    add_metric(pair, "rate", METRIC_RATE, rate_of(before), rate_of(after));
    for (size_t i = 0; i < sides[0]->gates->count; i++)
        add_percentile(pair, samples, i, judged);
    add_metric(pair, "max", METRIC_LATENCY, max_of(before->hist), max_of(after->hist));
    add_blind_spots(pair, samples);

    for (size_t i = 0; i < pair->metric_count; i++)
        if (pair->metrics[i].outcome > comparison->outcome)
            comparison->outcome = pair->metrics[i].outcome;
    if (judged && samples[0].history->runs == sides[0]->runs &&
        samples[1].history->runs < sides[1]->runs)
        doubt(comparison, "A series that is in every run of A is missing or empty in a run of B.");
}

/* Returns whether it leaves a gap in the comparison. Older results have no rested series. */
static bool add_unmatched(struct comparison *comparison, size_t side, const struct series *series)
{
    if (!measures(series, "rested")) {
        if (!is_empty(series))
            doubt(comparison, "A series is on one side only. --filter can leave it out, and "
                              "--group-by can set aside labels that differ.");
        return true;
    }
    iolat_layout layout = iolat_hist_layout(series->hist);
    struct series absent = {.labels = series->labels, .hist = hist_new(layout)};
    add_pair(comparison, side ? &absent : series, side ? series : &absent, layout);
    iolat_hist_free(absent.hist);
    return false;
}

/* An unpaced run's latency is what a paced run calls its service time. */
static char *pairing_key(const struct series *series)
{
    json_t *labels = must(json_copy(series->labels));
    if (measures(series, "service"))
        json_object_del(labels, "measure");
    char *key = labels_key(labels);
    json_decref(labels);
    return key;
}

static void pair_up(struct comparison *comparison)
{
    const struct result *before = comparison->sides[0]->sum;
    const struct result *after = comparison->sides[1]->sum;
    size_t unmatched[2] = {0};
    bool *taken = must(calloc(after->series_count + 1, sizeof *taken));
    json_t *places = must(json_object());
    for (size_t i = after->series_count; i-- > 0;) {
        char *key = pairing_key(after->series[i]);
        json_object_set_new(places, key, json_integer((json_int_t)i + 1));
        free(key);
    }
    for (size_t i = 0; i < before->series_count; i++) {
        char *key = pairing_key(before->series[i]);
        int64_t place = get_integer(places, key);
        json_object_del(places, key);
        free(key);
        const struct series *match = place ? after->series[place - 1] : before->series[i];
        iolat_layout layout = iolat_layout_common(iolat_hist_layout(before->series[i]->hist),
                                                  iolat_hist_layout(match->hist));
        if (place && iolat_layout_valid(layout)) {
            add_pair(comparison, before->series[i], match, layout);
            taken[place - 1] = true;
            comparison->matched++;
        } else {
            unmatched[0] += add_unmatched(comparison, 0, before->series[i]);
        }
    }
    for (size_t i = 0; i < after->series_count; i++)
        unmatched[1] += !taken[i] && add_unmatched(comparison, 1, after->series[i]);
    for (size_t side = 0; side < 2; side++)
        if (unmatched[side])
            result_warn(comparison->notes, "unmatched-series",
                        "%zu of the %zu series of %s had no match in %s.", unmatched[side],
                        comparison->sides[side]->sum->series_count, side_letters[side],
                        side_letters[!side]);
    json_decref(places);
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
    for (size_t i = 0; i < sum->series_count; i++)
        if (!measures(sum->series[i], "service"))
            errors += (double)sum->series[i]->errors;
    if (errors > 0)
        result_warn(comparison->notes, "failed-operations",
                    "%.0f operations of %s failed, and are in no histogram.", errors, letter);
    for (size_t i = 0; i < json_array_size(sum->warnings) && i < MOST_WARNINGS; i++) {
        const json_t *warning = json_array_get(sum->warnings, i);
        result_warn(comparison->notes, get_text(warning, "code"), "In %s: %s", letter,
                    get_text(warning, "message"));
    }
}

/* Lighter work can hide a slower disk. So B may fail at other work, but cannot pass. */
static void check_workloads(struct comparison *comparison)
{
    const struct side *before = comparison->sides[0];
    const struct side *after = comparison->sides[1];
    char *in_work =
        before->work && after->work ? method_differences(before->work, after->work) : NULL;
    char *in_all = method_differences(before->sum, after->sum);
    if (in_all || in_work)
        result_warn(comparison->notes, "different-workloads",
                    "A and B were not measured the same way: they differ in %s.",
                    in_all ? in_all : in_work);
    if (in_work)
        doubt(comparison, "A and B did different work, so B's figures cannot clear it.");
    if (before->mixed_work != after->mixed_work)
        doubt(comparison, "The runs of one side did different work from one another.");
    free(in_work);
    free(in_all);
}

/* Operations that failed or hung are in no histogram, so the percentiles can look healthy. */
static const char *breakdown_of(const struct result *sum)
{
    if (sum->status == RESULT_FAILED)
        return "failed";
    if (has_warning(sum, "fio-errors-skipped"))
        return "went on after errors";
    return has_warning(sum, "unfinished") ? "ended with an operation stuck" : NULL;
}

static void check_runs(struct comparison *comparison)
{
    static const char *const flattering[] = {"served-from-cache", "not-durable", "partial-coverage",
                                             "registry-lost-counts"};
    const struct result *before = comparison->sides[0]->sum;
    const struct result *after = comparison->sides[1]->sum;
    comparison->breakdown = breakdown_of(before) ? NULL : breakdown_of(after);
    if (breakdown_of(after))
        doubt(comparison, "A run of B failed or hung, and so did a run of A.");
    if (after->status != RESULT_COMPLETE)
        doubt(comparison, "A run of B did not reach its end.");
    /* A registry lists what is in flight, and does not call it stuck. */
    const json_t *unfinished = json_object_get(after->sections, "unfinished");
    for (size_t i = 0; i < json_array_size(unfinished); i++)
        if (get_number(json_array_get(unfinished, i), "latency_ns") >= SECOND)
            doubt(comparison, "An operation of B had been in flight for a second or more.");
    const char *beneath = get_text(json_object_get(after->sections, "target"), "beneath");
    if (beneath[0] &&
        strcmp(beneath, get_text(json_object_get(before->sections, "target"), "beneath")) != 0)
        doubt(comparison, "Unlike A's, B's device has memory or a file under it: see its heading.");
    for (size_t i = 0; i < LENGTH(flattering); i++)
        if (has_warning(after, flattering[i]) && !has_warning(before, flattering[i]))
            doubt(comparison, "Unlike A, B missed the disk or left operations out: see its "
                              "warnings.");
}

struct comparison compare_sides(const struct side *before, const struct side *after)
{
    size_t most_pairs = before->sum->series_count + after->sum->series_count;
    struct comparison comparison = {
        .sides = {before, after},
        .pairs = must(calloc(most_pairs + 1, sizeof(struct pair))),
        .notes = result_new(),
    };
    check_runs(&comparison);
    check_workloads(&comparison);
    pair_up(&comparison);
    warn_about_side(&comparison, 0);
    warn_about_side(&comparison, 1);
    if (comparison.outcome == OUTCOME_SHOWN)
        doubt(&comparison, "No series has operations to judge.");

    if (comparison.breakdown || comparison.outcome == OUTCOME_REGRESSION)
        comparison.verdict = COMPARISON_FAIL;
    else if (comparison.doubt || comparison.outcome >= OUTCOME_TOO_FEW)
        comparison.verdict = COMPARISON_UNDECIDED;
    return comparison;
}

void comparison_free(struct comparison *comparison)
{
    for (size_t i = 0; i < comparison->pair_count; i++) {
        iolat_hist_free(comparison->pairs[i].hist[0]);
        iolat_hist_free(comparison->pairs[i].hist[1]);
    }
    free(comparison->pairs);
    result_free(comparison->notes);
}
