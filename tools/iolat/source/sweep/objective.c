/*
 * The highest rate that keeps an objective. Short steps bisect the range, and prove nothing. Only a
 * long one, with the confidence of source/workload/slo.h, can pass a rate.
 */
#include "source/sweep/stepper.h"

#include <math.h>

/* The search ends when a rate that passed and one that did not are this close. */
#define CLOSE 1.05

/* A light load is one that keeps a single slot of the disk busy for this share of the time. */
#define LIGHT 0.02

/* With more than this share of the slow operations that are allowed, a step rarely passes. */
#define PROVABLE 0.6

struct range {
    double low; /* 0 while nothing has passed */
    double high;
};

static double three_digits(double rate)
{
    double scale = pow(10, 2 - floor(log10(rate)));
    return scale < 1 ? round(rate * scale) * round(1 / scale) : round(rate * scale) / scale;
}

static double middle_of(struct range range)
{
    return three_digits(sqrt(range.low * range.high));
}

static bool is_closed(struct range range)
{
    return range.high <= CLOSE * range.low;
}

static int64_t time_left_ns(const struct stepper *stepper)
{
    return stepper->trials_end_ns - stepper->spent_ns;
}

/* In which the objective would allow the longest freeze that was seen, once. */
static int64_t time_for_stall_ns(const struct stepper *stepper)
{
    double ns = (double)stepper->stall_ns * slo_one_in(stepper->workload.slo);
    return (int64_t)fmin(ns, LONGEST_TRIAL_NS / 3.0);
}

bool objective_may_be_luck(const struct stepper *stepper, int64_t length_ns)
{
    return !stepper->plan->workload.duration_ns && length_ns < time_for_stall_ns(stepper) * 9 / 10;
}

/* Time for fifty operations beyond the percentile, or for five; and for a freeze to be allowed. */
static int64_t trial_length_ns(const struct stepper *stepper, double per_s)
{
    double one_in = slo_one_in(stepper->workload.slo);
    int64_t least_ns = stepper->workload.accompanied ? 5 * SECOND : 2 * SECOND;
    int64_t length_ns = max64(time_for(50 * one_in, per_s, least_ns, 6 * SECOND),
                              time_for(6 * one_in, per_s, 0, LONGEST_TRIAL_NS));
    length_ns = max64(length_ns, time_for_stall_ns(stepper));
    return max64(least_ns, min64(length_ns, time_left_ns(stepper)));
}

struct load objective_try(struct stepper *stepper, struct workload w, double expected_per_s)
{
    w.duration_ns = step_length_ns(stepper, trial_length_ns(stepper, expected_per_s));
    for (;; w.duration_ns *= 2) {
        int64_t stall_ns = stepper->stall_ns;
        w.slo.strict = stepper->trials++;
        struct load load = step_take(stepper, w);
        if (load.slo.decision == DECISION_PASS && objective_may_be_luck(stepper, load.elapsed_ns))
            load.slo.decision = DECISION_UNDECIDED;
        /* Near the line no length would decide, and a slightly lower rate does. */
        bool wants_more = load.slo.decision == DECISION_UNDECIDED &&
                          (load.slo.share <= PROVABLE || stepper->stall_ns > stall_ns);
        if (!wants_more || stepper->stopped || stepper->plan->workload.duration_ns ||
            2 * w.duration_ns > time_left_ns(stepper))
            return load;
    }
}

/* One hiccup can spoil a short step, so one that is not clearly slow gets a second chance. */
static struct slo_verdict scout(struct stepper *stepper, double rate)
{
    struct workload w = step_at(stepper, rate);
    int64_t least_ns = w.accompanied ? SECOND : 250 * MS;
    w.duration_ns = time_for(10 * slo_one_in(w.slo), rate, least_ns, step_most_ns(stepper) / 2);
    w.duration_ns = min64(w.duration_ns, step_length_ns(stepper, FOREVER));
    struct slo_verdict verdict = step_take(stepper, w).slo;
    if (verdict.decision == DECISION_UNDECIDED && verdict.share > 1)
        verdict = step_take(stepper, w).slo;
    return verdict;
}

/* What the scouts saw, by rate. */
struct survey {
    struct range range; /* within which a long step would begin to lack the confidence to pass */
    double missed;      /* the lowest with more slow operations than are allowed */
    double failed;      /* the lowest at which that was clear */
};

static struct survey send_scouts(struct stepper *stepper, double lightest)
{
    double capacity = stepper->outcome->capacity_per_s;
    struct survey survey = {{0, capacity}, capacity, capacity};
    struct range *range = &survey.range;
    double rate = fmax(lightest, three_digits(0.7 * capacity));
    while (!is_closed(*range) && range->high > lightest && !stepper->stopped) {
        struct slo_verdict verdict = scout(stepper, rate);
        survey.failed = verdict.decision == DECISION_FAIL ? rate : survey.failed;
        survey.missed =
            verdict.decision == DECISION_FAIL || verdict.share > 1 ? rate : survey.missed;
        bool holds = rate < survey.missed && (!range->low || verdict.share <= PROVABLE);
        *(holds ? &range->low : &range->high) = rate;
        rate = range->low ? middle_of(*range) : fmax(lightest, three_digits(rate / 2));
    }
    return survey;
}

void objective_search(struct stepper *stepper)
{
    struct outcome_of_sweep *outcome = stepper->outcome;
    double slowest = fmin(3e9 / (double)step_most_ns(stepper), outcome->capacity_per_s / 2);
    double lightest =
        three_digits(fmax(slowest, LIGHT * fmin(stepper->single_per_s, outcome->capacity_per_s)));
    struct survey survey = send_scouts(stepper, lightest);
    struct range range = {0, survey.failed};
    bool hopeless = range.high <= lightest;
    double rate = fmax(survey.range.low, lightest);
    double stride = CLOSE / 1.005;
    stepper->trials_end_ns = stepper->spent_ns + LONGEST_TRIAL_NS;

    while (!is_closed(range) && range.high > lightest && time_left_ns(stepper) > 0) {
        struct load load = objective_try(stepper, step_at(stepper, rate), rate);
        struct slo_verdict verdict = load.slo;
        bool passed = verdict.decision == DECISION_PASS;
        outcome->within_ns = passed ? load.elapsed_ns : outcome->within_ns;
        if (objective_may_be_luck(stepper, outcome->within_ns))
            range.low = 0;
        /* A lower rate would have fewer operations still. */
        if (stepper->stopped || (verdict.decision == DECISION_UNDECIDED && verdict.share == 0))
            break;
        *(passed ? &range.low : &range.high) = rate;
        hopeless = rate <= lightest && verdict.decision == DECISION_FAIL;
        /* The scouts just above are believed, unless this passed with much room to spare. */
        if (passed && rate == survey.range.low && survey.missed <= CLOSE * CLOSE * rate &&
            verdict.share > PROVABLE / 4)
            range.high = fmin(range.high, survey.range.high);
        /* A disk that freezes does so at any load, and each trial of that is long. */
        stride = stepper->stall_ns ? fmax(stride, 4) : stride;
        rate = range.low ? fmin(middle_of(range), three_digits(range.low * stride))
                         : fmax(lightest, three_digits(rate / stride));
        stride = fmin(stride * stride, 1e6);
    }
    outcome->decision = range.low ? DECISION_PASS : hopeless ? DECISION_FAIL : DECISION_UNDECIDED;
    outcome->within_per_s = outcome->within_value = range.low;
    outcome->missed_per_s = range.high;
}
