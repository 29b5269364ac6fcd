#include "analyse/wording.h"

#include "util/units.h"

#include <stdlib.h>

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

void add_cause(char **text, const struct waits *waits, int64_t total_ns, const char *function)
{
    enum cause cause = main_cause(waits);
    if (cause != CAUSES)
        append_text(text, ", %.0f%% of it %s",
                    100 * (double)waits->ns[cause].value / (double)max64(total_ns, 1),
                    cause_words(cause));
    if (cause == CAUSE_OTHER && function)
        append_text(text, ", in %s", function);
    else if (cause == CAUSE_OTHER)
        append_text(text, " (for asynchronous I/O, it never is)");
}

/* Appends the first of some labels that is there, and takes it out. */
static void add_phrase(char **text, struct labels *rest, const char *word, const char *name,
                       const char *otherwise)
{
    name = labels_get(*rest, name) || !otherwise ? name : otherwise;
    if (or_empty(labels_get(*rest, name))[0])
        append_text(text, " %s %s", word, labels_get(*rest, name));
    labels_remove(rest, name);
}

void add_place(char **text, struct labels labels, const char *path)
{
    struct labels rest = labels_copy(labels);
    const char *type = labels_get(labels, "io_type");
    append_text(text, "%s%s", labels_hold(labels, "layer", "device") ? "the device's " : "",
                type ? type : "I/O");
    if (path) {
        append_text(text, " of %s", path);
        labels_remove(&rest, "file");
        labels_remove(&rest, "object");
    }
    add_phrase(text, &rest, "of", "file", "object");
    add_phrase(text, &rest, "by", "backend_type", "process");
    add_phrase(text, &rest, "on", "device", NULL);
    add_phrase(text, &rest, "on host", "host", NULL);
    const char *opening = " (";
    EACH_LABEL(label, rest) {
        if (same_text(label.name, "io_type") || same_text(label.name, "layer") ||
            same_text(label.name, "measure") || same_text(label.value, "normal"))
            continue;
        append_text(text, "%s%s=%s", opening, label.name, label.value);
        opening = ", ";
    }
    if (opening[0] == ',')
        append_text(text, ")");
    labels_clear(&rest);
}

void add_moment(char **text, const struct result *result, int64_t since_start_ns, bool to_the_ms)
{
    int64_t started_ns = result->started_unix_ns;
    if (started_ns)
        append_text(
            text, "%.*sZ", to_the_ms ? 23 : 19,
            date_words(started_ns + min64(since_start_ns, INT64_MAX - max64(started_ns, 0))).text);
    else if (to_the_ms)
        append_text(text, "%.3f s from the start", (double)since_start_ns / 1e9);
    else
        append_text(text, "%s from the start", time_words(since_start_ns).text);
}

void add_finding(struct warnings *findings, const char *code, char *message)
{
    APPEND(*findings, (struct warning){.code = copy_text(code), .message = message});
}
