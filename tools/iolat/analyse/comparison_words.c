/* A comparison's verdict and findings in words, and its rows. */
#include "analyse/comparison.h"

#include "analyse/findings.h"
#include "util/units.h"

#include <math.h>
#include <stdlib.h>

enum {
    MOST_TOLD = 3 /* percentiles that rose, and as many that fell */
};

/* What the verdict says of a metric of each kind, when it fails and when it is in doubt. */
static const struct {
    const char *failed;
    const char *doubted;
} kinds[] = {
    [METRIC_RATE] = {"carried at least a fifth less than in A.",
                     "carried less than in A, but not surely. Run both again."},
    [METRIC_LATENCY] = {"rose past the threshold, by more than the noise.",
                        "may have risen past the threshold, but within the noise. More runs a "
                        "side would tell."},
    [METRIC_STALLED] = {"lost much of its time to operations far slower than A's.",
                        "had a stall, which may be chance or a pause of iolat's own. Run B again."},
    [METRIC_FAILED] = {"failed more often than in A.",
                       "failed too often for a pass, but not surely more often than in A."},
    [METRIC_RESTED] = {"was ten times as slow after every rest.",
                       "stalled once after a rest. Run B again."},
};

static char *subject_of(const struct pair *pair)
{
    char *subject = copy_text(labels_get(pair->series[0]->labels, "io_type"));
    EACH_LABEL(label, pair->series[0]->labels)
        if (!same_text(label.name, "io_type"))
            append_text(&subject, "%s%s=%s", subject ? " " : "", label.name, label.value);
    return subject ? subject : copy_text("a series");
}

static char *metric_sentence(const struct pair *pair, const struct metric *metric)
{
    char *subject = subject_of(pair);
    bool failed = metric->outcome == OUTCOME_REGRESSION;
    bool named = metric->kind == METRIC_LATENCY;
    char *sentence =
        metric_is_vague(metric) ? format("The inputs give %s of %s too roughly to judge it. fio's "
                                         "json+ or its latency log would tell.",
                                         metric->name, subject)
        : metric->outcome == OUTCOME_TOO_FEW
            ? format("There are too few samples to judge %s of %s. Run longer, or choose what to "
                     "gate with --threshold and --filter.",
                     named ? metric->name : "a stall", subject)
            : format("%s, %s%s%s %s", failed ? "Regression: in B" : "In B",
                     named ? metric->name : "", named ? " of " : "", subject,
                     failed ? kinds[metric->kind].failed : kinds[metric->kind].doubted);
    free(subject);
    return sentence;
}

char *comparison_message(const struct comparison *comparison, enum decision decision)
{
    if (comparison->breakdown)
        return format("Regression: a run of B %s.", comparison->breakdown);
    if (decision == DECISION_UNDECIDED && comparison->doubt)
        return copy_text(comparison->doubt);
    EACH(pair, comparison->pairs)
        EACH(metric, pair->metrics)
            if (decision != DECISION_PASS && metric->outcome == comparison->outcome)
                return metric_sentence(pair, metric);
    return copy_text("No regression.");
}

static void find_moves(const struct comparison *comparison, enum outcome outcome,
                       struct warnings *findings)
{
    const char *code = outcome == OUTCOME_REGRESSION ? "rose" : "fell";
    size_t found = 0;
    EACH(pair, comparison->pairs)
        EACH(metric, pair->metrics) {
            if (metric->kind != METRIC_LATENCY || metric->outcome != outcome ||
                !isfinite(metric->change_percent) || found++ >= MOST_TOLD)
                continue;
            char *subject = subject_of(pair);
            add_finding(findings, code,
                        format("%s of %s %s from %s to %s.", metric->name, subject, code,
                               time_words((int64_t)fmin(metric->value[0], 0x1p62)).text,
                               time_words((int64_t)fmin(metric->value[1], 0x1p62)).text));
            free(subject);
        }
    if (found > MOST_TOLD)
        add_finding(findings, code, format("In all, %zu percentiles %s.", found, code));
}

/* A percentile says nothing of a hang, an error or a stall. A side's own verdict is beside the
 * point. */
static void find_trouble(const struct side *side, const char *letter, struct warnings *findings)
{
    struct result sum = *side->sum;
    sum.verdict = (struct verdict){0};
    struct warnings own = findings_of(&sum);
    EACH(finding, own)
        if (finding_alarms(finding->code))
            add_finding(findings, finding->code,
                        format("In %s: %s", letter, or_empty(finding->message)));
    shape_clear(&warnings_shape, &own);
}

struct warnings comparison_findings(const struct comparison *comparison)
{
    struct warnings findings = {0};
    find_verdict(&comparison->notes->verdict, &findings);
    find_trouble(comparison->sides[1], "B", &findings);
    find_trouble(comparison->sides[0], "A", &findings);
    find_moves(comparison, OUTCOME_REGRESSION, &findings);
    /* Other work, or a run that missed the disk, can look like a faster disk. */
    if (!comparison->doubt)
        find_moves(comparison, OUTCOME_IMPROVED, &findings);
    return findings;
}

void share_rows(const struct pair *pair, iolat_ranges ranges, struct shared_rows *shared)
{
    memset(shared, 0, sizeof *shared);
    if (!pair_has_histograms(pair))
        return;
    iolat_hist *extremes = dense_new(pair->layout);
    for (size_t side = 0; side < 2; side++) {
        iolat_summary summary = pair->series[side]->hist->summary;
        iolat_hist_record_many(extremes, summary.min_ns, summary.count > 0);
        iolat_hist_record_many(extremes, summary.max_ns, summary.count > 0);
    }
    shared->count = iolat_hist_rows(extremes, ranges, shared->rows);
    iolat_hist_free(extremes);
    for (size_t side = 0; side < 2; side++) {
        size_t row = 0;
        for (struct hist_walk walk = {0}; hist_next(pair->series[side]->hist, &walk);) {
            while (walk.bucket.low_ns >= shared->rows[row].high_ns)
                row++;
            shared->counts[side][row] += walk.bucket.count;
        }
    }
}
