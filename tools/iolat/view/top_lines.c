/* `iolat top` for a pipe or a log. */
#include "analyse/wording.h"
#include "util/terminal.h"
#include "util/units.h"
#include "view/top.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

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

static void print_row(FILE *out, const struct row *row)
{
    EACH_LABEL(label, row->total->labels)
        print_pair(out, label.name, label.value);
    double rate = row_rate(row);
    fprintf(out, " ops=%" PRId64 " rate=%.*f", row->figures[SORT_RATE], rate < 100, rate);
    print_time(out, "p50", row->figures[SORT_P50]);
    print_time(out, "p99", row->figures[SORT_P99]);
    print_time(out, "max", row->figures[SORT_MAX]);
    if (row->recent && row->recent->errors)
        fprintf(out, " errors=%" PRIu64, row->recent->errors);
}

static void print_stuck(FILE *out, const struct operation *operation)
{
    EACH_LABEL(label, operation->labels)
        print_pair(out, label.name, label.value);
    print_time(out, "stuck", operation->latency_ns.value);
    if (operation->pid.known && !labels_get(operation->labels, "pid"))
        fprintf(out, " pid=%" PRId64, operation->pid.value);
    if (operation->process && !labels_get(operation->labels, "process"))
        print_pair(out, "process", operation->process);
    enum cause cause = main_cause(&operation->waits_ns);
    if (operation->path)
        print_pair(out, "path", operation->path);
    if (cause != CAUSES)
        print_pair(out, "cause", waits_shape.fields[cause].name);
    if (operation->kernel_function)
        print_pair(out, "kernel_function", operation->kernel_function);
    if (operation->count.value > 1)
        fprintf(out, " in_flight=%" PRId64, operation->count.value);
}

void print_top_lines(FILE *out, const struct watch *watch)
{
    struct words now = date_words(wall_clock_ns());
    EACH(warning, watch->result->warnings) {
        if (!same_text(warning->code, PARTIAL_COVERAGE))
            continue;
        fprintf(out, "%.19sZ", now.text);
        print_pair(out, "warning", warning->code);
        print_pair(out, "message", or_empty(warning->message));
        fputc('\n', out);
    }
    for (size_t i = 0; i < watch->rows.count + watch->stuck.count; i++) {
        fprintf(out, "%.19sZ", now.text);
        if (i < watch->rows.count)
            print_row(out, &watch->rows.items[i]);
        else
            print_stuck(out, watch->stuck.items[i - watch->rows.count]);
        fputc('\n', out);
    }
}
