#include "view/text.h"

#include "util/units.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

void line_add_labels(struct line *line, const json_t *labels)
{
    const char *name;
    json_t *value;
    if (json_object_get(labels, "io_type"))
        line_add(line, "%s", get_text(labels, "io_type"));
    json_object_foreach((json_t *)labels, name, value)
        if (strcmp(name, "io_type") != 0)
            line_add(line, "%s=%s", name, get_text(labels, name));
}

void line_add_summary(struct line *line, const iolat_hist *hist, int64_t elapsed_ns)
{
    static const double percents[] = {50, 99, 99.9};
    iolat_summary summary = iolat_hist_summary(hist);
    line_add(line, "%" PRIu64 " op%s", summary.count, summary.count == 1 ? "" : "s");
    if (summary.count == 0)
        return;
    if (elapsed_ns > 0)
        line_add(line, "%s/s", number_words((double)summary.count * 1e9 / (double)elapsed_ns).text);
    line_add(line, "min %s%s", summary.extremes_are_bounds ? ">= " : "",
             time_words_for(line->out, summary.min_ns).text);
    for (size_t i = 0; i < LENGTH(percents); i++)
        if (iolat_percentile_supported(summary.count, percents[i]))
            line_add(line, "p%g %s", percents[i],
                     time_words_for(line->out, hist_percentile(hist, percents[i])).text);
    line_add(line, "max %s%s", summary.extremes_are_bounds ? "<= " : "",
             time_words_for(line->out, summary.max_ns).text);
    if (summary.backward_steps)
        line_add(line, "%" PRIu64 " backward clock steps", summary.backward_steps);
}

static void print_heading(FILE *out, const struct series *series)
{
    struct line line = line_begin(out, 0);
    size_t index;
    json_t *part;
    /* A description says more than the name of the part. */
    json_t *labels = must(json_copy(series->labels));
    if (json_array_size(series->description))
        json_object_del(labels, "part");
    line_add_labels(&line, labels);
    json_decref(labels);
    json_array_foreach(series->description, index, part)
        if (json_is_string(part))
            line_add(&line, "%s", json_string_value(part));
    if (series->elapsed_ns >= SECOND)
        line_add(&line, "%.1f s", (double)series->elapsed_ns / 1e9);
    else if (series->elapsed_ns > 0)
        line_add(&line, "%s", time_words_for(out, series->elapsed_ns).text);
    line_end(&line);
}

static void print_errors(FILE *out, const struct series *series)
{
    struct line line = line_begin(out, 2);
    const char *name;
    json_t *count;
    line_add(&line, "%" PRIu64 " failed, not in the histogram", series->errors);
    json_object_foreach(series->errors_by_errno, name, count)
        line_add(&line, "%s %lld", name, json_integer_value(count));
    line_end(&line);
}

void print_series(FILE *out, const struct series *series, iolat_ranges ranges)
{
    print_heading(out, series);
    if (iolat_hist_count(series->hist)) {
        unsigned flags = terminal_flags(out);
        size_t size = iolat_format_table(NULL, 0, series->hist, ranges, flags) + 1;
        char *table = must(malloc(size));
        iolat_format_table(table, size, series->hist, ranges, flags);
        fputs(table, out);
        free(table);
    }
    struct line line = line_begin(out, 2);
    line_add_summary(&line, series->hist, series->elapsed_ns);
    line_end(&line);
    if (series->errors)
        print_errors(out, series);
}

void print_warning(FILE *out, const json_t *warning)
{
    print_paragraph(out, "warning: ", "%s: %s", get_text(warning, "code"),
                    get_text(warning, "message"));
}

void print_warnings(FILE *out, const json_t *warnings)
{
    size_t index;
    json_t *warning;
    if (json_array_size(warnings))
        fputc('\n', out);
    json_array_foreach(warnings, index, warning)
        print_warning(out, warning);
}

/* The section is {"outcome": "pass", "fail" or "undecided", "message": ...}. */
static void print_verdict(FILE *out, const json_t *verdict)
{
    if (!verdict)
        return;
    fputc('\n', out);
    print_paragraph(out, "verdict: ", "%s. %s", get_text(verdict, "outcome"),
                    get_text(verdict, "message"));
}

void print_result(FILE *out, const struct result *result, iolat_ranges ranges)
{
    for (size_t i = 0; i < result->series_count; i++) {
        fputs(i ? "\n" : "", out);
        print_series(out, result->series[i], ranges);
    }
    print_run_sections(out, result);
    print_clock_section(out, result);
    print_bench_section(out, result);
    print_registry_section(out, result);
    print_warnings(out, result->warnings);
    if (result->status != RESULT_COMPLETE)
        fprintf(out, "\nstatus: %s\n", result_status_names[result->status]);
    print_verdict(out, json_object_get(result->sections, "verdict"));
}
