/* `iolat top` on a terminal: the table, the selected row's histogram, and what is stuck. */
#include "analyse/wording.h"
#include "util/names.h"
#include "util/units.h"
#include "view/screen.h"
#include "view/text.h"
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

/* Adds a word, which may be NULL, to text. */
static void append(char **text, const char *separator, const char *word)
{
    if (word && word[0])
        append_text(text, "%s%s", (*text)[0] ? separator : "", word);
}

/* Printable text, to free: the values of the labels, with the I/O type and the process first. */
static char *name_of(struct labels labels)
{
    const char *process = labels_get(labels, "process");
    char *text = copy_text(or_empty(labels_get(labels, "io_type")));
    append(&text, dot_separator(), process);
    if (!process || !labels_hold(labels, "pid", "0"))
        append(&text, " ", labels_get(labels, "pid"));
    EACH_LABEL(label, labels)
        if (!same_text(label.name, "io_type") && !same_text(label.name, "process") &&
            !same_text(label.name, "pid"))
            append(&text, dot_separator(), label.value);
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
        append(&text, "", cell);
        free(cell);
    }
    frame_line(frame, selected, "%c%s", selected ? '>' : ' ', text);
    free(text);
}

static void draw_row(struct frame *frame, const struct row *row, bool has_interval, bool selected)
{
    struct words figures[SORT_NAME] = {{"-"}, {"-"}, {"-"}, {"-"}};
    if (has_interval)
        figures[SORT_RATE] = number_words(row_rate(row));
    for (size_t i = SORT_P50; i <= SORT_MAX; i++)
        if (row->figures[i] >= 0)
            figures[i] = time_words_for(stdout, row->figures[i]);
    figures[SORT_TOTAL] = number_words((double)row->figures[SORT_TOTAL]);
    char *name = name_of(row->total->labels);
    draw_cells(frame, selected, name, figures);
    free(name);
}

static void draw_table(struct frame *frame, const struct watch *watch, size_t cursor, size_t lines)
{
    static const struct words titles[SORT_NAME] = {{"ops/s"}, {"p50"}, {"p99"}, {"max"}, {"total"}};
    size_t first = lines ? cursor / lines * lines : 0;
    size_t end = first + lines < watch->rows.count ? first + lines : watch->rows.count;
    first = end < lines ? 0 : end - lines;
    char *title = lines < watch->rows.count
                      ? format("series %zu to %zu of %zu", first + 1, end, watch->rows.count)
                      : format("series");
    draw_cells(frame, false, title, titles);
    free(title);
    for (size_t i = first; i < end; i++)
        draw_row(frame, &watch->rows.items[i], watch->change != NULL, i == cursor);
    if (!watch->rows.count)
        frame_line(frame, false, " nothing has been recorded yet");
}

static void draw_title(struct frame *frame, const struct result *result,
                       const struct top_view *view)
{
    const struct registry_facts *registry = &result->registry;
    char *text = copy_text("");
    if (result_has_warning(result, PARTIAL_COVERAGE)) {
        char *seen = coverage_words(&result->coverage);
        append_text(&text, "PARTIAL: %s%s", seen, dot_separator());
        free(seen);
    }
    if (registry->writers.known)
        append_text(&text, "%" PRId64 " writer%s%s", registry->writers.value,
                    registry->writers.value == 1 ? "" : "s", dot_separator());
    append_text(&text, "since %.19sZ", date_words(result->started_unix_ns).text);
    if (view->ended)
        append(&text, dot_separator(), "ENDED");
    else if (registry->live.known && !registry->live.value)
        append(&text, dot_separator(), "NOT RECORDING");
    else if (registry->timing.known && !registry->timing.value)
        append(&text, dot_separator(), "TIMING OFF");
    append(&text, dot_separator(), result->warnings.count ? result->warnings.items->code : NULL);
    frame_line(frame, false, "%s%s%s", text, dot_separator(), view->subject);
    free(text);
}

/* Its cause, and the command that sees the rest, as far as two lines hold them. */
static void draw_advice(struct frame *frame, const struct result *result)
{
    EACH(warning, result->warnings) {
        const char *cause = strstr(or_empty(warning->message), "The likely cause");
        const char *way_out = cause ? strstr(cause, "To see the rest") : NULL;
        if (way_out && same_text(warning->code, PARTIAL_COVERAGE) && frame->lines >= 12) {
            frame_line(frame, false, "%.*s", (int)(way_out - cause), cause);
            frame_line(frame, false, "%s", way_out);
            return;
        }
    }
}

static void draw_stuck(struct frame *frame, struct stuck stuck, size_t lines)
{
    if (!lines)
        return;
    frame_line(frame, true, "stuck in flight: %zu", stuck.count);
    for (size_t i = 0; i + 1 < lines; i++) {
        const struct operation *operation = stuck.items[i];
        char *name = name_of(operation->labels);
        char *text = fitted(time_words_for(stdout, operation->latency_ns.value).text, 9);
        if (operation->pid.known)
            append_text(&text, "  %s[%" PRId64 "]", or_empty(operation->process),
                        operation->pid.value);
        enum cause cause = main_cause(&operation->waits_ns);
        append(&text, "  ", cause == CAUSES ? NULL : waits_shape.fields[cause].name);
        append(&text, "  ", name);
        append(&text, "  ", operation->path);
        if (operation->count.value > 1)
            append_text(&text, " (oldest of %" PRId64 ")", operation->count.value);
        frame_line(frame, false, "%s", text);
        free(name);
        free(text);
    }
}

static const struct series *shown_series(const struct watch *watch, const struct top_view *view)
{
    if (!watch->rows.count)
        return NULL;
    return view->recent_histogram ? watch->rows.items[view->cursor].recent
                                  : watch->rows.items[view->cursor].total;
}

static int histogram_rows(const struct series *series, iolat_ranges ranges)
{
    iolat_range rows[IOLAT_MAX_ROWS];
    return series && series->hist->summary.count ? (int)hist_rows(series->hist, ranges, rows) : 0;
}

/* Short of lines, it leaves out the fastest rows; the running share still tells what they hold. */
static void draw_rows(struct frame *frame, const struct series *series, iolat_ranges ranges,
                      int lines)
{
    int hidden = histogram_rows(series, ranges) + 1 - lines;
    iolat_hist *hist = hist_unpack(series->hist);
    char *table = table_text(hist, ranges, terminal_flags(stdout) & IOLAT_TEXT_UTF8);
    iolat_hist_free(hist);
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
    if (!watch->rows.count || lines < 3)
        return;
    char *name = name_of(watch->rows.items[view->cursor].total->labels);
    char *title = format("%s: %s",
                         view->recent_histogram ? "last interval"
                         : view->can_reset      ? "since reset"
                                                : "in all",
                         name);
    if (series && series->errors)
        append_text(&title, "%s%" PRIu64 " failed", dot_separator(), series->errors);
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

static void draw_keys(struct frame *frame, const struct watch *watch, const struct top_view *view)
{
    char *order = choice_name(SORT_CHOICES, (int)watch->order);
    while (frame->used < frame->lines - 1)
        frame_line(frame, false, "%s", "");
    if (view->message)
        frame_line(frame, true, "%s", view->message);
    else
        frame_line(frame, false, "q quit  j/k select  s sort: %s  g group: %s  i interval%s", order,
                   view->group, view->can_reset ? "  r reset" : "");
    free(order);
}

void draw_top(const struct watch *watch, const struct top_view *view)
{
    struct frame frame;
    frame_begin(&frame);
    draw_title(&frame, watch->result, view);
    draw_advice(&frame, watch->result);
    int64_t room =
        max64(frame.lines - frame.used - 2, 1); /* less the table's heading and the keys */
    int64_t stuck = (int64_t)watch->stuck.count;
    int64_t stuck_lines = stuck ? min64(min64(stuck, MAX_STUCK_LINES) + 1, room - 1) : 0;
    room -= stuck_lines;
    int64_t histogram_lines = histogram_rows(shown_series(watch, view), view->ranges) + 3;
    int64_t table_lines = max64(room - histogram_lines, (room + 2) / 3);
    table_lines = min64(table_lines, max64((int64_t)watch->rows.count, 1));

    draw_table(&frame, watch, view->cursor, (size_t)table_lines);
    draw_stuck(&frame, watch->stuck, (size_t)stuck_lines);
    draw_histogram(&frame, watch, view, (int)(room - table_lines));
    draw_keys(&frame, watch, view);
    frame_show(&frame);
}
