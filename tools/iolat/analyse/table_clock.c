/* The section "clock", as tables. */
#include "analyse/table.h"

#include <inttypes.h>
#include <math.h>

static double number_at(const struct wholes *duration, size_t index)
{
    return index < duration->count ? (double)duration->items[index].value : 0;
}

static void add_duration(struct table *table, const struct wholes *duration, double running,
                         double total)
{
    table_add(table, "%.0f", number_at(duration, 0));
    table_add(table, "%.0f", number_at(duration, 1));
    table_add(table, "%.4f", 100 * number_at(duration, 1) / total);
    table_add(table, "%.4f", 100 * running / total);
}

static struct table durations_table(const struct clock_loop *loop)
{
    struct table table = table_new(
        format("exact durations, up to %g%% of the loops, and the longest",
               loop->cutoff_percent.value),
        COLUMNS({"ns", 12, NULL}, {"count", 13, NULL}, {"%", 10, NULL}, {"cum %", 10, NULL}));
    const struct wholes *largest = &loop->largest;
    double total = (double)loop->count.value;
    double running = 0;
    EACH(duration, loop->durations) {
        running += number_at(duration, 1);
        add_duration(&table, duration, running, total);
        if (shape_equal(&wholes_shape, duration, largest))
            return table;
    }
    for (size_t i = 0; running + number_at(largest, 1) < total && i < table.columns.count; i++)
        table_add(&table, "%s", i ? "" : "...");
    add_duration(&table, largest, total, total);
    return table;
}

static void add_time(struct table *table, unsigned flags, bool known, double ns)
{
    table_add(table, "%s", known ? time_words_in(flags, llround(ns)).text : "-");
}

static void add_cost(struct table *table, double ns)
{
    if (ns > 0)
        table_add(table, "%.*f", ns < 100, ns);
    else
        table_add(table, "-");
}

static struct table resolution_table(struct resolutions rows, unsigned flags)
{
    bool utf8 = flags & IOLAT_TEXT_UTF8;
    struct table table =
        table_new(copy_text("practical resolution"),
                  COLUMNS({"clock", -24, NULL}, {"claimed", 8, NULL}, {"least", 8, "steps"},
                          {"mean", 8, "steps"}, {utf8 ? "1σ" : "1 sd", 8, "steps"},
                          {utf8 ? "3σ" : "3 sd", 8, "steps"}, {"vDSO", 6, "ns a call"},
                          {"syscall", 8, "ns a call"}));
    EACH(row, rows) {
        table_add(&table, "%s", or_empty(row->name));
        add_time(&table, flags, row->claimed_ns.known, (double)row->claimed_ns.value);
        add_time(&table, flags, row->smallest_step_ns.known, (double)row->smallest_step_ns.value);
        add_time(&table, flags, row->mean_step_ns.known, row->mean_step_ns.value);
        add_time(&table, flags, row->sigma_ns.known, row->sigma_ns.value);
        add_time(&table, flags, row->three_sigma_ns.known, row->three_sigma_ns.value);
        add_cost(&table, row->call_ns.value);
        add_cost(&table, row->system_call_ns.value);
    }
    table.note = copy_text("Where the two costs are alike, the vDSO does not serve that clock.");
    return table;
}

static void add_source(struct table *list, const struct clock_choice *source)
{
    table_add(list, "kernel");
    if (source->kernel)
        table_add(list, "clock source %s (available: %s)", source->kernel,
                  or_empty(source->available));
    else
        table_add(list, "clock source unknown, as sysfs is hidden");
    table_add(list, "iolat");
    table_add(list, "%s, because %s", or_empty(source->chosen), or_empty(source->reason));
    if (source->drift_ppm.known) {
        table_add(list, "frequency");
        table_add(list, "%.3f MHz, %+.1f ppm from CLOCK_MONOTONIC_RAW", source->hz.value / 1e6,
                  source->drift_ppm.value);
    }
}

static void add_thread(struct table *list, const struct clock_facts *section)
{
    char *text = section->cpu.known ? format("pinned to CPU %" PRId64, section->cpu.value)
                                    : copy_text("not pinned");
    if (section->priority.value)
        append_text(&text, ", real-time priority %" PRId64, section->priority.value);
    table_add(list, "thread");
    APPEND(list->cells, text);
}

static void add_cores(struct table *list, const struct clock_cores *cores)
{
    int64_t compared = cores->compared.value;
    int64_t backward_steps = cores->backward_steps.value;
    if (!backward_steps && !cores->compared.known)
        return;
    table_add(list, "cores");
    if (backward_steps)
        table_add(list, "time ran backwards between CPUs %" PRId64 " times", backward_steps);
    else if (compared)
        table_add(list, "time never ran backwards between this CPU and %" PRId64 " other%s",
                  compared, compared == 1 ? "" : "s");
    else
        table_add(list, "not compared, as no second CPU could be used");
}

struct tables clock_tables(const struct result *result, unsigned flags)
{
    const struct clock_facts *section = &result->clock;
    const struct clock_loop *loop = &section->loop;
    struct tables tables = {0};
    if (!shape_is_known(&clock_shape, section))
        return tables;
    if (loop->count.value > 0) {
        APPEND(tables,
               (struct table){.note = format("%s: %.2f ns per loop, overhead included",
                                             or_empty(loop->name), loop->per_loop_ns.value)});
        APPEND(tables, durations_table(loop));
    }
    APPEND(tables, resolution_table(section->resolution, flags));
    struct table list = {0};
    add_source(&list, &section->source);
    add_thread(&list, section);
    add_cores(&list, &section->cores);
    APPEND(tables, list);
    return tables;
}
