/* iolat trace: a running program's I/O, from the kernel's side. */
#include "cmd/trace.h"

#include "cmd/commands.h"
#include "cmd/selection.h"
#include "source/environment.h"
#include "util/interrupt.h"
#include "util/terminal.h"

#include <stdlib.h>

static const struct command_help help = {
    .name = "iolat trace",
    .operands = "[-- COMMAND...]",
    .about = "Attaches to running processes, and shows how long their reads, writes and syncs\n"
             "took, why, and what the devices under them served. It goes on until --duration,\n"
             "Ctrl-C or the end of the processes. It needs root, or CAP_BPF and CAP_PERFMON.\n",
    .examples = "  sudo iolat trace --name postgres --duration 30\n"
                "  sudo iolat trace --cgroup system.slice/mariadb.service --group-by file\n"
                "  sudo iolat trace --device /dev/mapper/vg-data --output disk.html\n"
                "  sudo iolat trace -- etcd\n",
    .max_operands = -1,
    .stop_at_first_operand = true,
};

void add_subject_options(struct option_table *table, struct subject *subject)
{
    const struct cli_option options[] = {
        {"pid", "N,...", "trace these processes, with their threads and descendants", OPTION_TEXT,
         &subject->pids, .letter = 'p'},
        {"name", "NAME", "the same for those that now have this name", OPTION_TEXT,
         .value = &subject->name},
        {"cgroup", "PATH", "trace a control group, such as a container's or a unit's", OPTION_TEXT,
         .value = &subject->cgroup},
        {"device", "DEV", "trace a block device and those under it, and no calls", OPTION_TEXT,
         .value = &subject->device},
        {"all", NULL, "trace the whole machine", OPTION_FLAG, .value = &subject->all},
    };
    for (size_t i = 0; i < LENGTH(options); i++)
        option_add(table, options[i]);
}

int count_subjects(const struct subject *subject)
{
    return (subject->pids || subject->name) + !!subject->cgroup + !!subject->device + subject->all +
           !!subject->command;
}

int start_tracing(struct tracing *tracing)
{
    if (count_subjects(&tracing->subject) != 1)
        return fail(EXIT_REFUSED, "give one thing to trace: --pid, --name, --cgroup, --device, "
                                  "--all, or a command after --");
    struct result *specimen = result_begin("trace");
    struct sightings seen = {0};
    result_add_series(specimen, LABELS("layer", "", "device", "", "file", "", "measure", ""),
                      hist_empty(IOLAT_LAYOUT_PG));
    sightings_add(&seen, tracing->selection, specimen);
    int status = check_live_selection(tracing->selection, &seen);
    sightings_clear(&seen);
    result_free(specimen);
    status = status ? status : tracing_open(tracing);
    if (status)
        return status;
    /* From here on, a signal must end the trace with its report. */
    if (!tracing->subject.command)
        interrupt_catch();
    fail(0, "tracing %s%s", tracing->words,
         tracing->duration_ns == FOREVER && !tracing->subject.command ? "; Ctrl-C ends it" : "");
    return EXIT_DONE;
}

static int run(struct tracing *tracing, struct monitor *monitor)
{
    int status = output_check(&monitor->saver.output, NULL);
    status = status ? status : start_tracing(tracing);
    if (status)
        return status;
    monitor->lines = !monitor->interval_ns ? NULL : monitor->saver.output.json ? stderr : stdout;
    if (!tracing_run(tracing, &monitor->observer))
        return tracing->command_status;
    return saver_deliver(&monitor->saver, monitor_finish(monitor), tracing->command_status);
}

int cmd_trace(int argc, char **argv)
{
    struct selection selection = {0};
    struct tracing tracing = {.duration_ns = FOREVER, .selection = &selection, .selects = true};
    struct monitor monitor = monitor_new(&tracing.source);
    struct output *output = &monitor.saver.output;
    struct selection_options selecting = {0};
    struct option_table table = {0};
    add_subject_options(&table, &tracing.subject);
    option_add(&table, (struct cli_option){"duration", "TIME", "stop after this long", OPTION_TIME,
                                           &tracing.duration_ns, MS, FOREVER, .letter = 'd'});
    add_selection_options(&table, &selecting);
    add_monitor_options(&table, &monitor, "print a line this often for each series that was busy");
    option_add(&table, (struct cli_option){"rows", NULL,
                                           "print the calls as the rows of pg_stat_io_histogram",
                                           OPTION_FLAG, .value = &output->rows});
    add_output_options(&table, output);
    struct operands operands = parse_options(argc, argv, &help, &table);
    tracing.subject.command = operands.count ? operands.items : NULL;

    int status = parse_selection(&selecting, &selection);
    output->by_device = names_devices(&selection);
    if (output->rows && !selection_mentions(&selection, "layer"))
        selection_filter(&selection, "layer=call");
    if (output->rows && !selection.grouped)
        selection_group_by(&selection, "backend_type,object,context");
    status = status ? status : run(&tracing, &monitor);
    saver_clear(&monitor.saver);
    result_free(monitor.result);
    tracing_close(&tracing);
    selection_clear(&selection);
    return status;
}
