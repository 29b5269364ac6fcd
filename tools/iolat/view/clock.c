/* The section "clock", as text. */
#include "util/units.h"
#include "view/text.h"

#include <inttypes.h>
#include <math.h>

static double number_at(const struct wholes *duration, size_t index)
{
    return index < duration->count ? (double)duration->items[index].value : 0;
}

static void print_duration(FILE *out, const struct wholes *duration, double running, double total)
{
    fprintf(out, "  %12.0f %12.0f %9.4f %9.4f\n", number_at(duration, 0), number_at(duration, 1),
            100 * number_at(duration, 1) / total, 100 * running / total);
}

static void print_durations(FILE *out, const struct clock_loop *loop)
{
    double total = (double)loop->count.value;
    if (total <= 0)
        return;
    fputc('\n', out);
    print_paragraph(out, "", "%s: %.2f ns per loop, overhead included", or_empty(loop->name),
                    loop->per_loop_ns.value);
    fprintf(out, "\nexact durations, up to %g%% of the loops, and the longest\n",
            loop->cutoff_percent.value);
    fprintf(out, "  %12s %12s %9s %9s\n", "ns", "count", "%", "cum %");

    const struct wholes *largest = &loop->largest;
    double running = 0;
    EACH(duration, loop->durations) {
        running += number_at(duration, 1);
        print_duration(out, duration, running, total);
        if (shape_equal(&wholes_shape, duration, largest))
            return;
    }
    if (running + number_at(largest, 1) < total)
        fprintf(out, "  %12s\n", "...");
    print_duration(out, largest, total, total);
}

static void print_time_cell(FILE *out, bool known, double ns)
{
    print_cell(out, 8, known ? time_words_for(out, llround(ns)).text : "-");
}

static void print_cost_cell(FILE *out, double ns)
{
    if (ns > 0)
        fprintf(out, " %6.*f", ns < 100, ns);
    else
        print_cell(out, 7, "-");
}

static void print_resolution(FILE *out, struct resolutions rows)
{
    bool utf8 = terminal_flags(out) & IOLAT_TEXT_UTF8;
    fprintf(out, "\n%-34s %s %s\n", "practical resolution", "------------ steps ------------",
            "- ns a call -");
    fprintf(out, "  %-24s%8s%8s%8s", "clock", "claimed", "least", "mean");
    print_cell(out, 8, utf8 ? "1σ" : "1 sd");
    print_cell(out, 8, utf8 ? "3σ" : "3 sd");
    fprintf(out, "%6s%8s\n", "vDSO", "syscall");

    EACH(row, rows) {
        fputs("  ", out);
        print_cell(out, -24, or_empty(row->name));
        print_time_cell(out, row->claimed_ns.known, (double)row->claimed_ns.value);
        print_time_cell(out, row->smallest_step_ns.known, (double)row->smallest_step_ns.value);
        print_time_cell(out, row->mean_step_ns.known, row->mean_step_ns.value);
        print_time_cell(out, row->sigma_ns.known, row->sigma_ns.value);
        print_time_cell(out, row->three_sigma_ns.known, row->three_sigma_ns.value);
        print_cost_cell(out, row->call_ns.value);
        print_cost_cell(out, row->system_call_ns.value);
        fputc('\n', out);
    }
    fputs("  Where the two costs are alike, the vDSO does not serve that clock.\n", out);
}

static void print_source(FILE *out, const struct clock_choice *source)
{
    if (source->kernel)
        print_paragraph(out, "kernel:    ", "clock source %s (available: %s)",
                        or_empty(source->kernel), or_empty(source->available));
    else
        print_paragraph(out, "kernel:    ", "clock source unknown, as sysfs is hidden");
    print_paragraph(out, "iolat:     ", "%s, because %s", or_empty(source->chosen),
                    or_empty(source->reason));
    if (source->drift_ppm.known)
        print_paragraph(out, "frequency: ", "%.3f MHz, %+.1f ppm from CLOCK_MONOTONIC_RAW",
                        source->hz.value / 1e6, source->drift_ppm.value);
}

static void print_thread(FILE *out, const struct clock_facts *section)
{
    int64_t priority = section->priority.value;
    fputs("thread:    ", out);
    if (section->cpu.known)
        fprintf(out, "pinned to CPU %" PRId64, section->cpu.value);
    else
        fputs("not pinned", out);
    if (priority)
        fprintf(out, ", real-time priority %" PRId64, priority);
    fputc('\n', out);
}

static void print_cores(FILE *out, const struct clock_cores *cores)
{
    int64_t compared = cores->compared.value;
    int64_t backward_steps = cores->backward_steps.value;
    if (backward_steps)
        print_paragraph(out, "cores:     ", "time ran backwards between CPUs %" PRId64 " times",
                        backward_steps);
    else if (compared)
        print_paragraph(
            out, "cores:     ", "time never ran backwards between this CPU and %" PRId64 " other%s",
            compared, compared == 1 ? "" : "s");
    else if (cores->compared.known)
        print_paragraph(out, "cores:     ", "not compared, as no second CPU could be used");
}

void print_clock_section(FILE *out, const struct result *result)
{
    const struct clock_facts *section = &result->clock;
    if (!shape_is_known(&clock_shape, section))
        return;
    print_durations(out, &section->loop);
    print_resolution(out, section->resolution);
    fputc('\n', out);
    print_source(out, &section->source);
    print_thread(out, section);
    print_cores(out, &section->cores);
}
