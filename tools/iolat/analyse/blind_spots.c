#include "analyse/blind_spots.h"

#include <math.h>

/* Any disk may hiccup for less than this once a run. */
#define HICCUP_NS (100.0 * MS)

/* Stalled time, as a share of the rest of the run, that fails; and that no longer passes. */
#define FAILING_STALLS 0.05
#define DOUBTFUL_STALLS 0.02

/* A neighbour on the CPU adds waits of a time slice or two, so those get this many times the room.
 */
#define TIME_SLICES_NS (10.0 * MS)
#define ROOM_FOR_TIME_SLICES 5

static double count_of(const struct hist *hist)
{
    return (double)hist->summary.count;
}

/* A maximum that is only a bucket's bound can be infinite, so that bucket's low edge stands in. */
static double longest_ns(const struct hist *hist)
{
    iolat_summary summary = hist->summary;
    iolat_layout layout = hist_layout(hist);
    return (double)(summary.extremes_are_bounds
                        ? iolat_layout_low_ns(layout, iolat_layout_index(layout, summary.max_ns))
                        : summary.max_ns);
}

static const struct workload_facts *workload_of(const struct sample *sample)
{
    return result_workload(sample->side->sum, sample->series->labels);
}

/* A recording states no depth, but the time spent in A's operations shows how many overlapped. */
static double in_flight(const struct sample *sample, const struct series *before)
{
    double asked = fmax(1, (double)workload_of(sample)->depth.value) *
                   fmax(1, (double)workload_of(sample)->jobs.value);
    double busy_ns = (double)before->hist->summary.sum_ns;
    return before->elapsed_ns ? fmax(asked, busy_ns / (double)before->elapsed_ns) : asked;
}

/* The most wall time that operations over the edge can have taken, given where they ended. */
static double room_for_stalls_ns(const struct sample *sample, double edge_ns)
{
    const struct series *series = sample->series;
    /* The intervals of several runs may lie over one another, or be those of only some. */
    if (sample->history->runs > 1 || !series->intervals.count)
        return INFINITY;
    double room_ns = 0;
    for (size_t i = 0; i < series->intervals.count; i++) {
        double max_ns = (double)series->intervals.items[i].hist->summary.max_ns;
        room_ns += max_ns > edge_ns ? (double)series->intervals.items[i].elapsed_ns + max_ns : 0;
    }
    return room_ns;
}

/* The wall time that went to operations over the edge. */
static double stalled_ns(const struct sample *sample, const struct series *before, double edge_ns)
{
    const struct hist *hist = sample->series->hist;
    if (longest_ns(hist) <= edge_ns)
        return 0;
    double sum_ns = 0;
    for (struct hist_walk walk = {0}; hist_next(hist, &walk);)
        if ((double)walk.bucket.low_ns > edge_ns)
            sum_ns += (double)walk.bucket.low_ns * (double)walk.bucket.count;
    return fmax(longest_ns(hist),
                fmin(sum_ns / in_flight(sample, before), room_for_stalls_ns(sample, edge_ns)));
}

static struct judgement judge_stalls_over(const struct sample *before, const struct sample *after,
                                          double edge_ns)
{
    const struct series *a = before->series;
    const struct series *b = after->series;
    /* A gets half the edge, so that a hump which lies across it counts on both sides. */
    double a_all_ns = stalled_ns(before, a, edge_ns / 2);
    double a_ns = fmax(0, a_all_ns - before->side->paused_ns);
    double b_ns = stalled_ns(after, a, edge_ns);
    double a_run_ns = (double)(a->elapsed_ns ? a->elapsed_ns : a->hist->summary.sum_ns);
    double a_rest_ns = fmax(a_run_ns - a_all_ns, a_run_ns / 100);

    /* The rest of B is taken at A's pace: at its own, slowing the rest would dilute the stalls. */
    double scale =
        (count_of(b->hist) + (double)b->errors) / (count_of(a->hist) + (double)a->errors);
    double b_rest_ns = a_rest_ns * scale;
    struct judgement judgement = {
        OUTCOME_OK, {100 * a_ns / (a_ns + a_rest_ns), 100 * b_ns / (b_ns + b_rest_ns)}};

    double runs = (double)after->history->runs;
    double least_ns = longest_ns(b->hist) >= HICCUP_NS ? HICCUP_NS : HICCUP_NS * runs;
    /* A much faster B did in one run what would take A many. */
    double b_runs_ns = runs * fmax((double)workload_of(after)->duration_ns.value,
                                   a_run_ns / (double)before->history->runs);
    double room = edge_ns < TIME_SLICES_NS ? ROOM_FOR_TIME_SLICES : 1;
    double doubtful_ns = 1.5 * a_ns * scale + room * DOUBTFUL_STALLS * fmin(b_rest_ns, b_runs_ns);
    double failing_ns = 3 * a_ns * scale + room * FAILING_STALLS * b_rest_ns;
    if (b_ns - after->side->paused_ns >= fmax(least_ns, failing_ns))
        judgement.outcome = iolat_percentile_supported(a->hist->summary.count, 50)
                                ? OUTCOME_REGRESSION
                                : OUTCOME_TOO_FEW;
    else if (b_ns >= fmax(least_ns, doubtful_ns) ||
             longest_ns(b->hist) >= fmax(fmax(SECOND, edge_ns), 2 * longest_ns(a->hist)))
        judgement.outcome = OUTCOME_NOISE;
    return judgement;
}

/* What the user's own thresholds allow is no stall. */
static double allowed_ns(const struct sample *before)
{
    const struct gates *gates = before->side->gates;
    double most_ns = 0;
    for (size_t i = 0; i < gates->count; i++)
        most_ns = fmax(most_ns, (double)dense_percentile(before->hist, gates->items[i].percent) *
                                    (1 + gates->items[i].threshold_percent / 100));
    return most_ns;
}

/* One hiccup in A lifts the edge that its maximum sets; a heavy tail blunts that of its p99. */
struct judgement judge_stalls(const struct sample *before, const struct sample *after)
{
    struct judgement worst = {OUTCOME_OK, {0, 0}};
    if (!before->history->runs || !after->history->runs)
        return worst;
    double past_p99_ns = 10 * (double)dense_percentile(before->hist, 99);
    double past_max_ns = 4 * (double)before->series->hist->summary.max_ns;
    const double edges_ns[] = {past_p99_ns, past_max_ns, fmax(past_p99_ns, TIME_SLICES_NS),
                               fmax(past_max_ns, TIME_SLICES_NS)};
    double least_ns = allowed_ns(before);
    for (size_t i = 0; i < LENGTH(edges_ns); i++) {
        struct judgement next = judge_stalls_over(before, after, fmax(edges_ns[i], least_ns));
        worst = next.outcome > worst.outcome ? next : worst;
    }
    return worst;
}

/* Errors on both sides are taken for the program's habit. If A had none, none is excused. */
static enum outcome judge_error_counts(double a, double a_all, double b, double b_all)
{
    if (b <= ceil((1.25 * a + 4 * sqrt(a)) * b_all / a_all))
        return OUTCOME_OK;
    return count_by_chance(b, b_all, -3) / b_all > 1.25 * count_by_chance(a, a_all, 3) / a_all
               ? OUTCOME_REGRESSION
               : OUTCOME_NOISE;
}

struct judgement judge_errors(const struct series *before, const struct series *after)
{
    double a = (double)before->errors;
    double b = (double)after->errors;
    double a_all = fmax(1, a + (double)series_summary(before).count);
    double b_all = fmax(1, b + (double)series_summary(after).count);
    struct judgement judgement = {judge_error_counts(a, a_all, b, b_all),
                                  {100 * a / a_all, 100 * b / b_all}};
    /* By cause too, so that A's EAGAIN does not excuse B's EIO. */
    EACH(error, after->errors_by_errno) {
        double a_here =
            before->errors_by_errno.count ? (double)series_errors_of(before, error->name) : a;
        enum outcome outcome = judge_error_counts(a_here, a_all, (double)error->count, b_all);
        judgement.outcome = outcome > judgement.outcome ? outcome : judgement.outcome;
    }
    if (b == b_all && (double)series_summary(before).count > a)
        judgement.outcome = OUTCOME_REGRESSION;
    /* Even if A was as bad, the percentiles leave out too much. */
    else if (b > b_all / 10 && judgement.outcome == OUTCOME_OK)
        judgement.outcome = OUTCOME_NOISE;
    return judgement;
}

struct judgement judge_rested(const struct hist *before, const struct hist *after)
{
    double slowest_ns = (double)before->summary.max_ns;
    double fastest_ns = (double)after->summary.min_ns;
    bool sure = count_of(before) >= 1 && count_of(after) >= 2 && fastest_ns >= 10 * slowest_ns &&
                fastest_ns >= slowest_ns + 10.0 * MS;
    double longest = (double)after->summary.max_ns;
    if (!sure && longest >= 10 * slowest_ns + HICCUP_NS)
        return (struct judgement){OUTCOME_NOISE, {slowest_ns, longest}};
    return (struct judgement){sure ? OUTCOME_REGRESSION : OUTCOME_SHOWN, {slowest_ns, fastest_ns}};
}
