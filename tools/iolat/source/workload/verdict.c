#include "source/workload/verdict.h"

#include <math.h>

#define SLOW_SHARE 0.01

/* A freeze of this share of the planned run fails it, though one freeze says little of how often.
 */
#define FROZEN_SHARE 0.05

struct excess excess_of(const iolat_hist *hist, int64_t threshold_ns)
{
    struct excess excess = {0};
    int64_t max_ns = iolat_hist_summary(hist).max_ns;
    iolat_range bucket;
    for (size_t cursor = 0; iolat_hist_next(hist, &cursor, &bucket);) {
        double over_ns = (double)(min64(bucket.high_ns - 1, max_ns) - threshold_ns);
        if (over_ns < 0)
            continue;
        excess.slow += bucket.count;
        excess.sum_ns += (double)bucket.count * over_ns;
        excess.squares += (double)bucket.count * over_ns * over_ns;
    }
    return excess;
}

/* The binomial chance of this many slow ones, or of a number still further from that share. */
static double tail_chance(double slow, double count, double share)
{
    double step = slow > count * share ? 1 : -1;
    double total = 0;
    double k = slow;
    while (k >= 0 && k <= count) {
        double chance = exp(lgamma(count + 1) - lgamma(k + 1) - lgamma(count - k + 1) +
                            k * log(share) + (count - k) * log1p(-share));
        total += chance;
        if (chance <= total * 1e-9)
            break;
        k += step;
    }
    return total;
}

/* A slow first operation or two say more about the start than about the disk. */
bool surely_over(double slow, double count, double share, double doubt)
{
    return slow >= 3 && slow > count * share && tail_chance(slow, count, share) <= doubt;
}

bool surely_under(double slow, double count, double share, double doubt)
{
    return slow < count * share && tail_chance(slow, count, share) <= doubt;
}

/* Jobs meet a stall together, so their commits tell no more than those of one do. */
static double per_job(const struct commits *commits, double figure)
{
    return figure / (double)max64(commits->jobs, 1);
}

/* Whatever a pause of iolat's can explain is not held against the disk. */
static bool fails(const struct commits *commits, const struct commit_verdict *verdict,
                  struct excess service, struct doubt doubt)
{
    double count = (double)verdict->count;
    double elapsed_ns = (double)commits->elapsed_ns;
    double slow = floor(per_job(commits, (double)service.slow));
    if (surely_over(slow - (double)commits->paused.count, ceil(per_job(commits, count)), SLOW_SHARE,
                    doubt.chance))
        return true;
    /* The commits that queued behind the worst stall are one event, which is judged below. */
    double one_event =
        2 * commits->rate * (double)iolat_hist_summary(commits->service).max_ns / 1e9;
    if (commits->response &&
        surely_over(floor((double)verdict->slow - one_event), count, SLOW_SHARE, doubt.chance))
        return true;

    double stalled_ns = service.sum_ns - (double)commits->paused.ns;
    return stalled_ns >= FREEZE_NS &&
           (stalled_ns - doubt.deviate * sqrt(service.squares) > SLOW_SHARE * elapsed_ns ||
            stalled_ns >= FROZEN_SHARE * fmax(elapsed_ns, (double)commits->planned_ns) ||
            stalled_ns >= SLOW_SHARE * fmax(elapsed_ns, LONGEST_TRIAL_NS));
}

/* Stalls come by chance, so their total is as unsure as the root of their squares. */
static bool passes(const struct commits *commits, const struct commit_verdict *verdict,
                   struct excess service, struct doubt doubt)
{
    /* A paced run's response times already hold its stalls. */
    double known_ns = commits->response ? (double)commits->stuck_ns : service.sum_ns;
    double lost_ns = known_ns + doubt.deviate * sqrt(service.squares) + (double)commits->paused.ns;
    double left = SLOW_SHARE - lost_ns / (double)max64(commits->elapsed_ns, 1);
    double slow = per_job(commits, (double)verdict->slow + (double)commits->overdue);
    double count = per_job(commits, (double)verdict->count + (double)commits->overdue);
    return surely_under(ceil(slow), floor(count), left, doubt.chance);
}

struct commit_verdict verdict_of(const struct commits *commits, int64_t threshold_ns)
{
    struct doubt doubt = doubt_of(commits->extended);
    const iolat_hist *felt = commits->response ? commits->response : commits->service;
    iolat_summary summary = iolat_hist_summary(felt);
    struct excess service = excess_of(commits->service, threshold_ns);
    service.sum_ns = per_job(commits, service.sum_ns);
    service.squares = per_job(commits, service.squares);
    double stuck_ns = (double)max64(0, commits->stuck_ns - threshold_ns);
    service.sum_ns += stuck_ns;
    service.squares += stuck_ns * stuck_ns;
    struct commit_verdict verdict = {
        .decision = DECISION_UNDECIDED,
        .count = summary.count,
        .slow = excess_of(felt, threshold_ns).slow,
        .max_ns = summary.max_ns,
        .stalled_ns = max64(0, (int64_t)service.sum_ns - commits->paused.ns),
        .paused_ns = commits->paused.ns,
        .elapsed_ns = commits->elapsed_ns,
    };
    double slow_share = (double)verdict.slow / (double)max64((int64_t)verdict.count, 1);
    double stalled_share = (double)verdict.stalled_ns / (double)max64(commits->elapsed_ns, 1);
    verdict.share =
        fmin(1, commits->response ? fmax(slow_share, stalled_share) : slow_share + stalled_share);

    /* The worst disks finish too few commits for statistics, and need none. */
    bool all_far_over = summary.min_ns - commits->paused.ns >= max64(10 * threshold_ns, FREEZE_NS);
    if (all_far_over || fails(commits, &verdict, service, doubt))
        verdict.decision = DECISION_FAIL;
    else if (passes(commits, &verdict, service, doubt))
        verdict.decision = DECISION_PASS;
    verdict.hopeless = verdict.decision == DECISION_FAIL && service.slow * 10 >= verdict.count &&
                       surely_over((double)service.slow, (double)verdict.count, SLOW_SHARE, 1e-9);
    return verdict;
}

struct commit_verdict verdict_of_rested(const struct commits *commits, int64_t threshold_ns)
{
    const iolat_hist *hist = commits->service;
    iolat_summary summary = iolat_hist_summary(hist);
    struct commit_verdict verdict = {.decision = DECISION_UNDECIDED,
                                     .count = summary.count,
                                     .slow = excess_of(hist, threshold_ns).slow,
                                     .max_ns = summary.max_ns};
    if (verdict.slow >= 2 || verdict.max_ns - commits->paused.ns >= threshold_ns + FREEZE_NS)
        verdict.decision = DECISION_FAIL;
    else if (verdict.count >= (verdict.slow ? MOST_RESTED_COMMITS : 3))
        verdict.decision = DECISION_PASS;
    return verdict;
}

bool verdict_is_spoilt(const struct commit_verdict *verdict)
{
    return (double)verdict->paused_ns >= SLOW_SHARE * LONGEST_TRIAL_NS;
}
