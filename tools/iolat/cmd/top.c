/* iolat top: a live view of a registry. */
#include "view/top.h"
#include "cli/output.h"
#include "cli/selection.h"
#include "cmd/commands.h"
#include "live/load.h"
#include "live/screen.h"
#include "util/terminal.h"
#include "view/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static const struct command_help help = {
    .name = "iolat top",
    .operands = "REGISTRY",
    .about = "Shows each series' rate and latency, interval by interval, with a histogram and\n"
             "the operations that are stuck in flight. When piped, it prints a line for each\n"
             "series and interval.\n\n"
             "Keys: up and down, or k and j, select; s sorts; g groups; i switches the\n"
             "histogram between the last interval and all; r resets the registry; q quits.\n",
    .examples = "  iolat top /dev/shm/pg\n"
                "  iolat top /dev/shm/pg --filter object=wal --group-by backend_type\n"
                "  iolat top /dev/shm/pg --interval 10s >> latency.log\n",
    .min_operands = 1,
    .max_operands = 1,
};

struct top {
    struct watch watch;
    struct top_view view;
    int64_t interval_ns;
    int64_t intervals_left;
    int64_t deadline_ns;
    char *chosen_key; /* the row that the user moved to, which the cursor follows */
    char *failure;
};

static const char reset_question[] = "Reset the counts, for every reader of this registry? (y/n)";

/* Keeps the beat, unless an interval was missed, as when suspended. */
static int end_interval(struct top *top)
{
    int64_t now_ns = monotonic_ns();
    bool on_time = now_ns - top->deadline_ns < top->interval_ns / 2;
    top->deadline_ns = (on_time ? top->deadline_ns : now_ns) + top->interval_ns;
    top->intervals_left--;
    return watch_sample(&top->watch);
}

static int run_piped(struct top *top)
{
    bool warned = false;
    while (top->intervals_left && !top->watch.removed) {
        struct timespec until = {top->deadline_ns / SECOND, top->deadline_ns % SECOND};
        clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL);
        int error = end_interval(top);
        if (error)
            return fail_to_read(top->watch.path, error);
        print_top_lines(stdout, &top->watch);
        if (fflush(stdout) != 0)
            return errno == EPIPE ? EXIT_DONE
                                  : fail(EXIT_ERROR, "cannot print: %s", strerror(errno));
        if (!warned)
            print_warnings(stderr, top->watch.whole->warnings);
        warned = json_array_size(top->watch.whole->warnings);
    }
    return EXIT_DONE;
}

static void follow_chosen_row(struct top *top)
{
    top->view.cursor = 0;
    for (size_t i = 0; top->chosen_key && i < top->watch.row_count; i++)
        if (strcmp(top->watch.rows[i].key, top->chosen_key) == 0)
            top->view.cursor = i;
}

static int move_cursor(struct top *top, int rows)
{
    int64_t row =
        min64(max64((int64_t)top->view.cursor + rows, 0), (int64_t)top->watch.row_count - 1);
    free(top->chosen_key);
    top->chosen_key = row < 0 ? NULL : must(strdup(top->watch.rows[row].key));
    return 0;
}

static int reset(struct top *top)
{
    int error = watch_reset(&top->watch);
    if (!error) {
        top->deadline_ns = monotonic_ns() + top->interval_ns;
        return watch_sample(&top->watch);
    }
    free(top->failure);
    top->view.message = top->failure = format("cannot reset: %s", iolat_registry_strerror(error));
    return 0;
}

/* Returns 0, or an errno from reading the registry. */
static int press(struct top *top, int key)
{
    bool was_asked = top->view.message == reset_question;
    top->view.message = NULL;
    if (was_asked)
        return key == 'y' || key == 'Y' ? reset(top) : 0;
    switch (key) {
    case EVENT_UP:
    case 'k':
        return move_cursor(top, -1);
    case EVENT_DOWN:
    case 'j':
        return move_cursor(top, 1);
    case EVENT_PAGE_UP:
        return move_cursor(top, -10);
    case EVENT_PAGE_DOWN:
        return move_cursor(top, 10);
    case 's':
        top->watch.order = (top->watch.order + 1) % SORT_ORDERS;
        return watch_arrange(&top->watch);
    case 'g':
        watch_next_grouping(&top->watch);
        return watch_arrange(&top->watch);
    case 'i':
        top->view.recent_histogram = !top->view.recent_histogram;
        return 0;
    case 'r':
        top->view.message = reset_question;
        return 0;
    default:
        return 0;
    }
}

static int run_on_screen(struct top *top)
{
    int error = 0;
    int event = EVENT_REDRAW;
    screen_enter();
    while (!error && event != 'q' && event < EVENT_SIGNAL) {
        follow_chosen_row(top);
        draw_top(&top->watch, &top->view);
        event = screen_wait(top->deadline_ns - monotonic_ns());
        if (event == EVENT_TIMEOUT && !top->intervals_left)
            break;
        if (event == EVENT_TIMEOUT)
            error = end_interval(top);
        else if (event != EVENT_REDRAW)
            error = press(top, event);
    }
    screen_leave();
    if (error)
        return fail_to_read(top->watch.path, error);
    return event > EVENT_SIGNAL ? EXIT_SIGNAL + event - EVENT_SIGNAL : EXIT_DONE;
}

static int run(struct top *top, bool lines)
{
    top->deadline_ns = monotonic_ns() + top->interval_ns;
    int error = watch_sample(&top->watch);
    if (error)
        return fail_to_read(top->watch.path, error);
    return takes_escapes(stdout) && !lines ? run_on_screen(top) : run_piped(top);
}

int cmd_top(int argc, char **argv)
{
    struct top top = {.watch.stuck_ns = 100 * MS, .interval_ns = SECOND, .intervals_left = FOREVER};
    bool lines = false;
    struct selection_options selecting = {0};
    struct option_table table = {0};
    option_add(&table, (struct cli_option){"interval", "TIME", "time between updates (default: 1s)",
                                           OPTION_TIME, &top.interval_ns, 10 * MS, 3600 * SECOND,
                                           .letter = 'i'});
    option_add(&table,
               (struct cli_option){"count", "N", "stop after this many intervals", OPTION_INTEGER,
                                   &top.intervals_left, 1, 1e15L, .letter = 'n'});
    option_add(&table,
               (struct cli_option){"sort", SORT_CHOICES, "order of the rows (default: rate)",
                                   OPTION_CHOICE, .value = &top.watch.order});
    option_add(&table,
               (struct cli_option){"stuck", "TIME",
                                   "show operations in flight for this long (default: 100ms)",
                                   OPTION_TIME, &top.watch.stuck_ns, .max = 3600 * SECOND});
    option_add(&table, (struct cli_option){"lines", NULL, "print lines, even on a terminal",
                                           OPTION_FLAG, .value = &lines});
    add_selection_options(&table, &selecting);
    add_ranges_option(&table, &top.view.ranges);
    top.watch.path = parse_options(argc, argv, &help, &table).items[0];

    int status = parse_selection(&selecting, &top.watch.selection);
    status = status ? status : run(&top, lines);
    watch_free(&top.watch);
    free(top.chosen_key);
    free(top.failure);
    return status;
}
