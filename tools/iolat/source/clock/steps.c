#include "source/clock/steps.h"

#include "util/interrupt.h"
#include "util/terminal.h"

#include <math.h>
#include <stdlib.h>

/* Long enough to hide the clock reads around it, and too short for most to be preempted. */
#define BATCH_NS (250 * US)
#define LARGEST_BATCH (1 << 20)
#define PROGRESS_NS (200 * MS)

struct loop_cost time_loop(const struct machine *machine, int64_t duration_ns,
                           void (*batch)(void *context, int64_t calls), void *context)
{
    struct loop_cost cost = {0};
    iolat_hist *call_ps = dense_new(IOLAT_LAYOUT_PRECISE);
    int64_t calls = 16;
    int64_t next_progress_ns = PROGRESS_NS;
    do {
        int64_t start_ns = machine_now_ns(machine);
        batch(context, calls);
        int64_t batch_ns = max64(0, machine_now_ns(machine) - start_ns);
        cost.calls += calls;
        cost.elapsed_ns += batch_ns;
        if (batch_ns < BATCH_NS && calls < LARGEST_BATCH)
            calls *= 2;
        else
            iolat_hist_record(call_ps, batch_ns * 1000 / calls);
        if (cost.elapsed_ns >= next_progress_ns) {
            progress_show("reading the clock", (double)cost.elapsed_ns / (double)duration_ns, "");
            next_progress_ns = cost.elapsed_ns + PROGRESS_NS;
        }
    } while (cost.elapsed_ns < duration_ns && !interrupt_signal());

    double mean_ns = (double)cost.elapsed_ns / (double)cost.calls;
    double median_ns = (double)dense_percentile(call_ps, 50) / 1000;
    cost.typical_ns = median_ns > 0 && median_ns < mean_ns ? median_ns : mean_ns;
    iolat_hist_free(call_ps);
    return cost;
}

static void add_steps(struct steps *steps, int64_t step_ns, uint64_t count)
{
    iolat_hist_record_many(steps->hist, step_ns, count);
    steps->worst_backward_ns = max64(steps->worst_backward_ns, -step_ns);
    step_ns = max64(step_ns, 0);
    steps->sum_of_squares += (double)step_ns * (double)step_ns * (double)count;
    if (step_ns > 0 && (!steps->smallest_ns || step_ns < steps->smallest_ns))
        steps->smallest_ns = step_ns;
    if (step_ns > steps->largest_ns) {
        steps->largest_ns = step_ns;
        steps->largest_count = 0;
    }
    if (step_ns == steps->largest_ns)
        steps->largest_count += count;
}

static inline void count_step(struct steps *steps, int64_t step_ns)
{
    if (IOLAT_LIKELY((uint64_t)step_ns < EXACT_STEPS_NS))
        steps->exact[step_ns]++;
    else
        add_steps(steps, step_ns, 1);
}

static void take_steps(void *context, int64_t calls)
{
    struct steps *steps = context;
    struct clock clock = *steps->clock;
    int64_t previous_ns = clock_read_ns(&clock);
    /* The step from the last batch includes our own bookkeeping, so it counts only if backwards. */
    if (previous_ns < steps->last_reading_ns)
        add_steps(steps, previous_ns - steps->last_reading_ns, 1);

    /* Each step is counted after the next reading, for the reason given in iolat/hist.h. */
    int64_t now_ns = clock_read_ns(&clock);
    for (int64_t i = 1; i < calls; i++) {
        int64_t step_ns = now_ns - previous_ns;
        previous_ns = now_ns;
        now_ns = clock_read_ns(&clock);
        count_step(steps, step_ns);
    }
    count_step(steps, now_ns - previous_ns);
    steps->last_reading_ns = now_ns;
}

struct steps *steps_measure(const struct machine *machine, const struct clock *clock,
                            int64_t duration_ns)
{
    struct steps *steps = must(calloc(1, sizeof *steps));
    steps->clock = clock;
    steps->hist = dense_new(IOLAT_LAYOUT_PRECISE);
    steps->last_reading_ns = clock_read_ns(clock);
    steps->cost = time_loop(machine, duration_ns, take_steps, steps);
    for (int64_t step_ns = 0; step_ns < EXACT_STEPS_NS; step_ns++)
        if (steps->exact[step_ns])
            add_steps(steps, step_ns, steps->exact[step_ns]);
    return steps;
}

void steps_free(struct steps *steps)
{
    iolat_hist_free(steps->hist);
    free(steps);
}

struct resolution steps_resolution(const struct steps *steps)
{
    iolat_summary summary = iolat_hist_summary(steps->hist);
    struct resolution row = {.name = copy_text(steps->clock->name),
                             .call_ns = REAL(steps->cost.typical_ns),
                             .backward_steps = WHOLE(summary.backward_steps),
                             .worst_backward_ns = WHOLE(steps->worst_backward_ns)};
    struct timespec claim;
    if (steps->clock->claims && clock_getres(steps->clock->id, &claim) == 0)
        row.claimed_ns = WHOLE(claim.tv_sec * SECOND + claim.tv_nsec);

    double advances = (double)(summary.count - iolat_hist_bucket(steps->hist, 0));
    if (advances > 0) {
        double mean_ns = (double)summary.sum_ns / advances;
        double sigma_ns = sqrt(fmax(0, steps->sum_of_squares / advances - mean_ns * mean_ns));
        row.smallest_step_ns = WHOLE(steps->smallest_ns);
        row.mean_step_ns = REAL(mean_ns);
        row.sigma_ns = REAL(sigma_ns);
        row.three_sigma_ns = REAL(3 * sigma_ns);
    }
    return row;
}

static struct wholes duration_count(int64_t ns, uint64_t count)
{
    struct wholes duration = {0};
    APPEND(duration, WHOLE(ns));
    APPEND(duration, WHOLE(count));
    return duration;
}

struct clock_loop steps_durations(const struct steps *steps, double cutoff_percent)
{
    uint64_t total = iolat_hist_count(steps->hist);
    uint64_t running = 0;
    struct clock_loop loop = {
        .name = copy_text(steps->clock->name),
        .count = WHOLE(total),
        .per_loop_ns = REAL((double)steps->cost.elapsed_ns / (double)steps->cost.calls),
        .cutoff_percent = REAL(cutoff_percent),
        .largest = duration_count(steps->largest_ns, steps->largest_count),
    };
    for (int64_t ns = 0; ns < EXACT_STEPS_NS; ns++) {
        if (!steps->exact[ns])
            continue;
        APPEND(loop.durations, duration_count(ns, steps->exact[ns]));
        running += steps->exact[ns];
        if ((double)running * 100 >= cutoff_percent * (double)total)
            break;
    }
    return loop;
}
