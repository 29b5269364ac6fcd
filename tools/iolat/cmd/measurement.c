#include "cmd/measurement.h"

#include "util/interrupt.h"
#include "util/terminal.h"

#include <stdlib.h>
#include <unistd.h>

enum {
    PING_RATE = 10
};

void add_measurement_options(struct option_table *table, struct measurement *measurement,
                             struct workload *workload, const char *names)
{
    struct monitor *monitor = &measurement->monitor;
    *monitor = monitor_new(&measurement->session.source);
    add_workload_options(table, workload, &measurement->choices, names);
    add_monitor_options(
        table, monitor,
        "print a line this often (1 s when the rate is 10 or less, or the run has no end)");
    option_add(table, (struct cli_option){"top", NULL, "watch the run as iolat top does",
                                          OPTION_FLAG, .value = &measurement->wants_top});
    add_output_options(table, &monitor->saver.output);
}

static void set_up_monitor(struct measurement *measurement, const char *path,
                           const struct workload *w)
{
    struct monitor *monitor = &measurement->monitor;
    const struct output *output = &monitor->saver.output;
    bool endless = w->duration_ns == FOREVER && !w->count;
    if (!monitor->interval_ns &&
        (endless || measurement->wants_top || (w->rate > 0 && w->rate <= PING_RATE)))
        monitor->interval_ns = SECOND;
    monitor->lines_when_idle = true;
    if (!measurement->wants_top) {
        monitor->lines = !monitor->interval_ns ? NULL : output->json ? stderr : stdout;
        return;
    }
    measurement->top = top_new();
    monitor->top = &measurement->top;
    monitor->top->measures = true;
    monitor->top->view = (struct top_view){.ranges = output->ranges, .subject = path};
    monitor->alerts.stall_ns = 0;
}

int fail_by_refusal(struct refusal refusal)
{
    fail(refusal.status, "%s", refusal.cause);
    if (refusal.way_out)
        hint("%s", refusal.way_out);
    free(refusal.cause);
    return refusal.status;
}

int measurement_open(struct measurement *measurement, const char *command, const char *path,
                     struct workload *workload, int64_t default_duration_ns)
{
    struct monitor *monitor = &measurement->monitor;
    workload->stall_ns = monitor->alerts.stall_ns;
    if (measurement->wants_top && monitor->saver.output.json)
        return fail(EXIT_REFUSED, "--top conflicts with --json: save the result with --output");
    int status = workload_settle(workload, &measurement->choices, default_duration_ns);
    status = status ? status : output_check(&monitor->saver.output, path);
    if (status)
        return status;
    struct refusal refusal =
        session_open(&measurement->session, command, path, workload, &monitor->observer);
    if (refusal.status)
        return fail_by_refusal(refusal);
    set_up_monitor(measurement, path, workload);
    interrupt_catch();
    return EXIT_DONE;
}

int measurement_close(struct measurement *measurement, int verdict)
{
    struct session *session = &measurement->session;
    struct result *result = monitor_finish(&measurement->monitor);
    /*
     * After errors, the space of the temporary file may be needed for saving the result. Otherwise
     * the result goes first, because closing the file can block on a frozen file system.
     */
    if (result->status == RESULT_FAILED && !session->dog.abandoned)
        session_close_files(session);
    int status = saver_deliver(&measurement->monitor.saver, result, verdict);
    /* The process then lingers until the kernel lets its stuck threads go. */
    if (session->dog.abandoned) {
        die_if_signalled(status);
        _exit(status);
    }
    result_free(result);
    session_free(session);
    return status;
}

int measure_one(int argc, char **argv, const struct command_help *help, struct workload workload)
{
    struct measurement measurement = {0};
    struct option_table options = {0};
    char *names = format(
        "engine depth jobs block-size size pattern cache sync sync-every overwrite beside %s",
        workload.reads && workload.writes ? "read-percent" : "");
    add_measurement_options(&options, &measurement, &workload, names);
    free(names);
    const char *path = parse_options(argc, argv, help, &options).items[0];

    int status = measurement_open(&measurement, argv[0], path, &workload, 3 * SECOND);
    if (status)
        return status;
    if (session_run(&measurement.session, &workload) && workload.beside) {
        workload = workload_accompanied(workload);
        session_run(&measurement.session, &workload);
    }
    return measurement_close(&measurement, EXIT_DONE);
}
