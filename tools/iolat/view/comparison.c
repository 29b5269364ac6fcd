#include "view/comparison.h"

#include "util/units.h"
#include "view/shared_table.h"
#include "view/text.h"

#include <inttypes.h>
#include <math.h>

/* Returns the columns that it took. Any count above zero leaves a mark. */
static int print_bar(FILE *out, double columns)
{
    bool utf8 = terminal_flags(out) & IOLAT_TEXT_UTF8;
    int whole = (int)(columns + 0.5);
    for (int i = 0; i < whole; i++)
        fputs(utf8 ? "█" : "#", out);
    if (whole == 0 && columns > 0)
        fputs(utf8 ? "▏" : "|", out);
    return whole ? whole : columns > 0;
}

static void print_share(FILE *out, uint64_t count, double share)
{
    if (count && share < 0.00005)
        fprintf(out, " %6s", "<0.01");
    else
        fprintf(out, " %6.2f", share * 100);
}

/* Bars show shares, on one scale, so that runs of different lengths look alike. */
static void print_histograms(FILE *out, const struct pair *pair, iolat_ranges ranges)
{
    struct shared_rows shared;
    share_rows(pair, ranges, &shared);
    double totals[2];
    double tallest = 1e-9;
    int label_columns = 13;
    int count_columns = 7;
    for (size_t side = 0; side < 2; side++) {
        totals[side] = fmax(1, (double)pair->series[side]->hist->summary.count);
        count_columns = (int)max64(count_columns, snprintf(NULL, 0, "%.0f", totals[side]));
        for (size_t i = 0; i < shared.count; i++) {
            tallest = fmax(tallest, (double)shared.counts[side][i] / totals[side]);
            label_columns = (int)max64(
                label_columns, (int64_t)iolat_format_range(NULL, 0, shared.rows[i], ranges));
        }
    }
    int bar_columns = (int)max64(1, (TERMINAL_COLUMNS - 2 - label_columns) / 2 - count_columns - 9);
    const char *micro = terminal_flags(out) & IOLAT_TEXT_UTF8 ? "µs" : "us";
    fprintf(out, "  latency (%s)%*s %*s %6s %*s %*s %6s\n",
            ranges == IOLAT_RANGES_NS ? "ns" : micro, label_columns - 12, "", count_columns,
            "A count", "%", bar_columns, "", count_columns, "B count", "%");
    for (size_t i = 0; i < shared.count; i++) {
        char label[IOLAT_LABEL_SIZE];
        iolat_format_range(label, sizeof label, shared.rows[i], ranges);
        fprintf(out, "  %-*s", label_columns, label);
        int owed = 0;
        for (size_t side = 0; side < 2; side++) {
            uint64_t count = shared.counts[side][i];
            fprintf(out, "%*s %*" PRIu64, owed, "", count_columns, count);
            print_share(out, count, (double)count / totals[side]);
            fputs(count || !side ? " " : "", out);
            owed =
                bar_columns - print_bar(out, (double)count / totals[side] / tallest * bar_columns);
        }
        fputc('\n', out);
    }
}

static void print_pair(FILE *out, const struct pair *pair, iolat_ranges ranges)
{
    fputc('\n', out);
    struct line line = line_begin(out, 0);
    line_add_labels(&line, pair->series[0]->labels, NULL);
    line_end(&line);
    if (pair_has_histograms(pair))
        print_histograms(out, pair, ranges);
    else
        fputs("  no histogram: a percentile is shown only where it is known closely\n", out);
    struct table table = pair_table(pair, terminal_flags(out));
    fputc('\n', out);
    print_table(out, &table);
    table_clear(&table);
}

void print_comparison(FILE *out, const struct comparison *comparison, iolat_ranges ranges)
{
    for (size_t i = 0; i < 2; i++) {
        const struct side *side = comparison->sides[i];
        struct line line = line_begin(out, 0);
        line_add(&line, "%s: %s", i ? "B" : "A", side->name);
        if (side->runs > 1)
            line_add(&line, "%zu runs", side->runs);
        if (side->sum->started_unix_ns)
            line_add(&line, "%.19sZ", date_words(side->sum->started_unix_ns).text);
        line_end(&line);
    }
    fputc('\n', out);
    print_findings(out, comparison->notes);
    EACH(pair, comparison->pairs)
        print_pair(out, pair, ranges);
    print_ending(out, comparison->notes);
}
