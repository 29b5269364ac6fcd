#include "source/clock/verdict.h"

#include "source/environment.h"
#include "util/units.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The marks of a good clock in pg_test_timing's manual. */
#define SLOW_CALL_NS 100
#define COARSE_STEP_NS US

/* Ten times the error that calibration allows itself. */
#define WRONG_FREQUENCY_PPM 500

struct judge {
    const struct machine *machine;
    const struct clock_facts *section;
    FILE *words;
    struct texts faults; /* codes */
};

static void find_fault(struct judge *judge, const char *code)
{
    APPEND(judge->faults, copy_text(code));
}

static const struct resolution *row_of(const struct judge *judge, size_t row)
{
    return &judge->section->resolution.items[row];
}

static struct words real_time_words(double ns)
{
    return time_words(llround(ns));
}

static bool has_word(const char *words, const char *word)
{
    char *padded_words = format(" %s ", words ? words : "");
    char *padded_word = format(" %s ", word ? word : "?");
    bool found = strstr(padded_words, padded_word);
    free(padded_words);
    free(padded_word);
    return found;
}

/* These are read from a chip outside the CPU, or count timer interrupts. */
static bool is_slow_source(const char *source)
{
    return has_word("hpet acpi_pm pit jiffies refined-jiffies", source);
}

static void judge_direction(struct judge *judge, struct result *result)
{
    const char *chosen = judge->section->loop.name;
    for (size_t i = 0; i < CLOCK_ROWS; i++) {
        const struct clock *clock = &judge->machine->clocks[i];
        int64_t worst_ns = row_of(judge, i)->worst_backward_ns.value;
        if (worst_ns && clock->settable && strcmp(clock->name, chosen) != 0) {
            result_warn(result, "clock-was-set", "%s was set back by %s during the run.",
                        clock->name, time_words(worst_ns).text);
        } else if (worst_ns) {
            find_fault(judge, "backwards");
            fprintf(judge->words, "Time ran backwards on %s, by up to %s. ", clock->name,
                    time_words(worst_ns).text);
            return;
        }
    }
}

static void judge_counter(struct judge *judge)
{
    int64_t skew_ns = judge->section->cores.worst_backward_ns.value;
    double drift_ppm = judge->section->source.drift_ppm.value;
    if (skew_ns) {
        find_fault(judge, "skewed");
        fprintf(judge->words, "Time ran backwards between CPUs, by up to %s. ",
                time_words(skew_ns).text);
    }
    if (fabs(drift_ppm) > WRONG_FREQUENCY_PPM) {
        find_fault(judge, "drifting");
        fprintf(judge->words, "The CPU's counter runs %.2f%% %s than the kernel's clock. ",
                fabs(drift_ppm) / 1e4, drift_ppm > 0 ? "faster" : "slower");
    }
    if (judge->faults.count && judge->machine->uses_counter)
        fputs("Set IOLAT_CLOCK=monotonic to use the kernel's clock instead. ", judge->words);
}

static void advise_on_source(struct judge *judge)
{
    static const char *const fast_sources[] = {"tsc", "kvm-clock", "hyperv_clocksource_tsc_page",
                                               "arch_sys_counter"};
    const char *source = judge->machine->kernel_source;
    if (!source) {
        fputs("The kernel's clock source is hidden here; look at it on the host. ", judge->words);
        return;
    }
    fprintf(judge->words, "The kernel keeps time with %s", source);
    for (size_t i = 0; i < LENGTH(fast_sources); i++) {
        if (strcmp(source, fast_sources[i]) == 0) {
            fputs(", which is fast on most machines: suspect an emulator, a hypervisor that traps "
                  "it, or a tracer. ",
                  judge->words);
            return;
        }
        if (has_word(judge->machine->available_sources, fast_sources[i])) {
            fprintf(judge->words,
                    ". To switch, as root: echo %s > " CLOCKSOURCE_DIRECTORY
                    "/current_clocksource (and boot with clocksource=%s to keep it). ",
                    fast_sources[i], fast_sources[i]);
            return;
        }
    }
    fputs(", and offers nothing faster. See 'dmesg | grep -iE \"tsc|clocksource\"' for why it "
          "rejected the TSC; a firmware update or another hypervisor setting may bring it back. ",
          judge->words);
}

static void judge_speed(struct judge *judge)
{
    const struct resolution *own = row_of(judge, ROW_FAST);
    double own_call_ns = own->call_ns.value;
    double call_ns = fmax(own_call_ns, row_of(judge, ROW_MONOTONIC)->call_ns.value);
    int64_t step_ns = own->smallest_step_ns.value;
    /* A slow clock takes long steps only because it is read seldom. */
    bool coarse = step_ns == 0 || (step_ns >= COARSE_STEP_NS && (double)step_ns > 2 * own_call_ns);
    bool slow =
        call_ns > SLOW_CALL_NS || (!coarse && is_slow_source(judge->machine->kernel_source));
    if (slow) {
        find_fault(judge, "slow");
        fprintf(judge->words, "The clock is slow: a reading takes %s (a good one: under %d ns). ",
                real_time_words(call_ns).text, SLOW_CALL_NS);
    }
    if (coarse) {
        find_fault(judge, "coarse");
        fprintf(judge->words, "The clock is too coarse to time fast I/O: %s%s. ",
                step_ns ? "its smallest step is " : "it never advanced",
                step_ns ? time_words(step_ns).text : "");
    }
    if (slow || coarse)
        advise_on_source(judge);
}

static void state_costs(struct judge *judge)
{
    const struct clock_cost *cost = &judge->section->cost;
    double event_ns = cost->event_ns.value;
    double read_ns = cost->cached_read_ns.value;
    fprintf(judge->words, "Timing one event costs %s", real_time_words(event_ns).text);
    if (read_ns > 0)
        fprintf(judge->words, ", which is %.1f%% of a cached 8 kB read (%s)",
                100 * event_ns / read_ns, real_time_words(read_ns).text);
    fprintf(judge->words, ". EXPLAIN ANALYZE would add %s to a million rows, for each plan node.",
            real_time_words(cost->explain_million_rows_ns.value).text);
}

int clock_judge(const struct machine *machine, struct result *result)
{
    char *message = NULL;
    size_t size;
    struct judge judge = {machine, &result->clock, .words = must(open_memstream(&message, &size))};
    judge_direction(&judge, result);
    judge_counter(&judge);
    judge_speed(&judge);
    bool good = judge.faults.count == 0;
    if (good)
        fputs("The clock is cheap, and never ran backwards. ", judge.words);
    state_costs(&judge);
    fclose(judge.words);

    result->verdict = verdict_make(good ? DECISION_PASS : DECISION_FAIL, message);
    result->verdict.faults = judge.faults;
    /* A pass has a list too, with nothing in it. */
    result->verdict.faults.items = grown(judge.faults.items, judge.faults.count, sizeof(char *));
    return good ? EXIT_DONE : EXIT_VERDICT;
}
