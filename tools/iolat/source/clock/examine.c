#include "source/clock/examine.h"

#include "source/clock/cores.h"
#include "source/clock/steps.h"
#include "util/cached_file.h"
#include "util/interrupt.h"
#include "util/terminal.h"

#include <unistd.h>

#define COST_SAMPLE_NS (15 * MS)
#define PAGE_BYTES (8 * KIB)

/* For a row of the table: several ticks of a coarse clock, and no longer than anyone would wait. */
static int64_t row_sample_ns(const struct examination *plan)
{
    return min64(max64(plan->duration_ns / 30, 30 * MS), 200 * MS);
}

static void make_system_calls(void *context, int64_t calls)
{
    const struct clock *clock = context;
    for (int64_t i = 0; i < calls; i++)
        clock->system_call_ns(clock->id);
}

static void add_series(struct result *result, const struct steps *steps)
{
    struct series *series =
        result_add_series(result, LABELS("clock", steps->clock->name), hist_pack(steps->hist));
    series->elapsed_ns = steps->cost.elapsed_ns;
    APPEND(series->description, copy_text("time between consecutive readings"));
}

static struct resolution examine_row(const struct machine *machine, const struct examination *plan,
                                     enum clock_row index, struct result *result)
{
    struct clock clock = machine->clocks[index];
    bool chosen = index == plan->chosen;
    struct steps *steps =
        steps_measure(machine, &clock, chosen ? plan->duration_ns : row_sample_ns(plan));
    struct resolution row = steps_resolution(steps);
    if (chosen || index == ROW_FAST)
        add_series(result, steps);
    if (chosen)
        result->clock.loop = steps_durations(steps, plan->cutoff_percent);
    steps_free(steps);

    if (clock.system_call_ns) {
        struct loop_cost cost = time_loop(machine, COST_SAMPLE_NS, make_system_calls, &clock);
        row.system_call_ns = REAL(cost.typical_ns);
    }
    return row;
}

/* One instant on iolat's clock and on the kernel's raw one, which NTP does not steer. */
struct instant {
    int64_t own_ns;
    int64_t kernel_ns;
    int64_t doubt_ns;
};

static struct instant take_instant(const struct machine *machine)
{
    struct instant best = {.doubt_ns = INT64_MAX};
    for (int attempt = 0; attempt < 16; attempt++) {
        int64_t before_ns = clock_read_ns(&machine->clocks[ROW_RAW]);
        int64_t own_ns = clock_read_ns(&machine->clocks[ROW_ORDERED]);
        int64_t doubt_ns = (clock_read_ns(&machine->clocks[ROW_RAW]) - before_ns) / 2;
        if (doubt_ns < best.doubt_ns)
            best = (struct instant){own_ns, before_ns + doubt_ns, doubt_ns};
    }
    return best;
}

static struct clock_choice describe_source(const struct machine *machine, struct instant start)
{
    iolat_clock own = iolat_clock_init();
    struct clock_choice source = {.chosen = copy_text(iolat_clock_name(own)),
                                  .reason = copy_text(iolat_clock_reason()),
                                  .kernel = copy_text(machine->kernel_source),
                                  .available = copy_text(machine->available_sources)};
    struct instant end = take_instant(machine);
    if (machine->uses_counter && end.kernel_ns > start.kernel_ns) {
        double ratio =
            (double)(end.own_ns - start.own_ns) / (double)(end.kernel_ns - start.kernel_ns);
        source.hz = REAL(iolat_clock_hz(own));
        source.drift_ppm = REAL((ratio - 1) * 1e6);
    }
    return source;
}

struct events {
    const struct clock *clock;
    iolat_hist *hist;
};

static void time_events(void *context, int64_t calls)
{
    struct events events = *(struct events *)context;
    for (int64_t i = 0; i < calls; i++) {
        int64_t start_ns = clock_read_ns(events.clock);
        iolat_hist_record(events.hist, clock_read_ns(events.clock) - start_ns);
    }
}

struct page_reads {
    struct cached_file file;
    int64_t offset;
    bool failed;
};

static void read_pages(void *context, int64_t calls)
{
    struct page_reads *reads = context;
    for (int64_t i = 0; i < calls; i++) {
        reads->failed |= pread(reads->file.fd, reads->file.buffer, PAGE_BYTES, reads->offset) < 0;
        reads->offset = (reads->offset + PAGE_BYTES) % CACHED_FILE_BYTES;
    }
}

double clock_cached_read_ns(const struct machine *machine)
{
    struct page_reads reads = {0};
    double read_ns = 0;
    if (cached_file_open(&reads.file) == 0)
        read_ns = time_loop(machine, COST_SAMPLE_NS, read_pages, &reads).typical_ns;
    cached_file_close(&reads.file);
    return reads.failed ? 0 : read_ns;
}

static struct clock_cost measure_costs(const struct machine *machine,
                                       const struct examination *plan, struct resolutions rows)
{
    struct events events = {&machine->clocks[ROW_FAST], dense_new(IOLAT_LAYOUT_PRECISE)};
    double event_ns = time_loop(machine, COST_SAMPLE_NS, time_events, &events).typical_ns;
    iolat_hist_free(events.hist);

    /* Up to version 18, PostgreSQL reads CLOCK_MONOTONIC twice for each row of each plan node. */
    double explain_ns = 2e6 * rows.items[ROW_MONOTONIC].call_ns.value;
    return (struct clock_cost){.event_ns = REAL(event_ns),
                               .explain_million_rows_ns = REAL(explain_ns),
                               .cached_read_ns = {plan->cached_read_ns > 0, plan->cached_read_ns}};
}

void clock_examine(const struct machine *machine, const struct examination *plan,
                   struct result *result)
{
    struct clock_facts *facts = &result->clock;
    facts->priority = WHOLE(plan->priority);
    facts->cpu = (struct whole){plan->cpu != CURRENT_CPU, plan->cpu};

    struct instant start = take_instant(machine);
    for (int row = 0; row < CLOCK_ROWS && !interrupt_signal(); row++) {
        progress_show("comparing clocks", (double)row / CLOCK_ROWS, machine->clocks[row].name);
        APPEND(facts->resolution, examine_row(machine, plan, (enum clock_row)row, result));
    }
    facts->source = describe_source(machine, start);
    if (facts->resolution.count == CLOCK_ROWS && !interrupt_signal()) {
        facts->cores = cores_compare(machine, &plan->cpus, (int)plan->cpu);
        facts->cost = measure_costs(machine, plan, facts->resolution);
    }
    if (interrupt_signal())
        result->status = RESULT_INTERRUPTED;
}
