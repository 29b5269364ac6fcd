#include "source/sweep/answer.h"

#include "analyse/wording.h"
#include "source/workload/ruling.h"
#include "util/names.h"
#include "util/units.h"

#include <inttypes.h>
#include <stdlib.h>

struct workload_facts sweep_workload_facts(const struct sweep_plan *plan)
{
    const struct workload *w = &plan->workload;
    struct workload_facts facts = workload_facts(w);
    if (w->swept == AXIS_DEPTH || plan->finds_depth)
        facts.depth = (struct whole){0};
    if (w->swept == AXIS_JOBS || plan->most_jobs)
        facts.jobs = (struct whole){0};
    if (w->swept == AXIS_BLOCK_SIZE)
        facts.block_size = (struct whole){0};
    facts.duration_ns.known = w->duration_ns;
    return facts;
}

/* A sentence's start, to free: "It", or where there is a neighbour, "Alone, it". */
static char *opening(const struct workload *w, const char *capital, const char *rest)
{
    if (!w->beside)
        return format("%s%s", capital, rest);
    char *neighbour = choice_name(BESIDE_NAMES, w->beside);
    char *text = format("%s%s, %c%s", w->accompanied ? "Beside a " : "Alone",
                        w->accompanied ? neighbour : "", capital[0] | 0x20, rest);
    free(neighbour);
    return text;
}

static const char *noun_of(const struct workload *w)
{
    if (w->reads)
        return w->writes ? "operations" : "reads";
    return workload_has(w, OP_COMMIT) ? "commits" : "writes";
}

static void add_setting(char **text, enum axis axis, double value)
{
    if (axis == AXIS_BLOCK_SIZE)
        append_text(text, "blocks of %s", size_words((int64_t)value).text);
    else if (axis == AXIS_DEPTH)
        append_text(text, "depth %.0f", value);
    else if (axis == AXIS_JOBS)
        append_text(text, "%.0f job%s", value, value == 1 ? "" : "s");
    else
        append_text(text, "%s a second", number_words(value).text);
}

static void add_cap(char **text, const struct outcome_of_sweep *outcome)
{
    const struct workload *w = &outcome->fullest;
    int64_t larger_bytes = 4 * w->block_size;
    if (outcome->cap == CAP_OPERATIONS || outcome->cap == CAP_BYTES)
        append_text(text, " The cap is on %s a second",
                    outcome->cap == CAP_BYTES ? "bytes" : "operations");
    if (outcome->larger.operations)
        append_text(text, ": blocks of %s moved %s MB/s.", size_words(larger_bytes).text,
                    megabyte_words(outcome->larger.per_s * (double)larger_bytes).text);
    else if (outcome->cap == CAP_BYTES)
        append_text(text, ".");
    else if (outcome->cap == CAP_DEPTH)
        append_text(text, " That is with %" PRId64 " in flight, and more may carry more.",
                    workload_in_flight(w));
    else if (outcome->cap == CAP_CPU)
        append_text(text, " The cap is this machine's CPU, so the disk may carry more.");
}

static void add_knee(char **text, const struct outcome_of_sweep *outcome)
{
    enum axis axis = outcome->fullest.swept;
    append_text(text, " The knee is at ");
    add_setting(text, axis, outcome->knee_value);
    if (axis != AXIS_RATE)
        append_text(text, ": more adds latency, and little else.");
    else if (outcome->knee_percent)
        append_text(text, ": above that, p%g is over three times its %s at light load.",
                    outcome->knee_percent, time_words(outcome->light_ns).text);
    else
        append_text(text, ": latency holds until the load is close to the capacity.");
}

static char *capacity_sentences(const struct outcome_of_sweep *outcome)
{
    const struct workload *w = &outcome->fullest;
    char *text = opening(w, "T", w->swept == AXIS_RATE ? "he capacity" : "he most");
    append_text(&text, " is %s %s a second, or %s MB/s", number_words(outcome->capacity_per_s).text,
                noun_of(w), megabyte_words(outcome->capacity_per_s * (double)w->block_size).text);
    if (w->swept != AXIS_RATE) {
        append_text(&text, ", with ");
        add_setting(&text, w->swept, w->step);
    }
    append_text(&text, ".");
    /* The curve of a disk that changed is of two disks. */
    if (outcome->knee_value && !outcome->late_per_s)
        add_knee(&text, outcome);
    else if (outcome->knee_value)
        append_text(&text, " No knee is given, since the disk changed meanwhile.");
    add_cap(&text, outcome);
    if (w->swept == AXIS_BLOCK_SIZE && outcome->cap == CAP_UNKNOWN)
        append_text(&text, " Bytes a second were still rising there.");
    if (w->sync_every > 1)
        append_text(
            &text,
            " The rows are of the writes alone: for the syncs, see report --filter io_type=fsync.");
    return text;
}

static char *objective_sentences(const struct result *result, const struct workload *w,
                                 const struct outcome_of_sweep *outcome)
{
    static const char *const starts[DECISIONS][2] = {{"T", "he highest load seen to keep"},
                                                     {"N", "o load was shown to keep"},
                                                     {"N", "o load keeps"}};
    char *text = opening(w, starts[outcome->decision][0], starts[outcome->decision][1]);
    append_text(&text, " p%.10g under %s", w->slo.percent, time_words(w->slo.limit_ns).text);
    if (outcome->decision == DECISION_PASS) {
        append_text(&text, " is %s %s a second", number_words(outcome->within_per_s).text,
                    noun_of(w));
        if (w->swept != AXIS_RATE) {
            append_text(&text, ", with ");
            add_setting(&text, w->swept, outcome->within_value);
        }
        if (outcome->missed_per_s > 1.051 * outcome->within_per_s)
            append_text(&text, ". The time ran out, and the limit may be as high as %s",
                        number_words(outcome->missed_per_s).text);
    } else if (outcome->decision == DECISION_UNDECIDED) {
        append_text(&text, ", but one may. %s",
                    result->status == RESULT_INTERRUPTED ? "The sweep was interrupted"
                    : outcome->late_per_s ? "The disk changed meanwhile: run it again"
                                          : "A longer --duration for each step would tell");
    } else if (outcome->missed_per_s) {
        append_text(&text, ", down to %s a second, where %.3g%% took longer",
                    number_words(outcome->missed_per_s).text, 100 * outcome->slow_share);
    } else {
        append_text(&text, ", of those that were tried");
    }
    append_text(&text, ".");
    return text;
}

static const char *cause_of_change(const struct workload *w, const struct outcome_of_sweep *outcome)
{
    if (outcome->cap == CAP_CPU)
        return "iolat was short of CPU, so the change may be this machine's.";
    if (w->accompanied)
        return "The neighbour may have taken another share of it, or a burst credit run out.";
    return outcome->late_per_s < outcome->early_per_s
               ? "A burst credit or a write cache may have run out, or other work begun."
               : "A cache may have warmed, or other work ended.";
}

static void warn_of_change(struct result *result, const struct workload *w,
                           const struct outcome_of_sweep *outcome)
{
    char *start = opening(w, "T", "he disk changed during the sweep");
    result_warn(
        result, "disk-changed",
        "%s: it did up to %s %s a second early on, and %s at the end. %s The steps are not all of "
        "one disk%s.",
        start, number_words(outcome->early_per_s).text, noun_of(w),
        number_words(outcome->late_per_s).text, cause_of_change(w, outcome),
        w->swept == AXIS_RATE ? ", and the capacity is the lower figure" : "");
    free(start);
}

static struct real known(double value)
{
    return (struct real){value > 0, value};
}

void answer_add(struct result *result, const struct workload *w,
                const struct outcome_of_sweep *outcome)
{
    struct sweep_facts *facts = &result->sweep;
    free(facts->cap);
    facts->cap =
        outcome->cap && outcome->capacity_per_s ? choice_name(CAP_NAMES, outcome->cap) : NULL;
    facts->capacity_per_s = known(outcome->capacity_per_s);
    facts->knee_per_s = known(outcome->late_per_s ? 0 : outcome->knee_per_s);
    if (outcome->capacity_per_s)
        add_finding(&result->findings, "capacity", capacity_sentences(outcome));
    if (outcome->late_per_s)
        warn_of_change(result, w, outcome);
    if (w->beside && !w->accompanied && outcome->decision == DECISION_PASS && w->slo.limit_ns)
        add_finding(&result->findings, "alone", objective_sentences(result, w, outcome));
}

int answer_judge(struct result *result, const struct workload *w,
                 const struct outcome_of_sweep *outcome, const struct storage *storage,
                 const char *not_durable)
{
    bool is_no_disk = storage->in_memory && w->cache != CACHE_WARM;
    enum decision decision = not_durable || is_no_disk ? DECISION_FAIL : outcome->decision;
    char *message = not_durable
                        ? format("No load counts, since nothing is durable: %s.", not_durable)
                    : is_no_disk ? copy_text("No load counts, since the file system is in memory.")
                                 : objective_sentences(result, w, outcome);
    if (decision == DECISION_PASS && w->sync != SYNC_NONE && storage->unseen_below)
        append_text(&message, " %s", DURABILITY_UNSEEN);
    result->verdict = verdict_make(decision, message);
    result->verdict.threshold_ns = WHOLE(w->slo.limit_ns);
    result->sweep.within_slo_per_s = known(decision == DECISION_PASS ? outcome->within_per_s : 0);
    return decision_exit_status(decision);
}
