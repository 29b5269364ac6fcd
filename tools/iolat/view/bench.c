/* The section "bench", as text. */
#include "util/units.h"
#include "view/text.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    NAME_COLUMNS = 14,
    COST_COLUMNS = 18
};

static void print_cost(FILE *out, const struct bucket_cost *cost)
{
    bool utf8 = terminal_flags(out) & IOLAT_TEXT_UTF8;
    double spread_ns = (cost->upper_quartile_ns.value - cost->lower_quartile_ns.value) / 2;
    char *text = format("%.2f %s%.2f", cost->ns.value, utf8 ? "±" : "+-", spread_ns);
    print_cell(out, COST_COLUMNS, cost->ns.known ? text : "-");
    free(text);
}

static void print_loop_table(FILE *out, const struct bench_facts *section, size_t loop,
                             const char *about)
{
    static const char *const inputs[] = {"constant", "uniform", "two-humped"};
    fprintf(out, "\n%s, less an empty loop's %.2f\n", about,
            section->empty_loop_ns.loops[loop].value);
    fprintf(out, "  %-*s %7s", NAME_COLUMNS, "function", "buckets");
    for (size_t i = 0; i < LENGTH(inputs); i++)
        print_cell(out, COST_COLUMNS, inputs[i]);
    fputc('\n', out);

    EACH(variant, section->variants) {
        fputs("  ", out);
        print_cell(out, -NAME_COLUMNS, or_empty(variant->name));
        fprintf(out, " %7" PRId64, variant->buckets.value);
        for (size_t i = 0; i < LENGTH(inputs); i++)
            print_cost(out, &variant->loops[loop].inputs[i]);
        fputc('\n', out);
    }
}

static void print_answers(FILE *out, struct bucket_functions variants)
{
    size_t right = 0;
    fputs("answers, checked around every edge and up to the largest int64\n", out);
    EACH(variant, variants) {
        if (variant->wrong_from_ns.known)
            print_paragraph(out, "  ", "%s goes wrong at %s, which it counts in bucket %" PRId64,
                            or_empty(variant->name),
                            time_words_for(out, variant->wrong_from_ns.value).text,
                            variant->wrong_bucket.value);
        else
            right++;
    }
    fprintf(out, "  the other %zu functions are right throughout\n", right);
}

static void print_buckets(FILE *out, const struct bench_facts *section)
{
    print_answers(out, section->variants);
    if (!section->empty_loop_ns.loops[0].known)
        return;
    print_loop_table(out, section, 0, "throughput: ns to bucket and count a value");
    print_loop_table(out, section, 1, "latency: ns to bucket a value that waits for the last");
    fputc('\n', out);
    print_paragraph(out, "",
                    "Medians of %" PRId64 " interleaved rounds, with half the interquartile range. "
                    "iolat's throughput is that of iolat_hist_record, which also keeps the sum, "
                    "the minimum and the maximum.",
                    section->rounds.value);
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

static void print_size(FILE *out, const struct read_size *size)
{
    fprintf(out, "cached reads of %s, which take %.0f ns untimed\n",
            size_words(size->block_size.value).text, size->untimed_ns.value);
    fprintf(out, "  %-20s %9s %8s  %s\n", "timed with", "added ns", "added %", "95% interval, ns");
    EACH(method, size->methods) {
        bool lost = method->lost_in_noise.value;
        char *interval = format("%+.1f to %+.1f", method->low_ns.value, method->high_ns.value);
        fputs("  ", out);
        print_cell(out, -20, describe_method(or_empty(method->name)));
        fprintf(out, " %+9.1f %+8.2f  %-*s%s\n", method->added_ns.value,
                method->added_percent.value, lost ? 22 : 0, interval, lost ? " lost in noise" : "");
        free(interval);
    }
    fputc('\n', out);
}

static void print_overhead(FILE *out, const struct bench_facts *section)
{
    EACH(size, section->sizes)
        print_size(out, size);
    if (section->sizes.count)
        print_paragraph(out, "",
                        "Medians of %" PRId64 " interleaved rounds. Totals only is what "
                        "track_io_timing does: two calls of clock_gettime and a sum. The "
                        "pg_stat_io_histogram proposal adds 16 buckets to that.",
                        section->rounds.value);
    else
        fputs("There were too few good rounds to compare the methods.\n", out);
}

void print_bench_section(FILE *out, const struct result *result)
{
    const struct bench_facts *section = &result->bench;
    if (!shape_is_known(&bench_shape, section))
        return;
    fputc('\n', out);
    if (strcmp(or_empty(section->name), "buckets") == 0)
        print_buckets(out, section);
    else
        print_overhead(out, section);
}
