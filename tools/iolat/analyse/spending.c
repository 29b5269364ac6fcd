#include "analyse/spending.h"

#include "analyse/steps.h"
#include "analyse/wording.h"
#include "util/units.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    MOST_TURNS = 5,
    MOST_TOLD = 2, /* series of one turn; of more, only the slowest */
    TIMES_AFTER_A_REST = 5
};

/* Any disk, and any CPU, wakes a little slowly. */
#define WAKING_NS (5 * MS)

static int64_t mean_ns(const struct series *series)
{
    iolat_summary summary = series_summary(series);
    return (int64_t)((uint64_t)summary.sum_ns / summary.count);
}

/* Appends "p50 31.4 us, p99 53.2 us, max 283 us": those that are supported, and known closely. */
static void add_percentiles(char **text, const struct series *series)
{
    static const double percents[] = {50, 99};
    iolat_summary summary = series_summary(series);
    bool has_any = false;
    for (size_t i = 0; i < LENGTH(percents); i++) {
        struct bounds bounds = series_percentile(series, percents[i]);
        if (iolat_percentile_supported(summary.count, percents[i]) && bounds_are_tight(bounds)) {
            append_text(text, "p%g %s, ", percents[i], time_words(bounds.high_ns).text);
            has_any = true;
        }
    }
    if (!has_any && summary.count > 1)
        append_text(text, "mean %s, ", time_words(mean_ns(series)).text);
    append_text(text, "max %s%s", summary.extremes_are_bounds ? "up to " : "",
                time_words(summary.max_ns).text);
}

/* A stack's levels serve the same operations, so the times of devices have no sum. */
static void tell_of_program(const struct result *result, struct warnings *findings)
{
    const char *layer = main_layer(result);
    const struct series *most = NULL;
    int64_t most_ns = 0;
    EACH(series, result->series) {
        if (is_in_layer(*series, layer) && series_summary(*series).sum_ns > most_ns) {
            most = *series;
            most_ns = series_summary(most).sum_ns;
        }
    }
    if (!most)
        return;
    int64_t total_ns = same_text(layer, "call") ? time_in_layer(result, layer) : 0;
    bool is_all = total_ns && total_ns - most_ns <= total_ns / 100;
    char *text = format("%s, %s",
                        total_ns == most_ns ? "All the time"
                        : is_all            ? "Nearly all the time"
                                            : "The most time",
                        time_words(most_ns).text);
    if (total_ns && !is_all)
        append_text(&text, " of %s", time_words(total_ns).text);
    append_text(&text, ", went to ");
    add_place(&text, most->labels, NULL);
    append_text(&text, " (");
    add_percentiles(&text, most);
    append_text(&text, ")");
    add_cause(&text, most->waits, most_ns, NULL);
    append_text(&text, ".%s",
                warnings_hold(*findings, "stuck") ? " That leaves out what is still stuck." : "");
    add_finding(findings, "time", text);
}

static void add_latency(char **text, const struct result *result, const struct series *series)
{
    add_place(text, series->labels, NULL);
    if (series_per_s(series) > 0)
        append_text(text, ", at %s a second", number_words(series_per_s(series)).text);
    append_text(text, ": ");
    add_percentiles(text, series);
    append_text(text, ".");
    /* A response also holds the wait for earlier commits. */
    const struct series *commit =
        is_echo(result, series) ? twin_of(result, series, "measure", "service") : series;
    const struct series *sync = commit && series_is(commit, "io_type", "commit")
                                    ? twin_of(result, commit, "io_type", "fsync")
                                    : NULL;
    double share =
        sync ? (double)series_summary(sync).sum_ns / (double)max64(1, series_summary(commit).sum_ns)
             : 2;
    if (share <= 1)
        append_text(text, " Syncs took %.0f%% of the commits' %stime.", 100 * share,
                    commit == series ? "" : "service ");
}

/* A workload waits for as long as it was asked to run, so its news is how long each one took. */
static void tell_of_turn(const struct result *result, struct series_list turn,
                         struct warnings *findings)
{
    const struct series *slowest = turn.items[0];
    EACH(series, turn)
        slowest = mean_ns(*series) > mean_ns(slowest) ? *series : slowest;
    EACH(series, turn) {
        if (turn.count > MOST_TOLD && *series != slowest)
            continue;
        char *text = turn.count > MOST_TOLD
                         ? format("Of %zu series, the slowest on average is ", turn.count)
                         : copy_text("Latency of ");
        add_latency(&text, result, *series);
        add_finding(findings, "time", text);
    }
}

/* What a workload's user waited for: commits and not their parts, responses and not service. */
static bool is_headline(const struct result *result, const struct series *series)
{
    return series_summary(series).count && !series_is(series, "measure", "rested") &&
           !series_is(series, "measure", "queued") && !is_neighbours(result, series) &&
           !is_part_of_commit(result, series) &&
           !(series_is(series, "measure", "service") &&
             twin_of(result, series, "measure", "response"));
}

void find_time(const struct result *result, struct order order, struct warnings *findings)
{
    /* A registry that a program keeps for itself has no command. Nor has a sum of unlike runs. */
    if (is_of_a_program(result) || result->registry.stats_reset ||
        (!result->command && !result->merged.runs.known)) {
        size_t count = findings->count;
        tell_of_program(result, findings);
        if (findings->count > count)
            return;
    }
    struct series_list turns[MOST_TURNS] = {0};
    const char *layer = main_layer(result);
    EACH(series, order.series) {
        size_t i = 0;
        while (i < MOST_TURNS && turns[i].count && !are_of_one_turn(turns[i].items[0], *series))
            i++;
        if (i < MOST_TURNS && same_text(layer_of(*series), layer) && is_headline(result, *series))
            APPEND(turns[i], *series);
    }
    for (size_t i = 0; i < MOST_TURNS && turns[i].count; i++) {
        tell_of_turn(result, turns[i], findings);
        free(turns[i].items);
    }
}

/* The first series of its type and host that was timed from submission, while the disk was busy. */
static const struct series *busy_twin(const struct result *result, const struct series *rested)
{
    static const char *const names[] = {"io_type", "host"};
    EACH(series, result->series) {
        bool is_twin = series_summary(*series).count && !is_echo(result, *series) &&
                       !series_is(*series, "measure", "rested");
        for (size_t i = 0; i < LENGTH(names); i++)
            is_twin &= same_text(or_empty(labels_get((*series)->labels, names[i])),
                                 or_empty(labels_get(rested->labels, names[i])));
        if (is_twin)
            return *series;
    }
    return NULL;
}

/* The quickest after a rest is taken, so that one hiccup among so few says nothing. */
void find_slow_start(const struct result *result, struct warnings *findings)
{
    const struct series *worst = NULL;
    EACH(series, result->series) {
        iolat_summary summary = series_summary(*series);
        if (summary.count > 1 && summary.min_ns >= WAKING_NS &&
            series_is(*series, "measure", "rested") && !is_part_of_commit(result, *series) &&
            (!worst || summary.min_ns > series_summary(worst).min_ns))
            worst = *series;
    }
    const struct series *busy = worst ? busy_twin(result, worst) : NULL;
    int64_t busy_ns = busy ? series_percentile(busy, 50).high_ns : 0;
    if (!busy || series_summary(worst).min_ns / TIMES_AFTER_A_REST < busy_ns)
        return;
    char *text = copy_text("The disk is slow after a rest: every ");
    struct labels labels = labels_copy(worst->labels);
    labels_remove(&labels, "part");
    add_place(&text, labels, NULL);
    labels_clear(&labels);
    append_text(&text, " then took %s or more, against a median of %s while it was busy.",
                time_words(series_summary(worst).min_ns).text, time_words(busy_ns).text);
    add_finding(findings, "slow-after-rest", text);
}

static const struct timing_method *method_of(const struct read_size *size, const char *name)
{
    EACH(method, size->methods)
        if (same_text(method->name, name) && !method->lost_in_noise.value)
            return method;
    return NULL;
}

void find_cost(const struct result *result, struct warnings *findings)
{
    EACH(size, result->bench.sizes) {
        const struct timing_method *own = method_of(size, "iolat");
        const struct timing_method *peer = method_of(size, "proposal");
        struct words block = size_words(size->block_size.value);
        char *text =
            own ? format("Timing and recording a cached read of %s adds %.1f ns, or %.2f%%.",
                         block.text, own->added_ns.value, own->added_percent.value)
                : format("What timing adds to a cached read of %s was lost in the noise.",
                         block.text);
        if (peer)
            append_text(&text, " With clock_gettime and 16 buckets it adds %.1f ns.",
                        peer->added_ns.value);
        add_finding(findings, "cost", text);
    }
    EACH(function, result->bench.variants) {
        struct real ns = function->loops[0].inputs[BENCH_INPUTS - 1].ns;
        if (same_text(function->name, "iolat precise") && ns.known)
            add_finding(findings, "cost",
                        format("Recording a value in iolat's %" PRId64
                               " buckets takes %.2f ns, on input with two humps.",
                               function->buckets.value, ns.value));
    }
}
