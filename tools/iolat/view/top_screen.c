/* `iolat top` on a terminal: the table, the selected row's histogram, and what is stuck. */
#include "cli/options.h"
#include "live/screen.h"
#include "util/terminal.h"
#include "util/units.h"
#include "view/top.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    FIGURE_COLUMNS = 8,
    MIN_NAME_COLUMNS = 12,
    MAX_NAME_COLUMNS = 72,
    MAX_STUCK_LINES = 4,
};

/* Adds a word to text, which it frees. */
static char *append(char *text, const char *separator, const char *word)
{
    char *longer = format("%s%s%s", text, text[0] && word[0] ? separator : "", word);
    free(text);
    return longer;
}

/* Printable text, to free: the values of the labels, with the I/O type and the process first. */
static char *name_of(const json_t *labels, bool is_operation)
{
    const char *name;
    json_t *value;
    char *text = format("%s", get_text(labels, "io_type"));
    if (!is_operation) {
        text = append(text, dot_separator(), get_text(labels, "process"));
        if (strcmp(get_text(labels, "pid"), "0") != 0 || !get_text(labels, "process")[0])
            text = append(text, " ", get_text(labels, "pid"));
    }
    json_object_foreach((json_t *)labels, name, value)
        if (strcmp(name, "io_type") != 0 && strcmp(name, "process") != 0 &&
            strcmp(name, "pid") != 0 && (!is_operation || is_series_label(name)))
            text = append(text, dot_separator(), get_text(labels, name));
    char *shown = printable(text[0] ? text : "(no labels)");
    free(text);
    return shown;
}

/* A narrow terminal loses the columns on the right. */
static void draw_cells(struct frame *frame, bool selected, const char *name,
                       const struct words figures[SORT_NAME])
{
    int name_columns = frame->columns - 1 - SORT_NAME * FIGURE_COLUMNS;
    char *text = fitted(name, -(int)min64(max64(name_columns, MIN_NAME_COLUMNS), MAX_NAME_COLUMNS));
    for (size_t i = 0; i < SORT_NAME && text_columns(text) + FIGURE_COLUMNS < frame->columns; i++) {
        char *cell = fitted(figures[i].text, FIGURE_COLUMNS);
        text = append(text, "", cell);
        free(cell);
    }
    frame_line(frame, selected, "%c%s", selected ? '>' : ' ', text);
    free(text);
}

static void draw_row(struct frame *frame, const struct row *row, int64_t interval_ns, bool selected)
{
    struct words figures[SORT_NAME] = {{"-"}, {"-"}, {"-"}, {"-"}};
    if (interval_ns)
        figures[SORT_RATE] =
            number_words((double)row->figures[SORT_RATE] * 1e9 / (double)interval_ns);
    for (size_t i = SORT_P50; i <= SORT_MAX; i++)
        if (row->figures[i] >= 0)
            figures[i] = time_words_for(stdout, row->figures[i]);
    figures[SORT_TOTAL] = number_words((double)row->figures[SORT_TOTAL]);
    char *name = name_of(row->total->labels, false);
    draw_cells(frame, selected, name, figures);
    free(name);
}

static void draw_table(struct frame *frame, const struct watch *watch, size_t cursor, size_t lines)
{
    static const struct words titles[SORT_NAME] = {{"ops/s"}, {"p50"}, {"p99"}, {"max"}, {"total"}};
    size_t first = lines ? cursor / lines * lines : 0;
    size_t end = first + lines < watch->row_count ? first + lines : watch->row_count;
    first = end < lines ? 0 : end - lines;
    char *title = lines < watch->row_count
                      ? format("series %zu to %zu of %zu", first + 1, end, watch->row_count)
                      : format("series");
    draw_cells(frame, false, title, titles);
    free(title);
    for (size_t i = first; i < end; i++)
        draw_row(frame, &watch->rows[i], watch->interval_ns, i == cursor);
    if (!watch->row_count)
        frame_line(frame, false, " nothing has been recorded yet");
}

static void draw_title(struct frame *frame, const struct watch *watch)
{
    const json_t *registry = json_object_get(watch->whole->sections, "registry");
    int64_t writers = get_integer(registry, "writers");
    char *text = format("%" PRId64 " writer%s%ssince %.19sZ", writers, writers == 1 ? "" : "s",
                        dot_separator(), get_text(registry, "stats_reset"));
    if (watch->removed)
        text = append(text, dot_separator(), "ENDED");
    else if (json_is_false(json_object_get(registry, "timing")))
        text = append(text, dot_separator(), "TIMING OFF");
    text =
        append(text, dot_separator(), get_text(json_array_get(watch->whole->warnings, 0), "code"));
    frame_line(frame, false, "%s%s%s", text, dot_separator(), watch->path);
    free(text);
}

static void draw_stuck(struct frame *frame, const json_t *stuck, size_t lines)
{
    if (!lines)
        return;
    frame_line(frame, true, "stuck in flight: %zu", json_array_size(stuck));
    for (size_t i = 0; i + 1 < lines; i++) {
        const json_t *operation = json_array_get(stuck, i);
        int64_t count = get_integer(operation, "count");
        char *name = name_of(operation, true);
        char *age = fitted(time_words_for(stdout, get_integer(operation, "latency_ns")).text, 9);
        char *others = count > 1 ? format(" (oldest of %" PRId64 ")", count) : format("%s", "");
        frame_line(frame, false, "%s  %s[%" PRId64 "]  %s%s", age, get_text(operation, "process"),
                   get_integer(operation, "pid"), name, others);
        free(name);
        free(age);
        free(others);
    }
}

static const struct series *shown_series(const struct watch *watch, const struct top_view *view)
{
    if (!watch->row_count)
        return NULL;
    return view->recent_histogram ? watch->rows[view->cursor].recent
                                  : watch->rows[view->cursor].total;
}

static int histogram_rows(const struct series *series, iolat_ranges ranges)
{
    iolat_range rows[IOLAT_MAX_ROWS];
    bool has_table = series && iolat_hist_count(series->hist);
    return has_table ? (int)iolat_hist_rows(series->hist, ranges, rows) : 0;
}

/* Short of lines, it leaves out the fastest rows; the running share still tells what they hold. */
static void draw_rows(struct frame *frame, const struct series *series, iolat_ranges ranges,
                      int lines)
{
    int hidden = histogram_rows(series, ranges) + 1 - lines;
    unsigned flags = terminal_flags(stdout) & IOLAT_TEXT_UTF8;
    size_t size = iolat_format_table(NULL, 0, series->hist, ranges, flags) + 1;
    char *table = must(malloc(size));
    iolat_format_table(table, size, series->hist, ranges, flags);
    char *rest = table;
    frame_line(frame, false, "%s", strsep(&rest, "\n"));
    if (hidden > 0)
        frame_line(frame, false, "  (%d faster rows do not fit)", ++hidden);
    for (char *line; (line = strsep(&rest, "\n")) && line[0];)
        if (hidden-- <= 0)
            frame_line(frame, false, "%s", line);
    free(table);
}

static void draw_histogram(struct frame *frame, const struct watch *watch,
                           const struct top_view *view, int lines)
{
    const struct series *series = shown_series(watch, view);
    if (!watch->row_count || lines < 3)
        return;
    char *name = name_of(watch->rows[view->cursor].total->labels, false);
    char *title = format("%s: %s", view->recent_histogram ? "last interval" : "since reset", name);
    if (series && series->errors) {
        char *errors = format("%" PRIu64 " failed", series->errors);
        title = append(title, dot_separator(), errors);
        free(errors);
    }
    int rows = histogram_rows(series, view->ranges);
    frame_line(frame, false, "%s", "");
    frame_line(frame, false, "%s", title);
    if (!rows)
        frame_line(frame, false, "  no operations");
    else if (lines - 2 >= min64(rows + 1, 3))
        draw_rows(frame, series, view->ranges, lines - 2);
    free(title);
    free(name);
}

static void draw_keys(struct frame *frame, const struct watch *watch, const char *message)
{
    const json_t *group_by = watch->selection.group_by;
    const char *group = json_string_value(json_array_get(group_by, 0));
    char *order = choice_name(SORT_CHOICES, (int)watch->order);
    while (frame->used < frame->lines - 1)
        frame_line(frame, false, "%s", "");
    if (message)
        frame_line(frame, true, "%s", message);
    else
        frame_line(frame, false, "q quit  j/k select  s sort: %s  g group: %s  i interval  r reset",
                   order,
                   group      ? group
                   : group_by ? "io_type"
                              : "none");
    free(order);
}

void draw_top(const struct watch *watch, const struct top_view *view)
{
    struct frame frame;
    frame_begin(&frame);
    int64_t room = max64(frame.lines - 3, 1); /* less the title, the table's heading and the keys */
    int64_t stuck = (int64_t)json_array_size(watch->stuck);
    int64_t stuck_lines = stuck ? min64(min64(stuck, MAX_STUCK_LINES) + 1, room - 1) : 0;
    room -= stuck_lines;
    int64_t histogram_lines = histogram_rows(shown_series(watch, view), view->ranges) + 3;
    int64_t table_lines = max64(room - histogram_lines, (room + 2) / 3);
    table_lines = min64(table_lines, max64((int64_t)watch->row_count, 1));

    draw_title(&frame, watch);
    draw_table(&frame, watch, view->cursor, (size_t)table_lines);
    draw_stuck(&frame, watch->stuck, (size_t)stuck_lines);
    draw_histogram(&frame, watch, view, (int)(room - table_lines));
    draw_keys(&frame, watch, view->message);
    frame_show(&frame);
}
