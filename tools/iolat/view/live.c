#include "view/live.h"

#include "analyse/method.h"
#include "analyse/steps.h"
#include "analyse/wording.h"
#include "util/terminal.h"
#include "util/units.h"

#include <inttypes.h>
#include <stdlib.h>

/* Its labels' values, to free. A run's part and measure are the same on every line. */
static char *name_of(struct labels labels)
{
    char *name = copy_text(labels_get(labels, "io_type"));
    EACH_LABEL(label, labels)
        if (!same_text(label.name, "io_type") && !same_text(label.name, "part") &&
            !same_text(label.name, "measure") &&
            !(same_text(label.name, "layer") && same_text(label.value, "call")))
            append_text(&name, "%s%s%s%s", name ? dot_separator() : "",
                        setting_named(label.name) ? label.name : "",
                        setting_named(label.name) ? "=" : "", label.value);
    return name ? name : copy_text("(no labels)");
}

static void print_interval(FILE *out, const struct series *series, const struct series *gained)
{
    if (would_block(out))
        return;
    iolat_summary summary = gained ? gained->hist->summary : (iolat_summary){0};
    char *name = name_of(series->labels);
    progress_clear();
    struct line line = line_begin(out, 0);
    line_add(&line, "%.19sZ %s", date_words(wall_clock_ns()).text, name);
    line_add(&line, "%" PRIu64 " op%s", summary.count, summary.count == 1 ? "" : "s");
    if (summary.count == 1)
        line_add(&line, "%s", time_words_for(out, summary.sum_ns).text);
    if (summary.count > 1) {
        line_add(&line, "p50 %s", time_words_for(out, hist_percentile(gained->hist, 50)).text);
        line_add(&line, "max %s", time_words_for(out, summary.max_ns).text);
    }
    if (gained && gained->errors)
        line_add(&line, "%" PRIu64 " failed", gained->errors);
    line_end(&line);
    fflush(out);
    free(name);
}

void print_intervals(FILE *out, const struct result *now, const struct result *change,
                     int64_t seen_ns, bool also_idle)
{
    EACH(item, now->series) {
        const struct series *series = *item;
        const struct series *gained = result_find(change, series->labels);
        bool is_aside =
            labels_get(series->labels, "measure") && !series_is(series, "measure", "response");
        if ((gained || (also_idle && series->to_ns > seen_ns)) && !is_aside &&
            !is_part_of_commit(now, series))
            print_interval(out, series, gained);
    }
}

void print_progress(const char *activity, double share, int64_t done, bool done_is_bytes)
{
    char *detail = done_is_bytes ? copy_text(size_words(done).text)
                   : done        ? format("%s ops", number_words((double)done).text)
                                 : NULL;
    progress_show(activity, share, or_empty(detail));
    free(detail);
}

bool print_stuck(const struct operation *oldest, int64_t in_flight)
{
    if (would_block(stderr))
        return false;
    char *text = name_of(oldest->labels);
    if (oldest->path && !labels_get(oldest->labels, "file"))
        append_text(&text, " of %s", oldest->path);
    if (oldest->size.value && oldest->offset.known)
        append_text(&text, " at offset %" PRId64, oldest->offset.value);
    if (oldest->pid.value)
        append_text(&text, " in %s[%" PRId64 "]", or_empty(oldest->process), oldest->pid.value);
    append_text(&text, " stuck for %s%s", oldest->began_before.value ? "over " : "",
                time_words_for(stderr, oldest->latency_ns.value).text);
    enum cause cause = main_cause(&oldest->waits_ns);
    if (cause != CAUSES)
        append_text(&text, ", %s", cause_words(cause));
    if (oldest->kernel_function)
        append_text(&text, " (%s)", oldest->kernel_function);
    if (in_flight > 1)
        append_text(&text, ", the oldest of %" PRId64 " in flight", in_flight);
    fail(0, "%s", text);
    free(text);
    return true;
}
