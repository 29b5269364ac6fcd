#include "cmd/monitor.h"

#include "analyse/live.h"
#include "util/interrupt.h"
#include "view/live.h"

#include <time.h>

#define SAVE_PERIOD_NS (5 * SECOND)

/* Asking a source for its result is to take no more of a CPU than one part in this many. */
enum {
    RESTS_A_LOOK = 50
};

static struct result *look(struct monitor *monitor)
{
    int64_t from_ns = thread_cpu_ns();
    struct result *now = monitor->source->now(monitor->source);
    monitor->rests_until_ns = monotonic_ns() + (thread_cpu_ns() - from_ns) * RESTS_A_LOOK;
    monitor->failed = !now;
    /* Unless the source knows better, it is alive for as long as it runs. */
    if (now && !now->health.alive.known && monitor->measures)
        now->health.alive = FLAG(now->status == RESULT_RUNNING);
    return now;
}

/* Metrics have no timeline, and a run that is left on for them is not to grow one. */
static bool adds_intervals(const struct monitor *monitor)
{
    const struct output *output = &monitor->saver.output;
    return monitor->keeps_timeline && (output->json || output->format != FORMAT_PROMETHEUS);
}

static void check_alerts(struct monitor *monitor, const struct result *now)
{
    if (!monitor->alerts.stall_ns || now->status != RESULT_RUNNING)
        return;
    int64_t now_ns = monotonic_ns();
    struct alert alert = alerts_check(&monitor->alerts, now->unfinished, now_ns);
    if (alert.oldest && print_stuck(alert.oldest, alert.in_flight))
        alerts_told(&monitor->alerts, alert.oldest, now_ns);
    monitor->alert_at_ns = max64(now_ns + alert.next_ns, monitor->rests_until_ns);
}

static void close_interval(struct monitor *monitor, struct step step)
{
    struct result *now = look(monitor);
    if (!now)
        return;
    bool is_first = !monitor->result;
    int64_t seen_ns = live_seen_ns(monitor->result, now);
    struct result *change = live_advance(now, monitor->result, step);
    monitor->result = now;
    if (monitor->lines)
        print_intervals(monitor->lines, now, change, seen_ns, monitor->lines_when_idle);
    check_alerts(monitor, now);
    bool is_news =
        monitor->top && (!is_first || monitor->keeps_timeline) && live_seen_ns(now, now) > seen_ns;
    if (monitor->top)
        top_show(monitor->top, now, is_news ? change : NULL);
    if (!is_news)
        result_free(change);
}

/* Returns how soon the next one ends. */
static int64_t keep_intervals(struct monitor *monitor, const struct pulse *pulse)
{
    if (!monitor->keeps_timeline && !monitor->lines && !monitor->top)
        return FOREVER;
    struct step step = {adds_intervals(monitor), pulse->blank_from_ns, pulse->blank_to_ns};
    int64_t length_ns = monitor->interval_ns              ? monitor->interval_ns
                        : monitor->closed_ns < 6 * SECOND ? 100 * MS
                                                          : SECOND;
    int64_t due_ns = (monitor->closed_ns / length_ns + 1) * length_ns;
    /* The last one is closed when the series end, so that no sliver is left over. */
    if (pulse->elapsed_ns < 0 || due_ns > pulse->length_ns - length_ns / 10)
        due_ns = FOREVER;
    else if (!monitor->interval_ns && pulse->elapsed_ns >= due_ns &&
             monotonic_ns() < monitor->rests_until_ns)
        due_ns = (pulse->elapsed_ns / length_ns + 1) * length_ns;
    if (pulse->elapsed_ns < due_ns && !pulse->last && !pulse->blank_to_ns)
        return due_ns - max64(pulse->elapsed_ns, 0);
    close_interval(monitor, step);
    monitor->closed_ns = max64(pulse->elapsed_ns, 0);
    return 0;
}

/* What is saved ends with an interval of its own, so that its timeline adds up too. */
static void save(struct monitor *monitor)
{
    struct result *now = look(monitor);
    if (!now)
        return;
    struct result *before = monitor->result ? result_copy(monitor->result) : NULL;
    result_free(
        live_advance(now, before, (struct step){.keeps_timeline = adds_intervals(monitor)}));
    saver_start(&monitor->saver, now);
}

static int64_t keep_saved(struct monitor *monitor, int64_t now_ns)
{
    const struct output *output = &monitor->saver.output;
    if (!output->path || !monitor->save_period_ns ||
        (output->place.is_stream && monitor->keeps_timeline))
        return FOREVER;
    /* The first comes soon, so that an earlier run's file does not pass for this one's. */
    if (!monitor->save_at_ns)
        monitor->save_at_ns =
            now_ns + (monitor->keeps_timeline ? 200 * MS : monitor->save_period_ns);
    if (saver_is_ready(&monitor->saver) && now_ns >= monitor->save_at_ns) {
        monitor->save_at_ns = now_ns + monitor->save_period_ns;
        save(monitor);
    }
    return now_ns < monitor->save_at_ns ? monitor->save_at_ns - now_ns : 100 * MS;
}

static int64_t keep_alert(struct monitor *monitor, int64_t now_ns)
{
    if (!monitor->alerts.stall_ns)
        return FOREVER;
    if (!monitor->alert_at_ns)
        monitor->alert_at_ns = now_ns + monitor->alerts.stall_ns;
    if (now_ns >= monitor->alert_at_ns) {
        struct result *now = look(monitor);
        monitor->alert_at_ns = now_ns + monitor->alerts.stall_ns;
        if (now)
            check_alerts(monitor, now);
        result_free(now);
    }
    return monitor->alert_at_ns - now_ns;
}

static void keep_progress(struct monitor *monitor, const struct pulse *pulse, int64_t now_ns)
{
    bool has_the_floor = !monitor->top && (!monitor->lines || pulse->elapsed_ns < 0);
    if (pulse->activity && has_the_floor && now_ns >= monitor->progress_at_ns) {
        monitor->progress_at_ns = now_ns + 100 * MS;
        print_progress(pulse->activity, pulse->progress, pulse->done, pulse->done_is_bytes);
    }
}

/* False if the user has had enough. */
static bool serve_top(struct monitor *monitor, int64_t patience_ns)
{
    enum top_wish wish = top_listen(monitor->top, patience_ns);
    if (wish == TOP_START_AFRESH) {
        result_free(monitor->result);
        monitor->result = NULL;
        close_interval(monitor, (struct step){0});
    }
    return wish != TOP_QUIT;
}

static int64_t attend(struct observer *observer, const struct pulse *pulse)
{
    struct monitor *monitor = (struct monitor *)observer;
    int64_t wait_ns = keep_intervals(monitor, pulse);
    if (pulse->last || pulse->elapsed_ns < 0)
        monitor->closed_ns = 0;
    int64_t now_ns = monotonic_ns();
    wait_ns = min64(wait_ns, keep_saved(monitor, now_ns));
    wait_ns = min64(wait_ns, keep_alert(monitor, now_ns));
    keep_progress(monitor, pulse, now_ns);
    return monitor->failed || (monitor->top && !serve_top(monitor, 0)) ? PLEASE_STOP : wait_ns;
}

struct monitor monitor_new(struct source *source)
{
    return (struct monitor){{attend},
                            source,
                            .saver.exporter.period_ns = SAVE_PERIOD_NS,
                            .save_period_ns = SAVE_PERIOD_NS,
                            .measures = true,
                            .keeps_timeline = true,
                            .alerts.stall_ns = SECOND};
}

void add_monitor_options(struct option_table *table, struct monitor *monitor,
                         const char *interval_help)
{
    option_add(table, (struct cli_option){"interval", "TIME", interval_help, OPTION_TIME,
                                          &monitor->interval_ns, .min = 10 * MS, .max = YEAR});
    option_add(table, (struct cli_option){
                          "stall", "TIME", "report an operation as stuck at this age (1 s)",
                          OPTION_TIME, &monitor->alerts.stall_ns, .min = MS, .max = YEAR});
    option_add(table, (struct cli_option){
                          "label", "LABEL=VALUE",
                          "add this label to every series in the --output file; may be repeated",
                          OPTION_LIST, .value = &monitor->saver.output.labels});
}

void monitor_follow(struct monitor *monitor)
{
    bool on_screen = monitor->top && monitor->top->on_screen;
    if (monitor->top)
        close_interval(monitor, (struct step){0});
    for (int64_t began_ns = monotonic_ns(); !monitor->failed && !interrupt_signal();) {
        int64_t wait_ns = attend(&monitor->observer,
                                 &(struct pulse){monotonic_ns() - began_ns, .length_ns = FOREVER});
        if (wait_ns == PLEASE_STOP ||
            (on_screen ? !serve_top(monitor, wait_ns) : monitor->source->ended))
            return;
        /* In short naps, so that a signal that came just before one is not missed for long. */
        if (!on_screen)
            nanosleep(&(struct timespec){.tv_nsec = min64(wait_ns, 250 * MS)}, NULL);
    }
}

struct result *monitor_finish(struct monitor *monitor)
{
    monitor->source->ended = true;
    if (monitor->top)
        top_close(monitor->top);
    monitor->top = NULL;
    close_interval(monitor, (struct step){.keeps_timeline = adds_intervals(monitor)});
    return monitor->failed ? NULL : monitor->result;
}
