/* What only a trace's or a recording's report has: its heading, and time by cause. */
#include "analyse/findings.h"
#include "util/units.h"
#include "view/text.h"

static void add_subject(struct line *line, const struct result *result)
{
    int64_t elapsed_ns = result->trace.elapsed_ns.value;
    const char *subject =
        result->program.arguments.count ? result->program.arguments.items[0] : "recordings";
    if (same_text(result->command, "trace"))
        subject = result->trace.subject ? result->trace.subject : "traces";
    else
        EACH(series, result->series)
            elapsed_ns = max64(elapsed_ns, (*series)->elapsed_ns);
    line_add(line, "%s", or_empty(subject));
    if (elapsed_ns)
        line_add(line, "%.1f s", (double)elapsed_ns / 1e9);
}

void print_program_heading(FILE *out, const struct result *result)
{
    int64_t waited_ns = time_in_layer(result, "call");
    struct line line = line_begin(out, 0);
    add_subject(&line, result);
    if (waited_ns)
        line_add(&line, "%s in calls on storage", time_words_for(out, waited_ns).text);
    if (result_has_warning(result, PARTIAL_COVERAGE))
        line_add(&line, "PARTIAL");
    if (result_lost(result).value)
        line_add(&line, "INCOMPLETE");
    line_end(&line);
    fputc('\n', out);
}

void print_waits(FILE *out, const struct waits *waits, int indent, const char *function)
{
    struct waits left = *waits;
    struct line line = line_begin(out, indent);
    int64_t most_ns = 0;
    for (enum cause cause;
         (cause = main_cause(&left)) != CAUSES && left.ns[cause].value >= most_ns / 100;
         left.ns[cause].value = 0) {
        most_ns = max64(most_ns, left.ns[cause].value);
        line_add(&line, "%s %s", waits_shape.fields[cause].name,
                 time_words_for(out, left.ns[cause].value).text);
    }
    if (function)
        line_add(&line, "in %s", function);
    line_end(&line);
}
