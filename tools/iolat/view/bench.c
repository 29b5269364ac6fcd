/* The section "bench", as text. */
#include "util/units.h"
#include "view/text.h"

#include <inttypes.h>
#include <string.h>

enum {
    NAME_COLUMNS = 14,
    COST_COLUMNS = 18
};

static void print_cost(FILE *out, const json_t *cost)
{
    bool utf8 = terminal_flags(out) & IOLAT_TEXT_UTF8;
    double spread_ns =
        (get_number(cost, "upper_quartile_ns") - get_number(cost, "lower_quartile_ns")) / 2;
    char *text = format("%.2f %s%.2f", get_number(cost, "ns"), utf8 ? "±" : "+-", spread_ns);
    print_cell(out, COST_COLUMNS, cost ? text : "-");
    free(text);
}

static void print_loop_table(FILE *out, const json_t *section, const char *loop, const char *about)
{
    static const char *const inputs[] = {"constant", "uniform", "two-humped"};
    fprintf(out, "\n%s: ns %s, less an empty loop's %.2f\n", loop, about,
            get_number(json_object_get(section, "empty_loop_ns"), loop));
    fprintf(out, "  %-*s %7s", NAME_COLUMNS, "function", "buckets");
    for (size_t i = 0; i < LENGTH(inputs); i++)
        print_cell(out, COST_COLUMNS, inputs[i]);
    fputc('\n', out);

    size_t index;
    json_t *variant;
    json_array_foreach(json_object_get(section, "variants"), index, variant) {
        fputs("  ", out);
        print_cell(out, -NAME_COLUMNS, get_text(variant, "name"));
        fprintf(out, " %7" PRId64, get_integer(variant, "buckets"));
        for (size_t i = 0; i < LENGTH(inputs); i++)
            print_cost(out, json_object_get(json_object_get(variant, loop), inputs[i]));
        fputc('\n', out);
    }
}

static void print_answers(FILE *out, const json_t *variants)
{
    size_t right = 0;
    size_t index;
    json_t *variant;
    fputs("answers, checked around every edge and up to the largest int64\n", out);
    json_array_foreach(variants, index, variant) {
        if (json_object_get(variant, "wrong_from_ns"))
            print_paragraph(out, "  ", "%s goes wrong at %s, which it counts in bucket %" PRId64,
                            get_text(variant, "name"),
                            time_words_for(out, get_integer(variant, "wrong_from_ns")).text,
                            get_integer(variant, "wrong_bucket"));
        else
            right++;
    }
    fprintf(out, "  the other %zu functions are right throughout\n", right);
}

static void print_buckets(FILE *out, const json_t *section)
{
    print_answers(out, json_object_get(section, "variants"));
    if (!json_object_get(section, "empty_loop_ns"))
        return;
    print_loop_table(out, section, "throughput", "to bucket and count a value");
    print_loop_table(out, section, "latency", "to bucket a value that waits for the last");
    fputc('\n', out);
    print_paragraph(out, "",
                    "Medians of %" PRId64 " interleaved rounds, with half the interquartile range. "
                    "iolat's throughput is that of iolat_hist_record, which also keeps the sum, "
                    "the minimum and the maximum.",
                    get_integer(section, "rounds"));
}

static const char *describe_method(const char *name)
{
    static const char *const descriptions[][2] = {{"control", "no timing (control)"},
                                                  {"totals", "totals only"},
                                                  {"proposal", "the proposal"}};
    for (size_t i = 0; i < LENGTH(descriptions); i++)
        if (strcmp(name, descriptions[i][0]) == 0)
            return descriptions[i][1];
    return name;
}

static void print_size(FILE *out, const json_t *size)
{
    fprintf(out, "cached reads of %s, which take %.0f ns untimed\n",
            size_words(get_integer(size, "block_size")).text, get_number(size, "untimed_ns"));
    fprintf(out, "  %-20s %9s %8s  %s\n", "timed with", "added ns", "added %", "95% interval, ns");
    size_t index;
    json_t *method;
    json_array_foreach(json_object_get(size, "methods"), index, method) {
        bool lost = json_is_true(json_object_get(method, "lost_in_noise"));
        char *interval =
            format("%+.1f to %+.1f", get_number(method, "low_ns"), get_number(method, "high_ns"));
        fputs("  ", out);
        print_cell(out, -20, describe_method(get_text(method, "name")));
        fprintf(out, " %+9.1f %+8.2f  %-*s%s\n", get_number(method, "added_ns"),
                get_number(method, "added_percent"), lost ? 22 : 0, interval,
                lost ? " lost in noise" : "");
        free(interval);
    }
    fputc('\n', out);
}

static void print_overhead(FILE *out, const json_t *section)
{
    size_t index;
    json_t *size;
    json_array_foreach(json_object_get(section, "sizes"), index, size)
        print_size(out, size);
    if (index)
        print_paragraph(out, "",
                        "Medians of %" PRId64 " interleaved rounds. Totals only is what "
                        "track_io_timing does: two calls of clock_gettime and a sum. The "
                        "pg_stat_io_histogram proposal adds 16 buckets to that.",
                        get_integer(section, "rounds"));
    else
        fputs("There were too few good rounds to compare the methods.\n", out);
}

void print_bench_section(FILE *out, const struct result *result)
{
    const json_t *section = json_object_get(result->sections, "bench");
    if (!section)
        return;
    fputs(result->series_count ? "\n" : "", out);
    if (strcmp(get_text(section, "name"), "buckets") == 0)
        print_buckets(out, section);
    else
        print_overhead(out, section);
}
