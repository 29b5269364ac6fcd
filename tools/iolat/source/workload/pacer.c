#include "source/workload/pacer.h"

#include <stdlib.h>

#include "util/units.h"

#include <math.h>

/* The first operation falls a little after the origin, clear of the edge of an interval. */
static double first_ns(const struct workload *workload)
{
    return fmin(1e9 / workload->rate, (double)min64(100 * MS, workload->duration_ns)) / 2;
}

struct schedule schedule_make(const struct workload *w, iolat_time origin, bool warming_up)
{
    int64_t turns = w->count && !warming_up ? w->count : INT64_MAX;
    struct schedule schedule = {1e9 / w->rate, first_ns(w), origin, turns, .shared = w->jobs > 1};
    if (w->random_arrivals) {
        int64_t length_ns = warming_up ? w->warmup_ns : w->duration_ns;
        schedule.turns = llround(w->rate * (double)length_ns / 1e9);
        schedule.last_ns = max64(1, length_ns - US);
    }
    return schedule;
}

int64_t schedule_rest_ns(const struct workload *workload)
{
    if (workload->rate <= 0)
        return 0;
    /* A throttle that the last step has emptied fills again within its slice, of 100 ms at most. */
    if (workload->random_arrivals)
        return min64(100 * MS, workload->duration_ns / 10);
    double gap_ns = fmin(1e9 / workload->rate, (double)max64(SECOND, workload->duration_ns));
    return (int64_t)(gap_ns - first_ns(workload));
}

int64_t schedule_backlog(const struct workload *workload, int64_t started, int64_t elapsed_ns)
{
    double scheduled_ns = (double)min64(elapsed_ns, workload_longest_ns(workload));
    double due = ceil((scheduled_ns - first_ns(workload)) * workload->rate / 1e9);
    return max64(0,
                 (int64_t)fmin(due, workload->count ? (double)workload->count : 0x1p62) - started);
}

/* Response times hold what the disk added to the backlog, and lateness what iolat did. */
static void warn_of_backlog(struct result *result, const struct workload *w, double achieved,
                            struct paced paced)
{
    bool our_fault = paced.longest_response_ns < dense_percentile(paced.lateness, 100);
    result_warn(result, "rate-not-kept",
                "The rate could not be kept%s%s: %s a second were asked for, and %s were done. %s",
                w->part ? " in the part " : "", w->part ? w->part : "", number_words(w->rate).text,
                number_words(achieved).text,
                our_fault ? "It was iolat that fell behind, and not the disk."
                          : "The tail of the response times is the wait in that backlog, and grows "
                            "with the length of the run.");
}

void pacer_report(struct result *result, const struct workload *w, struct paced paced)
{
    /* A run that a count ends has started them all, however late. */
    struct workload unlimited = *w;
    unlimited.count = 0;
    int64_t behind = schedule_backlog(&unlimited, paced.started, paced.elapsed_ns);
    double achieved =
        behind ? fmin(w->rate, (double)paced.started * 1e9 / (double)paced.elapsed_ns) : w->rate;
    if (behind > 2 && (double)behind > 0.03 * (double)(paced.started + behind))
        warn_of_backlog(result, w, achieved, paced);

    if (result->pacing.achieved_per_s.known && result->pacing.achieved_per_s.value <= achieved)
        return;
    free(result->pacing.part);
    result->pacing = (struct pacing){
        .part = copy_text(w->part),
        .asked_per_s = REAL(w->rate),
        .achieved_per_s = REAL(achieved),
        .not_started = WHOLE(schedule_backlog(w, paced.started, paced.elapsed_ns)),
        .lateness_ns = {.median = WHOLE(dense_percentile(paced.lateness, 50)),
                        .p99 = WHOLE(dense_percentile(paced.lateness, 99)),
                        .max = WHOLE(dense_percentile(paced.lateness, 100))},
    };
}
