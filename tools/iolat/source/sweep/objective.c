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

/* Time for fifty operations beyond the percentile, or for five; and for a freeze to be allowed. */
static int64_t trial_length_ns(const struct stepper *stepper, double per_s)
{
    double one_in = slo_one_in(stepper->workload.slo);
    int64_t least_ns = stepper->workload.accompanied ? 5 * SECOND : 2 * SECOND;
    int64_t length_ns = max64(time_for(50 * one_in, per_s, least_ns, 6 * SECOND),
                              time_for(6 * one_in, per_s, 0, LONGEST_TRIAL_NS));
    length_ns = max64(length_ns, (int64_t)fmin((double)stepper->stall_ns * one_in, 30e9));
    return max64(least_ns, min64(length_ns, time_left_ns(stepper)));
}

struct load objective_try(struct stepper *stepper, struct workload w, double expected_per_s)
{
    w.duration_ns = step_length_ns(stepper, trial_length_ns(stepper, expected_per_s));
    for (;; w.duration_ns *= 2) {
        int64_t stall_ns = stepper->stall_ns;
        w.slo.strict = stepper->trials++;
        struct load load = step_take(stepper, w);
        /* Near the line no length would decide, and a slightly lower rate does. */
        bool wants_more = load.slo.decision == DECISION_UNDECIDED &&
                          (load.slo.share <= 0.5 || stepper->stall_ns > stall_ns);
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

/* Returns the lowest rate that clearly failed, or else the top of the range as it was. */
static double narrow_by_scouts(struct stepper *stepper, struct range *range, double lightest)
{
    double rate = fmax(lightest, three_digits(0.7 * range->high));
    double failed = range->high;
    while (!is_closed(*range) && range->high > lightest && !stepper->stopped) {
        struct slo_verdict verdict = scout(stepper, rate);
        failed = verdict.decision == DECISION_FAIL ? rate : failed;
        *(rate < failed && verdict.share <= 1 ? &range->low : &range->high) = rate;
        rate = range->low ? middle_of(*range) : fmax(lightest, three_digits(rate / 2));
    }
    return failed;
}

void objective_search(struct stepper *stepper)
{
    struct outcome_of_sweep *outcome = stepper->outcome;
    double slowest = fmin(3e9 / (double)step_most_ns(stepper), outcome->capacity_per_s / 2);
    double lightest =
        three_digits(fmax(slowest, LIGHT * fmin(stepper->single_per_s, outcome->capacity_per_s)));
    struct range scouted = {0, outcome->capacity_per_s};
    struct range range = {0, narrow_by_scouts(stepper, &scouted, lightest)};
    bool hopeless = range.high <= lightest;
    double rate = fmax(scouted.low, lightest);
    double fall = CLOSE / 1.005;
    stepper->trials_end_ns = stepper->spent_ns + LONGEST_TRIAL_NS;

    while (!is_closed(range) && range.high > lightest && time_left_ns(stepper) > 0) {
        struct slo_verdict verdict = objective_try(stepper, step_at(stepper, rate), rate).slo;
        /* A lower rate would have fewer operations still. */
        if (stepper->stopped || (verdict.decision == DECISION_UNDECIDED && verdict.share == 0))
            break;
        *(verdict.decision == DECISION_PASS ? &range.low : &range.high) = rate;
        hopeless = rate <= lightest && verdict.decision == DECISION_FAIL;
        /* A scout that missed just above is believed, unless this passed with room to spare. */
        if (range.low && range.low == scouted.low && verdict.share > 0.3)
            range.high = fmin(range.high, scouted.high);
        /* A disk that freezes does so at any load, and each trial of that is long. */
        fall = stepper->stall_ns ? fmax(fall, 4) : fall;
        rate = range.low ? middle_of(range) : fmax(lightest, three_digits(rate / fall));
        fall *= fall;
    }
    outcome->decision = range.low ? DECISION_PASS : hopeless ? DECISION_FAIL : DECISION_UNDECIDED;
    outcome->within_per_s = outcome->within_value = range.low;
    outcome->missed_per_s = range.high;
}
