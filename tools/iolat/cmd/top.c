/* iolat top: a live view of a registry, or of the file that a run keeps up to date. */
#include "cmd/commands.h"

#include "analyse/merge.h"
#include "cmd/monitor.h"
#include "cmd/selection.h"
#include "cmd/trace.h"
#include "format/read.h"
#include "source/registry/reader.h"
#include "util/terminal.h"
#include "view/screen.h"

#include <sys/stat.h>
#include <unistd.h>

static const struct command_help help = {
    .name = "iolat top",
    .operands = "[REGISTRY|RESULT]",
    .about = "Shows each series' rate and latency, interval by interval, with a histogram and\n"
             "the operations that are stuck in flight. When piped, it prints a line for each\n"
             "series and interval. A RESULT is the --output of a run that is still going.\n"
             "With --pid and the like, it shows a trace, as iolat trace makes it.\n\n"
             "Keys: up and down, or k and j, select; s sorts; g groups; i switches the\n"
             "histogram between the last interval and all; r resets the registry; q quits.\n",
    .examples = "  iolat top /dev/shm/pg\n"
                "  iolat top /dev/shm/pg --filter object=wal --group-by backend_type\n"
                "  iolat top /dev/shm/pg --interval 10s >> latency.log\n",
    .max_operands = 1,
};

/* A run that has not saved for this long is gone. */
enum {
    SILENT_SECONDS = 15
};

struct watched {
    struct source source;
    const char *path;
    struct top top;
    struct registry_reader reader;
    bool checked;
};

static int keep_last(void *context, const char *name, struct result *result)
{
    (void)name;
    struct result **last = context;
    result_free(*last);
    *last = result;
    return EXIT_DONE;
}

/* Returns an exit status. Leaves NULL in result if the file holds no JSON. */
static int read_saved(struct watched *watched, struct result **result)
{
    struct stat info = {0};
    FILE *in = stat(watched->path, &info) == 0 && S_ISREG(info.st_mode) ? fopen(watched->path, "re")
                                                                        : NULL;
    char first = (char)(in ? fgetc(in) : 0);
    int status = first == '{' ? read_results((struct incoming){watched->path, in, &first, 1},
                                             &watched->top.selection, keep_last, result)
                              : EXIT_DONE;
    if (in)
        fclose(in);
    if (!*result)
        return status;
    EACH(item, (*result)->series) {
        struct series *series = *item;
        struct intervals all = series->intervals;
        series->from_ns = all.count ? all.items[0].start_ns : 0;
        series->to_ns =
            all.count ? all.items[all.count - 1].start_ns + all.items[all.count - 1].elapsed_ns
                      : series->elapsed_ns;
    }
    bool was_killed = info.st_mtime < wall_clock_ns() / SECOND - SILENT_SECONDS;
    watched->source.ended = (*result)->status != RESULT_RUNNING || was_killed;
    if (!watched->source.ended || watched->checked)
        return status;
    fail(EXIT_REFUSED, "cannot watch %s: it is not a registry, and its run has ended",
         watched->path);
    hint("iolat report shows it");
    return EXIT_REFUSED;
}

/* One that was removed can still be read. */
static int read_registry(struct watched *watched, struct result **result)
{
    watched->top.registry = watched->path;
    watched->source.ended = watched->reader.registry && access(watched->path, F_OK) != 0;
    *result = result_new();
    int error = watched->source.ended ? 0 : registry_follow(&watched->reader, watched->path);
    error = error ? error : registry_read(&watched->reader, &watched->top.selection, *result);
    if (error)
        screen_leave();
    return error ? fail_to_read(watched->path, error) : EXIT_DONE;
}

/* Split by process, a registry can have 40,000 series. Only what the selection needs is kept. */
static struct result *condensed(struct result *whole, const struct selection *selection)
{
    if (!registry_split(selection) || !selection->grouped)
        return whole;
    struct selection needed = {.grouped = true};
    shape_copy(&texts_shape, &needed.group_by, &selection->group_by);
    EACH_LABEL(filter, selection->wanted)
        APPEND(needed.group_by, copy_text(filter.name));
    EACH_LABEL(filter, selection->unwanted)
        APPEND(needed.group_by, copy_text(filter.name));
    struct result *less = result_narrow(whole, &needed);
    selection_clear(&needed);
    return less;
}

static struct result *watched_now(struct source *source)
{
    struct watched *watched = (struct watched *)source;
    struct result *result = NULL;
    int status = watched->top.registry ? EXIT_DONE : read_saved(watched, &result);
    if (!status && !result)
        status = read_registry(watched, &result);
    if (!status && !watched->checked && result->series.count) {
        struct sightings seen = {0};
        sightings_add(&seen, &watched->top.selection, result);
        status = check_live_selection(&watched->top.selection, &seen);
        sightings_clear(&seen);
    }
    watched->checked = true;
    watched->top.view.ended = source->ended;
    result_free(status ? result : NULL);
    return status                  ? NULL
           : watched->top.registry ? condensed(result, &watched->top.selection)
                                   : result;
}

static int watch_trace(struct subject subject, struct monitor *monitor)
{
    struct tracing tracing = {
        .subject = subject, .duration_ns = FOREVER, .selection = &monitor->top->selection};
    monitor->observer = monitor_new(NULL).observer;
    monitor->source = &tracing.source;
    monitor->keeps_timeline = true;
    int status = start_tracing(&tracing);
    monitor->top->view.subject = tracing.words;
    if (!status)
        tracing_run(&tracing, &monitor->observer);
    screen_leave();
    tracing_close(&tracing);
    monitor->source = NULL;
    return status;
}

int cmd_top(int argc, char **argv)
{
    struct watched watched = {{.now = watched_now}, .top = top_new(), .reader.forgets_pids = true};
    struct top *top = &watched.top;
    struct monitor monitor = {.source = &watched.source, .interval_ns = SECOND, .top = top};
    bool lines = false;
    struct selection_options selecting = {0};
    struct option_table table = {0};
    option_add(&table, (struct cli_option){"interval", "TIME", "time between updates (default: 1s)",
                                           OPTION_TIME, &monitor.interval_ns, 10 * MS,
                                           3600 * SECOND, .letter = 'i'});
    option_add(&table,
               (struct cli_option){"count", "N", "stop after this many intervals", OPTION_INTEGER,
                                   &top->intervals_left, 1, 1e15L, .letter = 'n'});
    option_add(&table,
               (struct cli_option){"sort", SORT_CHOICES, "order of the rows (default: rate)",
                                   OPTION_CHOICE, .value = &top->watch.order});
    option_add(&table,
               (struct cli_option){"stuck", "TIME",
                                   "show operations in flight for this long (default: 100ms)",
                                   OPTION_TIME, &top->watch.stuck_ns, .max = 3600 * SECOND});
    option_add(&table, (struct cli_option){"lines", NULL, "print lines, even on a terminal",
                                           OPTION_FLAG, .value = &lines});
    struct subject subject = {0};
    add_subject_options(&table, &subject);
    add_selection_options(&table, &selecting);
    add_ranges_option(&table, &monitor.saver.output);
    struct operands operands = parse_options(argc, argv, &help, &table);
    if (operands.count + count_subjects(&subject) != 1)
        return fail(EXIT_REFUSED, "give one thing to watch: a REGISTRY, a RESULT, --pid, --name, "
                                  "--cgroup, --device or --all");
    top->view.subject = watched.path = operands.items[0];
    top->view.ranges = monitor.saver.output.ranges;
    top->on_screen &= !lines;

    int status = parse_selection(&selecting, &top->selection);
    if (!status && operands.count)
        monitor_follow(&monitor);
    else if (!status)
        status = watch_trace(subject, &monitor);
    top_close(top);
    result_free(monitor.result);
    registry_reader_clear(&watched.reader);
    return status || monitor.failed ? EXIT_REFUSED : top->status;
}
