#include "format/log.h"

#include "util/terminal.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>

#define LONGEST_LINE (4 * MIB)
#define BYTES_AT_ONCE (64 * KIB)

enum {
    MOST_SERIES = 100000
};

struct log log_open(struct incoming from, const char *command)
{
    struct log log = {from, must(malloc(LONGEST_LINE + BYTES_AT_ONCE + 1)), from.first_size,
                      .result = result_new()};
    memcpy(log.bytes, from.first_bytes, from.first_size);
    log.offset = log.size >= 3 && memcmp(log.bytes, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    log.result->command = copy_text(command);
    return log;
}

bool log_refuse(struct log *log, const char *template, ...)
{
    va_list arguments;
    va_start(arguments, template);
    char *cause = vformat(template, arguments);
    va_end(arguments);
    if (!log->failed && log->line)
        fail(EXIT_REFUSED, "cannot read %s: line %zu: %s", log->from.name, log->line, cause);
    else if (!log->failed)
        fail(EXIT_REFUSED, "cannot read %s: %s", log->from.name, cause);
    free(cause);
    log->failed = true;
    return false;
}

/* Reads on to the end of a line that the window has only a part of. NULL if there is none. */
static char *read_on(struct log *log)
{
    log->size -= log->offset;
    memmove(log->bytes, log->bytes + log->offset, log->size);
    log->offset = 0;
    while (log->size < LONGEST_LINE) {
        char *fresh = log->bytes + log->size;
        size_t got = fread(fresh, 1, BYTES_AT_ONCE, log->from.in);
        if (ferror(log->from.in)) {
            log_refuse(log, "%s", strerror(errno));
            return NULL;
        }
        if (!got)
            return log->size ? log->bytes + log->size++ : NULL;
        log->size += got;
        char *end = memchr(fresh, '\n', got);
        if (end)
            return end;
    }
    log->line++;
    log_refuse(log, "it is longer than the limit of %d MiB", (int)(LONGEST_LINE / MIB));
    return NULL;
}

static bool is_space(char byte)
{
    return byte == ' ' || byte == '\t' || byte == '\r';
}

char *log_next_line(struct log *log)
{
    while (!log->failed) {
        char *end = memchr(log->bytes + log->offset, '\n', log->size - log->offset);
        end = end ? end : read_on(log);
        if (!end)
            break;
        char *start = log->bytes + log->offset;
        log->offset = (size_t)(end + 1 - log->bytes);
        log->line++;
        while (end > start && is_space(end[-1]))
            end--;
        *end = '\0';
        while (is_space(*start))
            start++;
        if (start < end)
            return start;
    }
    return NULL;
}

static size_t find_series(struct log *log, struct labels labels, iolat_layout layout)
{
    size_t place = index_find(&log->result->index, labels);
    if (place != NOWHERE || log->timelines.count == MOST_SERIES) {
        labels_clear(&labels);
        return place;
    }
    result_add_series(log->result, labels, hist_empty(layout));
    return APPEND(log->timelines, timeline_new());
}

struct series *log_add(struct log *log, struct labels labels, const iolat_hist *stretch,
                       int64_t start_ns, int64_t length_ns)
{
    size_t place = find_series(log, labels, iolat_hist_layout(stretch));
    if (place == NOWHERE) {
        log_refuse(log, "it passes the limit of %d series", MOST_SERIES);
        return NULL;
    }
    struct series *series = log->result->series.items[place];
    struct hist *hist = hist_pack(stretch);
    iolat_layout layout = iolat_layout_common(hist_layout(series->hist), hist_layout(hist));
    bool added = hist_add(&series->hist, hist, layout) || log_refuse(log, "the total passes 2^63");

    /* A timeline needs a date, and any will do. */
    struct interval interval = {start_ns, length_ns, 0, hist_empty(INTERVAL_LAYOUT)};
    bool is_fine =
        iolat_layout_equal(iolat_layout_common(layout, INTERVAL_LAYOUT), INTERVAL_LAYOUT);
    struct series one = {.elapsed_ns = length_ns, .intervals = {&interval, is_fine}};
    if (added && is_fine)
        hist_add(&interval.hist, hist, INTERVAL_LAYOUT);
    timeline_add(log->timelines.items[place], &one, is_fine ? 1 : start_ns + 1, 0);
    free(interval.hist);
    free(hist);
    return added ? series : NULL;
}

struct result *log_finish(struct log *log)
{
    struct result *result = log->result;
    for (size_t i = 0; i < log->timelines.count; i++)
        timeline_finish(log->timelines.items[i], result->series.items[i], 1);
    free(log->timelines.items);
    free(log->bytes);
    log->line = 0;
    if (!log->failed && (result->series.count || log_refuse(log, "it has no operations")))
        return result;
    result_free(result);
    return NULL;
}
