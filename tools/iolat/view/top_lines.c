/* `iolat top` for a pipe or a log. */
#include "util/terminal.h"
#include "util/units.h"
#include "view/top.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

bool is_series_label(const char *name)
{
    static const char *const others[] = {"time", "latency_ns", "pid", "tid", "process", "count"};
    for (size_t i = 0; i < LENGTH(others); i++)
        if (strcmp(name, others[i]) == 0)
            return false;
    return true;
}

static void print_word(FILE *out, const char *word)
{
    char *text = printable(word);
    const char *quote = !text[0] || strpbrk(text, " =\"\\") ? "\"" : "";
    fputs(quote, out);
    for (const char *c = text; *c; c++)
        fprintf(out, *c == '"' || *c == '\\' ? "\\%c" : "%c", *c);
    fputs(quote, out);
    free(text);
}

static void print_pair(FILE *out, const char *name, const char *value)
{
    fputc(' ', out);
    print_word(out, name);
    fputc('=', out);
    print_word(out, value);
}

static void print_time(FILE *out, const char *name, int64_t ns)
{
    struct words words = time_words(ns);
    char *unit = strchr(words.text, ' ');
    if (ns < 0 || !unit)
        fprintf(out, " %s=-", name);
    else
        fprintf(out, " %s=%.*s%s", name, (int)(unit - words.text), words.text, unit + 1);
}

static void print_row(FILE *out, const struct row *row, int64_t interval_ns)
{
    const char *name;
    json_t *value;
    json_object_foreach(row->total->labels, name, value)
        print_pair(out, name, json_string_value(value));
    double rate = (double)row->figures[SORT_RATE] * 1e9 / (double)max64(interval_ns, 1);
    fprintf(out, " ops=%" PRId64 " rate=%.*f", row->figures[SORT_RATE], rate < 100, rate);
    print_time(out, "p50", row->figures[SORT_P50]);
    print_time(out, "p99", row->figures[SORT_P99]);
    print_time(out, "max", row->figures[SORT_MAX]);
    if (row->recent && row->recent->errors)
        fprintf(out, " errors=%" PRIu64, row->recent->errors);
}

static void print_stuck(FILE *out, json_t *operation)
{
    const char *name;
    json_t *value;
    json_object_foreach(operation, name, value)
        if (is_series_label(name))
            print_pair(out, name, get_text(operation, name));
    print_time(out, "stuck", get_integer(operation, "latency_ns"));
    fprintf(out, " pid=%" PRId64, get_integer(operation, "pid"));
    print_pair(out, "process", get_text(operation, "process"));
    if (get_integer(operation, "count") > 1)
        fprintf(out, " in_flight=%" PRId64, get_integer(operation, "count"));
}

void print_top_lines(FILE *out, const struct watch *watch)
{
    struct words now = date_words(wall_clock_ns());
    for (size_t i = 0; i < watch->row_count + json_array_size(watch->stuck); i++) {
        fprintf(out, "%.19sZ", now.text);
        if (i < watch->row_count)
            print_row(out, &watch->rows[i], watch->interval_ns);
        else
            print_stuck(out, json_array_get(watch->stuck, i - watch->row_count));
        fputc('\n', out);
    }
}
