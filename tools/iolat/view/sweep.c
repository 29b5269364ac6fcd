/* A sweep's report: for each curve, a row a step and a small picture. */
#include "analyse/steps.h"
#include "util/units.h"
#include "view/text.h"

#include <math.h>
#include <stdlib.h>

enum {
    PLOT_ROWS = 8,
    PLOT_COLUMNS = 60,
    AXIS_COLUMNS = 9
};

static struct words value_words(const struct result *result, double value)
{
    return same_text(result->sweep.over, "block_size") ? size_words((int64_t)value)
                                                       : number_words(value);
}

/* The phrases that all steps share. */
static void print_heading(FILE *out, const struct result *result, struct steps steps)
{
    fputc('\n', out);
    struct line line = line_begin(out, 0);
    line_add(&line, "sweep over %s", result->sweep.over);
    EACH(phrase, steps.items->first->description) {
        bool shared = true;
        EACH(step, steps)
            shared &= texts_hold(step->first->description, *phrase);
        if (shared)
            line_add(&line, "%s", *phrase);
    }
    line_end(&line);
}

/* The operations in flight bound the latency of a step that runs flat out, so it shows none. */
static void print_row(FILE *out, const struct result *result, const struct sweep_step *step)
{
    static const double percents[] = {50, 99, 99.9};
    const char *part = labels_get(step->labels, "part");
    print_cell(out, 10, step->value > 0 ? value_words(result, step->value).text : "flat out");
    print_cell(out, 10, number_words(step->per_s).text);
    print_cell(out, 8, megabyte_words(step->bytes_per_s).text);
    for (size_t i = 0; i < LENGTH(percents); i++)
        print_cell(out, 9,
                   step->value > 0 &&
                           iolat_percentile_supported(step->hist->summary.count, percents[i])
                       ? time_words_for(out, hist_percentile(step->hist, percents[i])).text
                       : "-");
    if (step->neighbour_bytes_per_s > 0)
        print_cell(out, 12, megabyte_words(step->neighbour_bytes_per_s).text);
    const char *note = NULL;
    if (part)
        note = same_text(part, "again") ? "at the end" : "at first";
    else if (step->fell_behind)
        note = "fell behind";
    fprintf(out, "%s%s\n", note ? "  " : "", or_empty(note));
}

static bool is_plotted(const struct sweep_step *step, double percent)
{
    return step->value > 0 && !labels_get(step->labels, "part") &&
           iolat_percentile_supported(step->hist->summary.count, percent);
}

/* Latency is on a logarithmic scale. Rates are on a linear one, and other steps double. */
static void print_plot(FILE *out, const struct result *result, struct steps curve)
{
    static const struct {
        double percent;
        char mark;
    } lines[] = {{50, '.'}, {99, '*'}};
    bool linear = same_text(result->sweep.over, "rate");
    double least = INFINITY, most = 0, low_ns = INFINITY, high_ns = 0;
    size_t points = 0;
    EACH(step, curve) {
        if (!is_plotted(step, 50))
            continue;
        points++;
        least = linear ? 0 : fmin(least, step->value);
        most = fmax(most, step->value);
        low_ns = fmin(low_ns, fmax(1, (double)hist_percentile(step->hist, 50)));
        high_ns =
            fmax(high_ns, (double)hist_percentile(step->hist, is_plotted(step, 99) ? 99 : 50));
    }
    if (points < 3 || most <= least)
        return;
    high_ns = fmin(fmax(high_ns, 2 * low_ns), 0x1p62);

    char cells[PLOT_ROWS][PLOT_COLUMNS];
    int lengths[PLOT_ROWS] = {0};
    memset(cells, ' ', sizeof cells);
    for (size_t i = 0; i < LENGTH(lines); i++) {
        EACH(step, curve) {
            if (!is_plotted(step, lines[i].percent))
                continue;
            double across =
                linear ? step->value / most : log(step->value / least) / log(most / least);
            double up = log((double)hist_percentile(step->hist, lines[i].percent) / low_ns) /
                        log(high_ns / low_ns);
            long row = lround(fmin(1, fmax(0, up)) * (PLOT_ROWS - 1));
            long column = lround(fmin(1, fmax(0, across)) * (PLOT_COLUMNS - 1));
            cells[row][column] = lines[i].mark;
            lengths[row] = (int)max64(lengths[row], column + 1);
        }
    }
    fputc('\n', out);
    for (int row = PLOT_ROWS - 1; row >= 0; row--) {
        double ns = low_ns * pow(high_ns / low_ns, (double)row / (PLOT_ROWS - 1));
        print_cell(out, AXIS_COLUMNS, time_words_for(out, (int64_t)fmin(ns, 0x1p62)).text);
        fprintf(out, " |%.*s\n", lengths[row], cells[row]);
    }
    memset(cells[0], '-', PLOT_COLUMNS);
    fprintf(out, "%*s +%.*s\n%*s  %-22s%-20s%18s\n", AXIS_COLUMNS, "", PLOT_COLUMNS, cells[0],
            AXIS_COLUMNS, "", value_words(result, least).text, "* p99   . p50",
            value_words(result, most).text);
}

static void print_curve(FILE *out, const struct result *result, struct steps curve)
{
    const char *over = result->sweep.over;
    fputc('\n', out);
    if (curve.items->curve)
        print_paragraph(out, "", "%s", curve.items->curve);
    print_cell(out, 10, same_text(over, "rate") ? "offered" : over);
    fprintf(out, "%10s%8s%9s%9s%9s", "achieved", "MB/s", "p50", "p99", "p99.9");
    if (curve.items->neighbour_bytes_per_s > 0)
        fprintf(out, "%12s", "other MB/s");
    fputc('\n', out);
    EACH(step, curve)
        print_row(out, result, step);
    print_plot(out, result, curve);
}

bool print_sweep_curves(FILE *out, const struct result *result)
{
    struct steps steps = result->sweep.over ? steps_of(result) : (struct steps){0};
    bool has_table = steps.count > 1;
    if (has_table)
        print_heading(out, result, steps);
    for (size_t first = 0, next = 1; has_table && first < steps.count; first = next++) {
        while (next < steps.count && same_text(steps.items[next].curve, steps.items[first].curve))
            next++;
        print_curve(out, result, (struct steps){steps.items + first, next - first});
    }
    steps_clear(&steps);
    return has_table;
}
