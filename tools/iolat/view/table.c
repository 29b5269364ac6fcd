/* Series as rows of a table: all of a program's, or those that a report folds away. */
#include "analyse/order.h"
#include "util/units.h"
#include "view/text.h"

#include <stdlib.h>

enum {
    NAME_COLUMNS = 33
};

static void print_name(FILE *out, const struct series *series)
{
    char *name = copy_text(or_empty(labels_get(series->labels, "io_type")));
    EACH_LABEL(label, series->labels)
        if (!same_text(label.name, "io_type") && !same_text(label.name, "layer") &&
            !same_text(label.value, "normal") &&
            !(same_text(label.name, "part") && series_is(series, "measure", label.value)))
            append_text(&name, "%s%s", name[0] ? dot_separator() : "", label.value);
    char *shown = printable(name);
    /* A long name has a line of its own. */
    if (text_columns(shown) > NAME_COLUMNS)
        print_paragraph(out, "", "%s", name);
    print_cell(out, -NAME_COLUMNS, text_columns(shown) > NAME_COLUMNS ? "" : name);
    free(shown);
    free(name);
}

static void print_row(FILE *out, const struct series *series)
{
    static const double percents[] = {50, 99};
    iolat_summary summary = series_summary(series);
    double rate = series_bytes_per_s(series);
    print_name(out, series);
    print_cell(out, 7, number_words((double)summary.count).text);
    print_cell(out, 7, rate > 0 ? megabyte_words(rate).text : "-");
    for (size_t i = 0; i < LENGTH(percents); i++) {
        struct bounds bounds = series_percentile(series, percents[i]);
        bool known =
            iolat_percentile_supported(summary.count, percents[i]) && bounds_are_tight(bounds);
        print_cell(out, 8, known ? time_words_for(out, bounds.high_ns).text : "-");
    }
    print_cell(out, 8, summary.count ? time_words_for(out, summary.max_ns).text : "-");
    print_cell(out, 9, time_words_for(out, summary.sum_ns).text);
    fputc('\n', out);
}

void print_series_table(FILE *out, struct series_list all, const char *layer, const char *title,
                        size_t most_rows)
{
    size_t rows = 0;
    EACH(series, all) {
        if (layer && !same_text(layer_of(*series), layer))
            continue;
        if (!rows)
            fprintf(out, "\n%-*s%7s%7s%8s%8s%8s%9s\n", NAME_COLUMNS, title, "ops", "MB/s", "p50",
                    "p99", "max", "waited");
        if (rows++ < most_rows)
            print_row(out, *series);
    }
    if (rows > most_rows)
        fprintf(out, "and %zu more\n", rows - most_rows);
}
