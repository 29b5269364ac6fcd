#include "analyse/stalls.h"

#include "analyse/order.h"
#include "analyse/steps.h"
#include "analyse/unlisted.h"
#include "analyse/wording.h"
#include "util/units.h"

#include <inttypes.h>
#include <stdlib.h>

#define SHORTEST_NS (100 * MS)
#define ALWAYS_NS SECOND

enum {
    TIMES_THE_MEDIAN = 10,
    NS_PER_BYTE = 20, /* 50 MB/s, which any sound disk manages */
    MOST_TOLD = 3
};

/* A wait in a queue of iolat's own, or in the block layer's, is only the echo of a stall. */
static bool can_stall(const struct series *series)
{
    return series_summary(series).count && !series_is(series, "measure", "response") &&
           !series_is(series, "measure", "queued");
}

/* The time that the data of an average operation can take. A sync's is what was written. */
static int64_t transfer_ns(const struct result *result, const struct series *series)
{
    const struct series *moved = series_is(series, "io_type", "fsync")
                                     ? twin_of(result, series, "io_type", "write")
                                     : series;
    uint64_t bytes = moved ? moved->bytes / series_summary(series).count : 0;
    return bytes < ALWAYS_NS ? (int64_t)bytes * NS_PER_BYTE : ALWAYS_NS;
}

/* On a disk that is always slow, a slow operation is no stall. A program's lone call can be one. */
int64_t stall_floor_ns(const struct result *result, const struct series *series)
{
    if (!series)
        return SHORTEST_NS;
    bool is_lone = series_summary(series).count < 3 && is_of_a_program(result);
    int64_t median_ns = is_lone ? 0 : min64(series_percentile(series, 50).high_ns, ALWAYS_NS);
    int64_t usual_ns = max64(TIMES_THE_MEDIAN * median_ns, transfer_ns(result, series));
    return min64(ALWAYS_NS, max64(SHORTEST_NS, usual_ns));
}

/* A sweep fills its queues on purpose. */
bool holds_a_stall(const struct result *result, const struct series *series)
{
    int64_t max_ns = series_summary(series).max_ns;
    return max_ns >= SHORTEST_NS && !result->sweep.over && can_stall(series) &&
           max_ns >= stall_floor_ns(result, series);
}

/* Grouping takes labels from a series, and merging gives its operations a host. */
static bool may_be_of(const struct operation *operation, const struct series *series)
{
    EACH_LABEL(label, series->labels) {
        const char *value = labels_get(operation->labels, label.name);
        if (value && !same_text(value, label.value))
            return false;
    }
    return can_stall(series);
}

/* Of the series that it can be in, the one whose slowest is closest to it. NULL for none. */
static const struct series *series_of(const struct result *result,
                                      const struct operation *operation)
{
    const struct series *found = NULL;
    int64_t closest_ns = INT64_MAX;
    EACH(series, result->series) {
        int64_t max_ns = series_summary(*series).max_ns;
        int64_t apart_ns = max64(max_ns, operation->latency_ns.value) -
                           max64(0, min64(max_ns, operation->latency_ns.value));
        if (apart_ns < closest_ns && may_be_of(operation, *series)) {
            found = *series;
            closest_ns = apart_ns;
        }
    }
    return found;
}

/* A starved process shows as paused and as waiting for a CPU, so the two are not added. */
static int64_t off_cpu_ns(const struct operation *operation)
{
    return max64(0, max64(operation->cpu_wait_ns.value, operation->paused_ns.value));
}

bool is_stall(const struct result *result, const struct operation *operation)
{
    int64_t own_ns = max64(0, operation->latency_ns.value) - off_cpu_ns(operation);
    if (own_ns >= ALWAYS_NS)
        return !result->sweep.over || result_has_warning(result, "stall") ||
               result_has_warning(result, "unfinished");
    return own_ns >= SHORTEST_NS && !result->sweep.over &&
           own_ns >= stall_floor_ns(result, series_of(result, operation));
}

static void add_operation(char **text, const struct result *result,
                          const struct operation *operation)
{
    int64_t latency_ns = operation->latency_ns.value;
    char *in_directory = same_text(result->target.kind, "directory")
                             ? format("a temporary file in %s", or_empty(result->target.path))
                             : copy_text(result->target.path);
    append_text(text, "%s%s in ", operation->began_before.value ? "over " : "",
                time_words(latency_ns).text);
    struct labels labels = labels_copy(operation->labels);
    if (!labels_get(labels, "backend_type"))
        labels_offer(&labels, "process", operation->process);
    add_place(text, labels, operation->path ? operation->path : in_directory);
    labels_clear(&labels);
    free(in_directory);
    add_cause(text, &operation->waits_ns, latency_ns, operation->kernel_function);
    append_text(text, "%s%s%s.", operation->warmup.value ? ", during the warm-up" : "",
                operation->error ? ", which then failed with " : "", or_empty(operation->error));
    if (off_cpu_ns(operation) > latency_ns / 10)
        append_text(text, " For up to %s of it, iolat was paused or had no CPU.",
                    time_words(off_cpu_ns(operation)).text);
    else if (operation->cpu_wait_ns.known)
        append_text(text, " iolat was not short of CPU, so the wait was for storage.");
}

void find_stuck(const struct result *result, struct warnings *findings)
{
    const struct operation *oldest = NULL;
    size_t count = 0;
    EACH(operation, result->unfinished) {
        if (operation->latency_ns.value < ALWAYS_NS || !is_stall(result, operation))
            continue;
        count++;
        if (!oldest || operation->latency_ns.value > oldest->latency_ns.value)
            oldest = operation;
    }
    if (!oldest)
        return;
    char *text = copy_text("Still stuck");
    if (oldest->time)
        append_text(&text, ", since %.19sZ", oldest->time);
    append_text(&text, ": ");
    add_operation(&text, result, oldest);
    if (count > 1)
        append_text(&text, " At least %zu more had not returned either.", count - 1);
    add_finding(findings, "stuck", text);
}

/* One stall of a disk holds up all that is in flight, in the calls and in the device alike. */
static bool overlap(const struct operation *a, const struct operation *b)
{
    int64_t apart_ns = date_ns(or_empty(b->time)) - date_ns(or_empty(a->time));
    return date_ns(or_empty(a->time)) && date_ns(or_empty(b->time)) &&
           apart_ns < a->latency_ns.value && -apart_ns < b->latency_ns.value &&
           same_text(or_empty(labels_get(a->labels, "host")),
                     or_empty(labels_get(b->labels, "host")));
}

static void tell_listed(const struct result *result, const struct operation *operation, char **text)
{
    if (operation->time)
        append_text(text, ", at %.19sZ", operation->time);
    append_text(text, ": ");
    add_operation(text, result, operation);
}

static void tell_unlisted(const struct result *result, const struct unlisted_stall *stall,
                          char **text)
{
    if (stall->interval) {
        append_text(text, ", which ended in the %s after ",
                    time_words(stall->interval->elapsed_ns).text);
        add_moment(text, result, stall->interval->start_ns, true);
    }
    append_text(text, ": %s%s in ", stall->is_rough ? "about " : "",
                time_words(stall->latency_ns).text);
    add_place(text, stall->series->labels, NULL);
    append_text(text, ".");
}

/* Returns how many it told. Those in the list are the slower, or they would not be there. */
static size_t tell_worst(const struct result *result, struct warnings *findings)
{
    const struct operation *listed[MOST_TOLD];
    size_t count = 0;
    EACH(operation, result->slowest) {
        bool is_new = count < MOST_TOLD && is_stall(result, operation);
        for (size_t i = 0; i < count && is_new; i++)
            is_new = !overlap(listed[i], operation);
        if (is_new)
            listed[count++] = operation;
    }
    struct unlisted_stalls unlisted = unlisted_stalls_of(result, MOST_TOLD - count);
    for (size_t i = 0; i < count + unlisted.count; i++) {
        char *text = copy_text(i ? "Another stall" : "A stall");
        if (i < count)
            tell_listed(result, listed[i], &text);
        else
            tell_unlisted(result, &unlisted.items[i - count], &text);
        if (!i && same_text(result->command, "record"))
            append_text(&text,
                        " A recording cannot tell whether the wait was for storage; a trace can.");
        add_finding(findings, "stall", text);
    }
    free(unlisted.items);
    return count + unlisted.count;
}

/* A commit is counted by its write and its sync, and a device only where no call was seen. */
static uint64_t count_stalled(const struct result *result)
{
    const char *layer = main_layer(result);
    uint64_t count = 0;
    EACH(series, result->series) {
        if (series_is(*series, "io_type", "commit") || !same_text(layer_of(*series), layer) ||
            !holds_a_stall(result, *series))
            continue;
        int64_t floor_ns = stall_floor_ns(result, *series);
        for (struct hist_walk walk = {0}; hist_next((*series)->hist, &walk);)
            count += walk.bucket.low_ns >= floor_ns ? walk.bucket.count : 0;
    }
    return count;
}

void find_stalls(const struct result *result, struct warnings *findings)
{
    size_t told = tell_worst(result, findings);
    uint64_t count = told && !lost_the_cpu(result) ? count_stalled(result) : 0;
    if (count > told)
        append_text(&findings->items[findings->count - 1].message,
                    " In all, at least %" PRIu64 " operations stalled.", count);
}
