#include "workload/pacer.h"

#include "util/units.h"

#include <math.h>

/* The first operation falls a little after the origin, clear of the edge of an interval. */
static struct pacer schedule(const struct workload *workload, int64_t job, int64_t jobs)
{
    double gap_ns = 1e9 / workload->rate;
    double lead_ns = fmin(gap_ns, (double)min64(100 * MS, workload->duration_ns)) / 2;
    return (struct pacer){.period_ns = gap_ns * (double)jobs,
                          .first_ns = lead_ns + gap_ns * (double)job};
}

struct pacer pacer_make(const struct workload *workload, int64_t job)
{
    if (workload->rate <= 0)
        return (struct pacer){0};
    struct pacer pacer = schedule(workload, job, workload->jobs);
    pacer.lateness = hist_new(IOLAT_LAYOUT_PRECISE);
    return pacer;
}

int64_t pacer_backlog(const struct pacer *pacer, int64_t elapsed_ns)
{
    double due = ceil(((double)elapsed_ns - pacer->first_ns) / pacer->period_ns);
    return max64(0, (int64_t)due - pacer->started);
}

void pacer_report(struct result *result, const struct workload *w, int64_t started,
                  int64_t elapsed_ns, const iolat_hist *lateness)
{
    struct pacer all = schedule(w, 0, 1);
    all.started = started;
    int64_t behind = pacer_backlog(&all, min64(elapsed_ns, w->duration_ns));
    int64_t not_started = w->count ? min64(behind, w->count - started) : behind;
    double achieved = behind ? fmin(w->rate, (double)started * 1e9 / (double)elapsed_ns) : w->rate;
    if (behind > 2 && (double)behind > 0.03 * (double)(started + behind))
        result_warn(result, "rate-not-kept",
                    "The rate could not be kept%s%s: %s a second were asked for, and %s were done. "
                    "While a backlog lasts, response times grow with the length of the run.",
                    w->part ? " in the part " : "", w->part ? w->part : "",
                    number_words(w->rate).text, number_words(achieved).text);

    const json_t *earlier = json_object_get(result->sections, "pacing");
    if (earlier && get_number(earlier, "achieved_per_s") <= achieved)
        return;
    result_set(result, "pacing",
               json_pack("{ss* sf sf sI s{sI sI sI}}", "part", w->part, "asked_per_s", w->rate,
                         "achieved_per_s", achieved, "not_started", (json_int_t)not_started,
                         "lateness_ns", "50", (json_int_t)hist_percentile(lateness, 50), "99",
                         (json_int_t)hist_percentile(lateness, 99), "max",
                         (json_int_t)hist_percentile(lateness, 100)));
}
