/* The section "bench", as tables. */
#include "analyse/table.h"

#include <inttypes.h>

static void add_cost(struct table *table, const struct bucket_cost *cost, unsigned flags)
{
    double spread_ns = (cost->upper_quartile_ns.value - cost->lower_quartile_ns.value) / 2;
    if (cost->ns.known)
        table_add(table, "%.2f %s%.2f", cost->ns.value, flags & IOLAT_TEXT_UTF8 ? "±" : "+-",
                  spread_ns);
    else
        table_add(table, "-");
}

static struct table loop_table(const struct bench_facts *section, size_t loop, unsigned flags)
{
    static const char *const titles[BENCH_LOOPS] = {
        "throughput: ns to bucket and count a value",
        "latency: ns to bucket a value that waits for the last"};
    struct table table =
        table_new(format("%s, less an empty loop's %.2f", titles[loop],
                         section->empty_loop_ns.loops[loop].value),
                  COLUMNS({"function", -14, NULL}, {"buckets", 8, NULL}, {"constant", 18, NULL},
                          {"uniform", 18, NULL}, {"two-humped", 18, NULL}));
    EACH(variant, section->variants) {
        table_add(&table, "%s", or_empty(variant->name));
        table_add(&table, "%" PRId64, variant->buckets.value);
        for (size_t i = 0; i < BENCH_INPUTS; i++)
            add_cost(&table, &variant->loops[loop].inputs[i], flags);
    }
    return table;
}

static struct table answers_list(struct bucket_functions variants, unsigned flags)
{
    struct table list = table_new(
        copy_text("answers, checked around every edge and up to the largest int64"), NULL);
    size_t right = 0;
    EACH(variant, variants) {
        right += !variant->wrong_from_ns.known;
        if (!variant->wrong_from_ns.known)
            continue;
        table_add(&list, "%s", "");
        table_add(&list, "%s goes wrong at %s, which it counts in bucket %" PRId64,
                  or_empty(variant->name), time_words_in(flags, variant->wrong_from_ns.value).text,
                  variant->wrong_bucket.value);
    }
    table_add(&list, "%s", "");
    table_add(&list, "the other %zu functions are right throughout", right);
    return list;
}

static struct tables buckets_tables(const struct bench_facts *section, unsigned flags)
{
    struct tables tables = {0};
    APPEND(tables, answers_list(section->variants, flags));
    if (!section->empty_loop_ns.loops[0].known)
        return tables;
    for (size_t loop = 0; loop < BENCH_LOOPS; loop++)
        APPEND(tables, loop_table(section, loop, flags));
    char *note =
        format("Medians of %" PRId64 " interleaved rounds, with half the interquartile range. "
               "iolat's throughput is that of iolat_hist_record, which also keeps the sum, "
               "the minimum and the maximum.",
               section->rounds.value);
    APPEND(tables, (struct table){.note = note});
    return tables;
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

static struct table size_table(const struct read_size *size)
{
    struct table table =
        table_new(format("cached reads of %s, which take %.0f ns untimed",
                         size_words(size->block_size.value).text, size->untimed_ns.value),
                  COLUMNS({"timed with", -20, NULL}, {"added ns", 10, NULL}, {"added %", 9, NULL},
                          {"95% interval, ns", -21, NULL}, {"", -1, NULL}));
    EACH(method, size->methods) {
        table_add(&table, "%s", describe_method(or_empty(method->name)));
        table_add(&table, "%+.1f", method->added_ns.value);
        table_add(&table, "%+.2f", method->added_percent.value);
        table_add(&table, "%+.1f to %+.1f", method->low_ns.value, method->high_ns.value);
        table_add(&table, "%s", method->lost_in_noise.value ? "lost in noise" : "");
    }
    return table;
}

static struct tables overhead_tables(const struct bench_facts *section)
{
    struct tables tables = {0};
    EACH(size, section->sizes)
        APPEND(tables, size_table(size));
    char *note = section->sizes.count
                     ? format("Medians of %" PRId64 " interleaved rounds. Totals only is what "
                              "track_io_timing does: two calls of clock_gettime and a sum. The "
                              "pg_stat_io_histogram proposal adds 16 buckets to that.",
                              section->rounds.value)
                     : copy_text("There were too few good rounds to compare the methods.");
    APPEND(tables, (struct table){.note = note});
    return tables;
}

struct tables bench_tables(const struct result *result, unsigned flags)
{
    const struct bench_facts *section = &result->bench;
    if (!shape_is_known(&bench_shape, section))
        return (struct tables){0};
    return same_text(section->name, "buckets") ? buckets_tables(section, flags)
                                               : overhead_tables(section);
}
