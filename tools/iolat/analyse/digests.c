#include "analyse/digests.h"

#include <math.h>

/* The outer bound of a percentile's 95% confidence interval: side is 1 for its top, or -1. */
static double by_chance_ns(const struct digest *digest, double percent, int side)
{
    double count = (double)digest->summary.count;
    double rank = count_by_chance(count * percent / 100, count, side * Z);
    struct bounds bounds = digest_percentile(digest, 100 * rank / count);
    return (double)(side > 0 ? bounds.high_ns : bounds.low_ns);
}

/* A digest cannot show that its run was steady. */
static bool passes_drift(double before_ns, double after_ns)
{
    return after_ns > before_ns + drift_ns(before_ns, 0);
}

static bool surely_rose(const struct digest *before, const struct digest *after, struct gate gate)
{
    double before_ns = (double)digest_percentile(before, gate.percent).high_ns;
    double after_ns = (double)digest_percentile(after, gate.percent).low_ns;
    return rose_by(before_ns, after_ns, gate.threshold_percent) &&
           passes_drift(before_ns, after_ns) &&
           by_chance_ns(after, gate.percent, -1) > by_chance_ns(before, gate.percent, 1);
}

static enum outcome judge_bounds(const struct digest *before, const struct digest *after,
                                 struct gate gate)
{
    if (surely_rose(before, after, gate))
        return OUTCOME_REGRESSION;
    if (rose_by((double)digest_percentile(before, gate.percent).low_ns,
                (double)digest_percentile(after, gate.percent).high_ns, gate.threshold_percent))
        return OUTCOME_NOISE;
    /* NOLINTNEXTLINE(readability-suspicious-call-argument) */
    return surely_rose(after, before, gate) ? OUTCOME_IMPROVED : OUTCOME_OK;
}

static double mean_ns(const struct digest *digest)
{
    return (double)digest->summary.sum_ns / (double)digest->summary.count;
}

/* The mean is exact, and holds the stalls and the waits that no stated percentile shows. */
static enum outcome judge_mean(const struct digest *before, const struct digest *after,
                               double threshold_percent)
{
    if (!rose_by(mean_ns(before), mean_ns(after), threshold_percent))
        return OUTCOME_OK;
    /* One stall can be chance. */
    double rest_ns = (double)(after->summary.sum_ns - after->summary.max_ns) /
                     (double)(after->summary.count - 1);
    return rose_by(mean_ns(before), rest_ns, threshold_percent) &&
                   passes_drift(mean_ns(before), rest_ns)
               ? OUTCOME_REGRESSION
               : OUTCOME_NOISE;
}

static bool supports(const struct digest *digest, double percent)
{
    return digest &&
           iolat_percentile_supported(digest->summary.count, isnan(percent) ? 50 : percent);
}

static double shown_ns(const struct digest *digest, double percent)
{
    if (digest && isnan(percent))
        return mean_ns(digest);
    if (!supports(digest, percent))
        return NAN;
    struct bounds bounds = digest_percentile(digest, percent);
    return bounds_are_tight(bounds) ? (double)bounds.high_ns : NAN;
}

struct judgement judge_digests(const struct digest *before, const struct digest *after,
                               struct gate gate)
{
    struct judgement judgement = {
        .value = {shown_ns(before, gate.percent), shown_ns(after, gate.percent)}};
    if (isnan(gate.threshold_percent))
        judgement.outcome = OUTCOME_SHOWN;
    else if (!supports(before, gate.percent) || !supports(after, gate.percent))
        judgement.outcome = OUTCOME_TOO_FEW;
    else if (isnan(gate.percent))
        judgement.outcome = judge_mean(before, after, gate.threshold_percent);
    else
        judgement.outcome = judge_bounds(before, after, gate);
    return judgement;
}
