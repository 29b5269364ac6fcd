#include "analyse/findings.h"

#include "util/units.h"

#include <inttypes.h>
#include <stdlib.h>

#define STALL_NS (100 * MS)
#define STUCK_NS SECOND

enum cause main_cause(const struct waits *waits)
{
    enum cause most = CAUSES;
    for (enum cause cause = 0; waits && cause < CAUSES; cause++)
        if (waits->ns[cause].value > (most == CAUSES ? 0 : waits->ns[most].value))
            most = cause;
    return most;
}

const char *cause_words(enum cause cause)
{
    static const char *const words[CAUSES] = {
        [CAUSE_RUNNING] = "running on a CPU",
        [CAUSE_RUN_QUEUE] = "waiting for a CPU",
        [CAUSE_DEVICE] = "waiting for the device",
        [CAUSE_JOURNAL] = "waiting for the file system's journal",
        [CAUSE_LOCK] = "waiting for a lock",
        [CAUSE_THROTTLE] = "throttled, for dirty pages or by a control group",
        [CAUSE_MEMORY] = "reclaiming memory",
        [CAUSE_FROZEN] = "with the file system frozen",
        [CAUSE_SERVER] = "waiting for the file system's server",
        [CAUSE_OTHER] = "for a reason that is not known",
    };
    return words[cause];
}

const char *layer_of(const struct series *series)
{
    return series_is(series, "layer", "device") ? "device" : "call";
}

bool has_findings(const struct result *result)
{
    return same_text(result->command, "trace") || same_text(result->command, "record");
}

static bool is_in_layer(const struct series *series, const char *layer)
{
    return same_text(layer_of(series), layer) && !labels_get(series->labels, "measure");
}

static int by_time(const void *left, const void *right)
{
    const struct series *pair[] = {*(struct series *const *)left, *(struct series *const *)right};
    int ranks[2];
    for (size_t i = 0; i < 2; i++)
        ranks[i] = series_is(pair[i], "layer", "device") + series_is(pair[i], "measure", "queued");
    int64_t a = pair[0]->hist->summary.sum_ns;
    int64_t b = pair[1]->hist->summary.sum_ns;
    return ranks[0] != ranks[1] ? ranks[0] - ranks[1] : (a < b) - (a > b);
}

void order_by_time(struct series_list list)
{
    if (list.count)
        qsort(list.items, list.count, sizeof(struct series *), by_time);
}

int64_t time_in_layer(const struct result *result, const char *layer)
{
    int64_t total_ns = 0;
    EACH(series, result->series)
        if (is_in_layer(*series, layer))
            total_ns += min64((*series)->hist->summary.sum_ns, INT64_MAX - total_ns);
    return total_ns;
}

static void add_place(char **text, struct labels labels, const char *path)
{
    const char *object = path ? path : labels_get(labels, "file");
    const char *who = labels_get(labels, "backend_type");
    object = object ? object : labels_get(labels, "object");
    who = who ? who : labels_get(labels, "process");
    append_text(text, "%s", or_empty(labels_get(labels, "io_type")));
    if (object)
        append_text(text, " of %s", object);
    if (who && !path)
        append_text(text, " by %s", who);
    if (labels_get(labels, "device"))
        append_text(text, " on %s", labels_get(labels, "device"));
}

static void add_cause(char **text, const struct waits *waits, int64_t total_ns,
                      const char *function)
{
    enum cause cause = main_cause(waits);
    if (cause != CAUSES)
        append_text(text, ", %.0f%% of it %s",
                    100 * (double)waits->ns[cause].value / (double)max64(total_ns, 1),
                    cause_words(cause));
    if (cause == CAUSE_OTHER && function)
        append_text(text, ", in %s", function);
    append_text(text, ".");
}

static void add_finding(struct result *result, const char *code, char *message)
{
    APPEND(result->findings, (struct warning){.code = copy_text(code), .message = message});
}

static void find_operation(struct result *result, const char *code, char *text,
                           const struct operation *operation)
{
    append_text(&text, "%s%s in ", operation->began_before.value ? "over " : "",
                time_words(operation->latency_ns.value).text);
    add_place(&text, operation->labels, operation->path);
    add_cause(&text, &operation->waits_ns, operation->latency_ns.value, operation->kernel_function);
    add_finding(result, code, text);
}

/* A stack's levels serve the same operations, so their times have no sum. */
static void find_time(struct result *result, const char *layer)
{
    const struct series *most = NULL;
    EACH(series, result->series)
        if (is_in_layer(*series, layer) &&
            (*series)->hist->summary.sum_ns > (most ? most->hist->summary.sum_ns : 0))
            most = *series;
    if (!most)
        return;
    iolat_summary summary = most->hist->summary;
    char *text = format("The most time, %s, went to ", time_words(summary.sum_ns).text);
    add_place(&text, most->labels, NULL);
    bool has_tail = iolat_percentile_supported(summary.count, 99);
    append_text(&text, " (%s %s)", has_tail ? "p99" : "max",
                time_words(hist_percentile(most->hist, has_tail ? 99 : 100)).text);
    add_cause(&text, most->waits, summary.sum_ns, NULL);
    add_finding(result, "time", text);
}

void findings_make(struct result *result)
{
    if (!has_findings(result))
        return;
    shape_clear(&warnings_shape, &result->findings);
    const struct operation *oldest = result->unfinished.count ? result->unfinished.items : NULL;
    const struct operation *slowest = result->slowest.count ? result->slowest.items : NULL;
    if (oldest && oldest->latency_ns.value >= STUCK_NS)
        find_operation(result, "stuck", copy_text("Still stuck: "), oldest);
    find_time(result, time_in_layer(result, "call") ? "call" : "device");
    if (slowest && slowest->latency_ns.value >= STALL_NS)
        find_operation(result, "stall",
                       format("The worst stall, at %.19sZ: ", or_empty(slowest->time)), slowest);

    uint64_t errors[2] = {0};
    EACH(series, result->series)
        errors[same_text(layer_of(*series), "call")] += (*series)->errors;
    if (errors[0] || errors[1])
        add_finding(result, "errors",
                    format("Failed: %" PRIu64 " of the %s.", errors[1] ? errors[1] : errors[0],
                           errors[1] ? "calls" : "devices' operations"));
    if (!result->findings.count && same_text(result->command, "trace") &&
        !result_has_warning(result, "nothing-selected"))
        add_finding(result, "idle", copy_text("No operation on storage ended during the trace."));
}
