#include "source/workload/slo.h"

#include <math.h>

/* A run that leaves more than this share of its operations undone has not kept the rate. */
#define BEHIND 0.03

/* The variance of the slices' slow counts, over that of independent operations. */
static double clustering(const struct slo_evidence *evidence, struct slo_count all)
{
    double share = all.slow / all.count;
    double slices = (double)evidence->slices;
    double squares = 0;
    struct slo_count before = {0};
    if (slices < 2 || share <= 0 || share >= 1)
        return 1;
    for (const struct slo_count *mark = evidence->marks; mark < evidence->marks + evidence->slices;
         before = *mark++)
        squares += pow(mark->slow - before.slow - share * (mark->count - before.count), 2);
    double ratio = squares * slices / (slices - 1) / (all.slow * (1 - share));
    return fmax(1, fmin(ratio, all.slow));
}

struct slo_verdict slo_judge(const struct slo_evidence *evidence, struct slo slo)
{
    struct slo_verdict verdict = {DECISION_UNDECIDED, .share = 0};
    struct slo_count all = evidence->marks[evidence->slices ? evidence->slices - 1 : 0];
    if (all.count < 1)
        return verdict;
    double allowed = 1 / slo_one_in(slo);
    double doubt = doubt_of(slo.strict).chance;
    double due = all.count + evidence->not_started;
    double cluster = clustering(evidence, all);
    double slow = round(all.slow / cluster);
    double count = round(all.count / cluster);
    double unseen = evidence->not_started / due + evidence->stalled;
    verdict.share = (all.slow / due + unseen) / allowed;

    /* What a pause of iolat's can explain is not held against the disk, nor does it count for it.
     */
    double excused = fmin(0.999, allowed + 2 * evidence->paused);
    bool behind = evidence->not_started > 2 + (BEHIND + evidence->paused) * due;
    if (behind || surely_over(slow, count, excused, doubt) || evidence->stalled > 4 * excused)
        verdict.decision = DECISION_FAIL;
    else if (surely_under(slow, count, allowed - unseen - evidence->paused, doubt))
        verdict.decision = DECISION_PASS;
    verdict.hopeless = surely_over(slow, count, excused, 1e-5);
    return verdict;
}
