/* The section "clock", as text. */
#include "util/units.h"
#include "view/text.h"

#include <inttypes.h>
#include <math.h>

static double number_at(const json_t *array, size_t index)
{
    return json_number_value(json_array_get(array, index));
}

static void print_duration(FILE *out, const json_t *duration, double running, double total)
{
    fprintf(out, "  %12.0f %12.0f %9.4f %9.4f\n", number_at(duration, 0), number_at(duration, 1),
            100 * number_at(duration, 1) / total, 100 * running / total);
}

static void print_durations(FILE *out, const json_t *loop)
{
    double total = get_number(loop, "count");
    if (total <= 0)
        return;
    fputc('\n', out);
    print_paragraph(out, "", "%s: %.2f ns per loop, overhead included", get_text(loop, "name"),
                    get_number(loop, "per_loop_ns"));
    fprintf(out, "\nexact durations, up to %g%% of the loops, and the longest\n",
            get_number(loop, "cutoff_percent"));
    fprintf(out, "  %12s %12s %9s %9s\n", "ns", "count", "%", "cum %");

    const json_t *largest = json_object_get(loop, "largest");
    double running = 0;
    size_t index;
    json_t *duration;
    json_array_foreach(json_object_get(loop, "durations"), index, duration) {
        running += number_at(duration, 1);
        print_duration(out, duration, running, total);
        if (json_equal(duration, largest))
            return;
    }
    if (running + number_at(largest, 1) < total)
        fprintf(out, "  %12s\n", "...");
    print_duration(out, largest, total, total);
}

static void print_time_cell(FILE *out, const json_t *row, const char *name)
{
    bool known = json_is_number(json_object_get(row, name));
    print_cell(out, 8, known ? time_words_for(out, llround(get_number(row, name))).text : "-");
}

static void print_cost_cell(FILE *out, const json_t *row, const char *name)
{
    double ns = get_number(row, name);
    if (ns > 0)
        fprintf(out, " %6.*f", ns < 100, ns);
    else
        print_cell(out, 7, "-");
}

static void print_resolution(FILE *out, const json_t *rows)
{
    static const char *const times[] = {"claimed_ns", "smallest_step_ns", "mean_step_ns",
                                        "sigma_ns", "three_sigma_ns"};
    bool utf8 = terminal_flags(out) & IOLAT_TEXT_UTF8;
    fprintf(out, "\n%-34s %s %s\n", "practical resolution", "------------ steps ------------",
            "- ns a call -");
    fprintf(out, "  %-24s%8s%8s%8s", "clock", "claimed", "least", "mean");
    print_cell(out, 8, utf8 ? "1σ" : "1 sd");
    print_cell(out, 8, utf8 ? "3σ" : "3 sd");
    fprintf(out, "%6s%8s\n", "vDSO", "syscall");

    size_t index;
    json_t *row;
    json_array_foreach(rows, index, row) {
        fputs("  ", out);
        print_cell(out, -24, get_text(row, "name"));
        for (size_t i = 0; i < LENGTH(times); i++)
            print_time_cell(out, row, times[i]);
        print_cost_cell(out, row, "call_ns");
        print_cost_cell(out, row, "system_call_ns");
        fputc('\n', out);
    }
    fputs("  Where the two costs are alike, the vDSO does not serve that clock.\n", out);
}

static void print_source(FILE *out, const json_t *source)
{
    if (*get_text(source, "kernel"))
        print_paragraph(out, "kernel:    ", "clock source %s (available: %s)",
                        get_text(source, "kernel"), get_text(source, "available"));
    else
        print_paragraph(out, "kernel:    ", "clock source unknown, as sysfs is hidden");
    print_paragraph(out, "iolat:     ", "%s, because %s", get_text(source, "chosen"),
                    get_text(source, "reason"));
    if (json_object_get(source, "drift_ppm"))
        print_paragraph(out, "frequency: ", "%.3f MHz, %+.1f ppm from CLOCK_MONOTONIC_RAW",
                        get_number(source, "hz") / 1e6, get_number(source, "drift_ppm"));
}

static void print_thread(FILE *out, const json_t *section)
{
    int64_t priority = get_integer(section, "priority");
    fputs("thread:    ", out);
    if (json_object_get(section, "cpu"))
        fprintf(out, "pinned to CPU %" PRId64, get_integer(section, "cpu"));
    else
        fputs("not pinned", out);
    if (priority)
        fprintf(out, ", real-time priority %" PRId64, priority);
    fputc('\n', out);
}

static void print_cores(FILE *out, const json_t *cores)
{
    int64_t compared = get_integer(cores, "compared");
    int64_t backward_steps = get_integer(cores, "backward_steps");
    if (backward_steps)
        print_paragraph(out, "cores:     ", "time ran backwards between CPUs %" PRId64 " times",
                        backward_steps);
    else if (compared)
        print_paragraph(
            out, "cores:     ", "time never ran backwards between this CPU and %" PRId64 " other%s",
            compared, compared == 1 ? "" : "s");
    else if (cores)
        print_paragraph(out, "cores:     ", "not compared, as no second CPU could be used");
}

void print_clock_section(FILE *out, const struct result *result)
{
    const json_t *section = json_object_get(result->sections, "clock");
    if (!section)
        return;
    print_durations(out, json_object_get(section, "loop"));
    print_resolution(out, json_object_get(section, "resolution"));
    fputc('\n', out);
    print_source(out, json_object_get(section, "source"));
    print_thread(out, section);
    print_cores(out, json_object_get(section, "cores"));
}
