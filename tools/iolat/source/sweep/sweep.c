/* The order of a sweep's steps, and what their curve shows. */
#include "analyse/steps.h"
#include "source/sweep/stepper.h"

#include <math.h>
#include <stdlib.h>

/* A tail has broken when it is this many times what it is at light load. */
#define BROKEN 3

struct point {
    struct workload workload;
    struct load load;
};

struct curve LIST(struct point);

/* A light step that cannot gather a p99 in time is cut short, and so is one past the capacity. */
static int64_t length_at(const struct stepper *stepper, double per_s)
{
    double capacity = stepper->outcome->capacity_per_s;
    double operations = 1500;
    int64_t most_ns = step_most_ns(stepper);
    /* A few rates that were asked for have time for a steadier tail. */
    if (capacity && stepper->plan->values.count) {
        most_ns = max64(most_ns, 20 * SECOND / max64(2, (int64_t)stepper->plan->values.count));
        operations *= 4;
    }
    bool is_thin = per_s < 0.35 * capacity && per_s * (double)most_ns < 1000e9;
    bool is_over = capacity && per_s > capacity;
    return step_length_ns(
        stepper, time_for(operations, per_s, SECOND, is_thin || is_over ? most_ns / 2 : most_ns));
}

static void note_objective(struct outcome_of_sweep *outcome, struct point point, bool is_first)
{
    enum decision decision = point.load.slo.decision;
    double per_s = point.workload.rate > 0 ? point.workload.rate : point.load.per_s;
    /* A queue that grows without end can stay short for one step. */
    if (decision == DECISION_PASS && outcome->capacity_per_s && per_s >= outcome->capacity_per_s)
        decision = DECISION_FAIL;
    if (is_first || decision < outcome->decision)
        outcome->decision = decision;
    if (decision == DECISION_PASS && per_s > outcome->within_per_s) {
        outcome->within_per_s = per_s;
        outcome->within_value = point.workload.step;
        outcome->within_ns = point.load.elapsed_ns;
    }
}

static struct curve climb(struct stepper *stepper, struct values values)
{
    struct curve curve = {0};
    struct load last = {.per_s = INFINITY};
    int behind = 0; /* steps in a row */
    stepper->trials_end_ns = stepper->spent_ns + LONGEST_TRIAL_NS;
    EACH(value, values) {
        struct point point = {.workload = step_at(stepper, *value)};
        double expected_per_s = point.workload.rate > 0 ? point.workload.rate : last.per_s;
        point.workload.duration_ns = length_at(stepper, expected_per_s);
        if (stepper->plan->ends_when_slow && last.median_ns > 400 * MS)
            break;
        last = point.load = point.workload.slo.limit_ns
                                ? objective_try(stepper, point.workload, expected_per_s)
                                : step_take(stepper, point.workload);
        if (stepper->stopped)
            break;
        if (point.workload.slo.limit_ns)
            note_objective(stepper->outcome, point, !curve.count);
        APPEND(curve, point);
        behind = keeps_up(point.load.per_s, *value) ? 0 : behind + 1;
        if (!stepper->plan->values.count &&
            behind >= (*value > stepper->outcome->capacity_per_s ? 1 : 3))
            break;
    }
    return curve;
}

/*
 * The highest load that was kept up with, and whose tail had not broken, so that no hiccup below it
 * can move it. Close to the capacity, a step is too short for its queue to grow to its true length.
 */
static void find_knee_of_rates(struct outcome_of_sweep *outcome, struct curve curve)
{
    size_t with_tails = 0;
    EACH(point, curve)
        with_tails += point->load.operations >= 100;
    bool by_tail = with_tails >= 3;
    int64_t light[3] = {0};
    size_t count = 0;
    EACH(point, curve)
        if (count < 3 && (!by_tail || point->load.operations >= 100))
            light[count++] = by_tail ? point->load.p99_ns : point->load.median_ns;
    if (count < 3 || curve.items->workload.rate > outcome->capacity_per_s / 2)
        return;
    int64_t light_ns = max64(min64(light[0], light[1]), min64(max64(light[0], light[1]), light[2]));
    const struct point *knee = NULL;
    EACH(point, curve)
        if (point->workload.rate <= 0.9 * outcome->capacity_per_s &&
            keeps_up(point->load.per_s, point->workload.rate) &&
            (by_tail ? point->load.p99_ns : point->load.median_ns) <= BROKEN * light_ns)
            knee = point;
    if (!knee || knee == curve.items + curve.count - 1)
        return;
    outcome->knee_per_s = outcome->knee_value = knee->workload.rate;
    outcome->light_ns = light_ns;
    if ((by_tail ? knee[1].load.p99_ns : knee[1].load.median_ns) > BROKEN * light_ns)
        outcome->knee_percent = by_tail ? 99 : 50;
}

/* The credit of a volume can run out while the depth is being found: then only the probes saw it.
 */
static bool had_credit(const struct stepper *stepper, double late_per_s)
{
    double spare_s =
        (double)stepper->early.operations / late_per_s - (double)stepper->early.elapsed_ns / 1e9;
    return stepper->peak_per_s > 2 * late_per_s
               ? spare_s > 0.15
               : stepper->peak_per_s > 1.5 * late_per_s && spare_s > 0.3;
}

/* Repeats a step that ran flat out, where any change in the disk shows in the rate. */
static double repeat(struct stepper *stepper, struct workload w, double early_per_s)
{
    struct outcome_of_sweep *outcome = stepper->outcome;
    w.part = "again";
    w.slo = (struct slo){0};
    /* The first followed other work at once, and found no throttle with a slice to spare. */
    if (w.rate <= 0 && early_per_s > 20)
        w.warmup_ns = max64(w.warmup_ns, 100 * MS);
    stepper->late = step_take(stepper, w);
    double late_per_s = stepper->late.per_s;
    if (stepper->stopped)
        return early_per_s;
    if (had_credit(stepper, late_per_s))
        early_per_s = stepper->peak_per_s;
    if (fmax(early_per_s, late_per_s) < CAPACITY_CHANGE * fmin(early_per_s, late_per_s))
        return (early_per_s + late_per_s) / 2;
    outcome->early_per_s = early_per_s;
    outcome->late_per_s = late_per_s;
    return fmin(early_per_s, late_per_s);
}

static bool has_slowed(const struct outcome_of_sweep *outcome)
{
    return outcome->late_per_s < outcome->early_per_s;
}

static void withdraw_pass(struct outcome_of_sweep *outcome)
{
    if (outcome->decision == DECISION_PASS)
        outcome->decision = DECISION_UNDECIDED;
    outcome->within_per_s = 0;
}

static void sweep_rates(struct stepper *stepper)
{
    const struct sweep_plan *plan = stepper->plan;
    struct outcome_of_sweep *outcome = stepper->outcome;
    struct load first = capacity_find(stepper);
    if (stepper->stopped || first.per_s <= 0)
        return;
    cap_find(stepper, first);
    bool searches = plan->workload.slo.limit_ns && !plan->values.count;
    if (searches) {
        objective_search(stepper);
    } else {
        int64_t length_ns = step_length_ns(stepper, step_most_ns(stepper));
        struct values ladder = ladder_of(first.per_s, 4e9 / (double)length_ns);
        struct curve curve = climb(stepper, plan->values.count ? plan->values : ladder);
        find_knee_of_rates(outcome, curve);
        free(curve.items);
        free(ladder.items);
    }

    outcome->capacity_per_s = repeat(stepper, outcome->fullest, first.per_s);
    if (has_slowed(outcome)) {
        outcome->cap = outcome->cap == CAP_DEPTH ? CAP_DEPTH : CAP_UNKNOWN;
        outcome->larger = (struct load){0};
        cap_find(stepper, stepper->late);
    }
    /* The steps that passed were of a better disk than this. */
    bool is_worse = (has_slowed(outcome) && outcome->late_per_s * CAPACITY_CHANGE < first.per_s) ||
                    objective_may_be_luck(stepper, outcome->within_ns);
    if (is_worse && searches && outcome->decision == DECISION_PASS)
        objective_search(stepper);
    else if (is_worse)
        withdraw_pass(outcome);
    outcome->within_per_s = fmin(outcome->within_per_s, outcome->capacity_per_s);
}

/* Over block sizes, the load is in bytes. */
static double load_of(const struct point *point)
{
    const struct workload *w = &point->workload;
    return point->load.per_s * (w->swept == AXIS_BLOCK_SIZE ? (double)w->block_size : 1);
}

/* Here the knee is the first step that carries nearly the most, if a later one shows that. */
static const struct point *find_fullest(struct outcome_of_sweep *outcome, struct curve curve)
{
    const struct point *fullest = curve.items;
    const struct point *knee = curve.items;
    EACH(point, curve)
        fullest = load_of(point) > load_of(fullest) ? point : fullest;
    while (load_of(knee) < 0.9 * load_of(fullest))
        knee++;
    outcome->fullest = fullest->workload;
    outcome->capacity_per_s = fullest->load.per_s;
    if (knee < curve.items + curve.count - 1) {
        outcome->knee_per_s = knee->load.per_s;
        outcome->knee_value = knee->workload.step;
    }
    return fullest;
}

static void sweep_setting(struct stepper *stepper)
{
    struct outcome_of_sweep *outcome = stepper->outcome;
    struct curve curve = climb(stepper, stepper->plan->values);
    if (!curve.count)
        return;
    /* A paced step carries what it is given, and says nothing of the most. */
    if (stepper->workload.rate <= 0 && !stepper->stopped) {
        const struct point *fullest = find_fullest(outcome, curve);
        if (stepper->workload.swept != AXIS_BLOCK_SIZE) {
            outcome->cap = outcome->knee_value ? CAP_UNKNOWN : CAP_DEPTH;
            cap_find(stepper, fullest->load);
        } else if (outcome->knee_value) {
            outcome->cap = load_lacks_cpu(fullest->load) ? CAP_CPU : CAP_BYTES;
        }
    }
    repeat(stepper, curve.items->workload, curve.items->load.per_s);
    if (has_slowed(outcome) || objective_may_be_luck(stepper, outcome->within_ns))
        withdraw_pass(outcome);
    free(curve.items);
}

bool sweep_perform(const struct sweep_plan *plan, struct rig *rig, struct outcome_of_sweep *outcome)
{
    struct stepper stepper = {plan, rig, outcome, plan->workload, .stopped = false};
    *outcome = (struct outcome_of_sweep){.decision = DECISION_UNDECIDED};
    stepper.workload.random_arrivals = true;
    stepper.workload.stops_early = !plan->values.count;
    if (plan->workload.swept == AXIS_RATE)
        sweep_rates(&stepper);
    else
        sweep_setting(&stepper);
    /* It has not been seen that the disk stayed as it was. */
    if (stepper.stopped)
        withdraw_pass(outcome);
    return !stepper.stopped;
}
