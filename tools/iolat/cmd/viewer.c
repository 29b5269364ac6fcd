#include "cmd/viewer.h"

#include "analyse/merge.h"
#include "cmd/output.h"
#include "source/registry/reader.h"
#include "util/interrupt.h"
#include "view/screen.h"
#include "view/text.h"

#include <stdlib.h>

/* A saved result is renewed less often than it is looked at. */
#define NEWS_LASTS_NS (10 * SECOND)

static const char reset_question[] = "Reset the counts, for every reader of this registry? (y/n)";

struct top top_new(void)
{
    return (struct top){
        .on_screen = takes_escapes(stdout), .intervals_left = FOREVER, .watch.stuck_ns = 100 * MS};
}

static void forget_selected(struct top *top)
{
    result_free(top->selected);
    if (top->watch.change != top->change)
        result_free(top->watch.change);
    top->selected = top->watch.change = NULL;
}

static void arrange(struct top *top)
{
    forget_selected(top);
    bool selects = selection_is_active(&top->selection);
    top->selected = selects ? result_select(top->whole, &top->selection) : NULL;
    top->watch.result = top->selected ? top->selected : top->whole;
    top->watch.change =
        top->selected && top->change ? result_select(top->change, &top->selection) : top->change;
    watch_arrange(&top->watch);
}

static void draw(struct top *top)
{
    char *group = NULL;
    EACH(name, top->selection.group_by)
        append_text(&group, "%s%s", group ? "," : "", *name);
    top->view.group = group ? group : top->selection.grouped ? "io_type" : "none";
    top->view.can_reset = top->registry;
    top->view.cursor = 0;
    for (size_t i = 0; top->chosen.text && i < top->watch.rows.count; i++)
        if (labels_equal(top->watch.rows.items[i].total->labels, top->chosen))
            top->view.cursor = i;
    if (!would_block(stdout)) {
        screen_enter();
        draw_top(&top->watch, &top->view);
    }
    free(group);
}

static void print_lines(struct top *top)
{
    if (top->measures && would_block(stdout))
        return;
    print_top_lines(stdout, &top->watch);
    top->status = flush_output(stdout);
    if (ferror(stdout))
        top->intervals_left = 0;
    if (!top->warned && !top->measures)
        print_warnings(stderr, top->whole->warnings);
    top->warned = top->whole->warnings.count;
}

void top_show(struct top *top, const struct result *whole, struct result *change)
{
    forget_selected(top);
    if (change || monotonic_ns() - top->changed_ns > NEWS_LASTS_NS) {
        result_free(top->change);
        top->change = change;
        top->changed_ns = monotonic_ns();
    }
    top->whole = whole;
    top->intervals_left -= change != NULL;
    arrange(top);
    if (top->on_screen)
        draw(top);
    else if (change)
        print_lines(top);
}

static void move_cursor(struct top *top, int rows)
{
    struct rows all = top->watch.rows;
    int64_t row = min64(max64((int64_t)top->view.cursor + rows, 0), (int64_t)all.count - 1);
    labels_clear(&top->chosen);
    if (row >= 0)
        top->chosen = labels_copy(all.items[row].total->labels);
}

static enum top_wish reset(struct top *top)
{
    int error = registry_reset(top->registry);
    if (!error)
        return TOP_START_AFRESH;
    free(top->failure);
    top->view.message = top->failure = format("cannot reset: %s", iolat_registry_strerror(error));
    return TOP_GO_ON;
}

static enum top_wish regroup(struct top *top)
{
    int split = registry_split(&top->selection);
    struct sightings seen = {0};
    sightings_add(&seen, &top->selection, top->whole);
    next_grouping(&top->selection, &seen, top->registry);
    sightings_clear(&seen);
    return top->registry && (split || registry_split(&top->selection)) ? TOP_START_AFRESH
                                                                       : TOP_GO_ON;
}

static enum top_wish press(struct top *top, int key)
{
    bool was_asked = top->view.message == reset_question;
    top->view.message = NULL;
    if (was_asked && key != 'q')
        return key == 'y' || key == 'Y' ? reset(top) : TOP_GO_ON;
    if (key == EVENT_UP || key == 'k' || key == EVENT_PAGE_UP)
        move_cursor(top, key == EVENT_PAGE_UP ? -10 : -1);
    else if (key == EVENT_DOWN || key == 'j' || key == EVENT_PAGE_DOWN)
        move_cursor(top, key == EVENT_PAGE_DOWN ? 10 : 1);
    else if (key == 's')
        top->watch.order = (top->watch.order + 1) % SORT_ORDERS;
    else if (key == 'i')
        top->view.recent_histogram = !top->view.recent_histogram;
    else if (key == 'r' && top->registry)
        top->view.message = reset_question;
    return key == 'g' ? regroup(top) : key == 'q' ? TOP_QUIT : TOP_GO_ON;
}

enum top_wish top_listen(struct top *top, int64_t patience_ns)
{
    if (!top->intervals_left)
        return TOP_QUIT;
    if (!top->on_screen || !top->whole)
        return TOP_GO_ON;
    int event = screen_wait(patience_ns, !top->measures);
    if (event > EVENT_SIGNAL)
        interrupt_note(event - EVENT_SIGNAL);
    if (event == EVENT_TIMEOUT || event > EVENT_SIGNAL)
        return event == EVENT_TIMEOUT ? TOP_GO_ON : TOP_QUIT;
    enum top_wish wish = event == EVENT_REDRAW ? TOP_GO_ON : press(top, event);
    if (wish == TOP_START_AFRESH)
        top->changed_ns = 0;
    if (wish == TOP_GO_ON) {
        arrange(top);
        draw(top);
    }
    return wish;
}

void top_close(struct top *top)
{
    screen_leave();
    forget_selected(top);
    watch_clear(&top->watch);
    result_free(top->change);
    selection_clear(&top->selection);
    labels_clear(&top->chosen);
    free(top->failure);
}
