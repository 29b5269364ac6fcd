#include "analyse/findings.h"

#include "analyse/failures.h"
#include "analyse/humps.h"
#include "analyse/shift.h"
#include "analyse/spending.h"
#include "analyse/steps.h"
#include "util/units.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    MOST_EXAMINED = 24, /* series, for a change or two humps */
    MOST_PATTERNS = 2
};

enum weight {
    CALM,
    NOTABLE, /* it stands out, though nothing need be wrong */
    ALARM
};

/* Every code, the weightiest first. A warning with one of these codes is a finding too. */
static const struct kind {
    const char *code;
    enum weight weight;
} kinds[] = {
    {"fail", ALARM},
    {"undecided", ALARM},
    {"pass", NOTABLE},
    {"rose", ALARM},
    {"fell", NOTABLE},
    /* The figures are not what they seem. */
    {"served-from-cache", ALARM},
    {"not-durable", ALARM},
    {"not-preloaded", ALARM},
    {PARTIAL_COVERAGE, ALARM},
    {"user-not-recorded", ALARM},
    {"trace-lost-counts", ALARM},
    {"registry-lost-counts", ALARM},
    {"wrong-answers", ALARM},
    /* Something broke. */
    {"prepare-failed", ALARM},
    {"cannot-start", ALARM},
    {"job-failed", ALARM},
    {"read-failed", ALARM},
    {"no-file", ALARM},
    {"fio-error", ALARM},
    {"fio-errors-skipped", ALARM},
    {"stuck", ALARM},
    {"unfinished", ALARM},
    {"errors", ALARM},
    {"program-failed", ALARM},
    {"failed", ALARM},
    {"stall", ALARM},
    {"paused", ALARM},
    {"rate-not-kept", ALARM},
    {"disk-changed", ALARM},
    {"slow-after-rest", ALARM},
    /* The answer. */
    {"capacity", NOTABLE},
    {"alone", NOTABLE},
    {"neighbour", NOTABLE},
    {"cost", NOTABLE},
    {"time", CALM},
    {"change", NOTABLE},
    {"two-humps", NOTABLE},
    {"nothing-selected", NOTABLE},
    {"nothing-recorded", NOTABLE},
    {"idle", NOTABLE},
    {"nothing-stands-out", CALM},
    {"not-cached", NOTABLE},
    {"scheduler-tail", NOTABLE},
    {"declined", CALM},
    {"interrupted", CALM},
    {"running", CALM},
};

/* For a code of a later release, the place after the last. */
static size_t place_of(const char *code)
{
    size_t place = 0;
    while (place < LENGTH(kinds) && !same_text(kinds[place].code, code))
        place++;
    return place;
}

static enum weight weight_of(const char *code)
{
    return place_of(code) < LENGTH(kinds) ? kinds[place_of(code)].weight : NOTABLE;
}

bool finding_alarms(const char *code)
{
    return weight_of(code) == ALARM;
}

bool findings_tell(const struct result *result, const char *message)
{
    EACH(finding, result->findings)
        if (message && strstr(or_empty(finding->message), message))
            return true;
    return false;
}

static enum weight heaviest(struct warnings findings)
{
    enum weight most = CALM;
    EACH(finding, findings)
        most = weight_of(finding->code) > most ? weight_of(finding->code) : most;
    return most;
}

static void add_copy(struct warnings *findings, const struct warning *finding)
{
    struct warning copy = {0};
    shape_copy(&warning_shape, &copy, finding);
    APPEND(*findings, copy);
}

/* Whether only its source could have found it: a sweep, or a later release. */
static bool is_stated(const char *code)
{
    return same_text(code, "capacity") || same_text(code, "alone") ||
           place_of(code) == LENGTH(kinds);
}

/* One that was worked out here says more than a warning with its code. */
static void adopt(const struct result *result, struct warnings *findings)
{
    EACH(warning, result->warnings)
        if (place_of(warning->code) < LENGTH(kinds) && !warnings_hold(*findings, warning->code))
            add_copy(findings, warning);
    EACH(finding, result->findings)
        if (is_stated(finding->code))
            add_copy(findings, finding);
}

void find_verdict(const struct verdict *verdict, struct warnings *findings)
{
    static const char *const codes[DECISIONS] = {"pass", "undecided", "fail"};
    if (verdict->outcome)
        add_finding(findings, codes[verdict_decision(verdict)],
                    format("Verdict: %s. %s", verdict->outcome, or_empty(verdict->message)));
}

static void find_failed_program(const struct program *program, struct warnings *findings)
{
    if (program->status.value)
        add_finding(findings, "program-failed",
                    format("%s ended with status %" PRId64 ".",
                           program->arguments.count ? program->arguments.items[0] : "The program",
                           program->status.value));
}

/* A change makes two humps as well. A sum's timeline is of several runs, and its tail may be ours.
 */
static void find_patterns(const struct result *result, struct order order,
                          struct warnings *findings)
{
    size_t found = 0;
    for (size_t i = 0; i < order.major && i < MOST_EXAMINED && found < MOST_PATTERNS; i++) {
        const struct series *series = order.series.items[i];
        if (is_echo(result, series) || is_part_of_commit(result, series) ||
            !same_text(layer_of(series), main_layer(result)))
            continue;
        found += (result->merged.runs.value <= 1 && find_shift(result, series, findings)) ||
                 (!result_has_warning(result, "scheduler-tail") && find_humps(series, findings));
    }
}

static void find_in_series(const struct result *result, struct warnings *findings)
{
    find_stuck(result, findings);
    find_errors(result, findings);
    find_declined(result, findings);
    find_stalls(result, findings);
    if (warnings_hold(result->findings, "capacity"))
        return;
    struct order order = order_of(result);
    find_slow_start(result, findings);
    find_neighbour(result, findings);
    if (!warnings_hold(*findings, "neighbour"))
        find_time(result, order, findings);
    find_patterns(result, order, findings);
    order_clear(&order);
}

static bool has_digest(const struct result *result)
{
    EACH(series, result->series)
        if ((*series)->digest)
            return true;
    return false;
}

static void find_ending(const struct result *result, struct warnings *findings)
{
    enum weight weight = heaviest(*findings);
    if (result->status == RESULT_FAILED && weight < ALARM)
        add_finding(findings, "failed", copy_text("The run failed."));
    else if (weight == CALM && !result_operations(result) && !is_of_timing(result))
        add_finding(findings, "idle", copy_text("No operation on storage was counted."));
    else if (weight == CALM && !is_of_timing(result))
        add_finding(findings, "nothing-stands-out",
                    format("Nothing stands out%s.",
                           has_digest(result) ? " in the few figures that the input has" : ""));
    if (result->status == RESULT_INTERRUPTED)
        add_finding(findings, "interrupted",
                    copy_text("The run was interrupted, so these are its figures until then."));
    if (result->status == RESULT_RUNNING)
        add_finding(findings, "running",
                    copy_text("The run had not ended, so these are its figures so far."));
}

struct warnings findings_of(const struct result *result)
{
    struct warnings found = {0};
    find_verdict(&result->verdict, &found);
    find_failed_program(&result->program, &found);
    if (is_of_timing(result))
        find_cost(result, &found);
    else
        find_in_series(result, &found);
    adopt(result, &found);
    find_ending(result, &found);

    struct warnings sorted = {0};
    for (size_t place = 0; place <= LENGTH(kinds); place++)
        EACH(finding, found)
            if (place_of(finding->code) == place)
                APPEND(sorted, *finding);
    free(found.items);
    return sorted;
}
