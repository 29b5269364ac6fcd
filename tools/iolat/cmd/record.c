/* iolat record: histograms of an unmodified program. */
#include "cmd/commands.h"

#include "cmd/monitor.h"
#include "cmd/selection.h"
#include "source/record/recording.h"

#include <stdlib.h>
#include <unistd.h>

static const struct command_help help = {
    .name = "iolat record",
    .operands = "[--] COMMAND...",
    .about = "Runs a command, and reports on standard error how long its reads, writes and\n"
             "syncs of files took, and those of every process that it starts. PostgreSQL's\n"
             "are labelled by backend type and object. The exit status is the command's.\n",
    .examples = "  iolat record -- sqlite3 test.db 'CREATE TABLE t (x)'\n"
                "  iolat record --group-by process --output build.json -- make\n"
                "  iolat record --group-by file -- redis-server --appendonly yes\n"
                "  iolat record --registry /dev/shm/pg -- pg_ctl start\n",
    .min_operands = 1,
    .max_operands = -1,
    .stop_at_first_operand = true,
};

/* A daemon outlives its starter, and so does the keeping of --output. */
static void keep_saving(struct recording *recording, struct monitor *monitor)
{
    struct output *output = &monitor->saver.output;
    char *path = realpath(output->path, NULL); /* the follower leaves this directory */
    output->path = path;
    monitor->lines = NULL;
    monitor->alerts.stall_ns = 0;
    if (path && recording_follow(recording, &monitor->observer)) {
        const struct result *result = monitor_finish(monitor);
        _exit(result ? saver_finish(&monitor->saver, result) : EXIT_ERROR);
    }
    output->path = NULL;
    free(path);
}

static int run(struct recording *recording, struct monitor *monitor)
{
    struct output *output = &monitor->saver.output;
    struct sightings seen = {0};
    recording_prepare(recording);
    labels_add(&seen.own, "file", "");
    int status = check_live_selection(&recording->selection, &seen);
    sightings_clear(&seen);
    status = status ? status : output_check(output, recording->named_path);
    status = status ? status : recording_open(recording);
    if (status)
        return status;

    /* Looking often also keeps the pids of processes that end. */
    monitor->keeps_timeline =
        output->path || output->json || selection_mentions(&recording->selection, "pid");
    output->by_device = names_devices(&recording->selection);
    monitor->lines = monitor->interval_ns ? stderr : NULL;
    /* Standard error then holds the result. */
    if (output->json)
        monitor->alerts.stall_ns = 0;
    if (isatty(STDERR_FILENO) && !recording->named_path && !output->json)
        fprintf(stderr, "iolat: recording; to watch: iolat top %s\n", recording->placing.path);
    recording_run(recording, &monitor->observer);
    if (!recording->ending.started)
        return recording->ending.status;

    /* Only a failure to save counts: a standard error that nobody reads is the command's business.
     */
    const struct result *result = monitor_finish(monitor);
    bool unsaved = result ? saver_finish(&monitor->saver, result) : output->path != NULL;
    if (result)
        output_print(output, output->json ? FORMAT_JSON : FORMAT_TEXT, result, stderr);
    if (recording->ending.left_running && output->path && !unsaved && !output->place.is_stream)
        keep_saving(recording, monitor);
    return recording->ending.status == EXIT_DONE && unsaved ? EXIT_ERROR : recording->ending.status;
}

int cmd_record(int argc, char **argv)
{
    struct recording recording = {.size_bytes = IOLAT_REGISTRY_DEFAULT_SIZE};
    struct monitor monitor = monitor_new(&recording.source);
    struct selection_options selecting = {0};
    struct option_table table = {0};
    option_add(&table,
               (struct cli_option){"registry", "PATH",
                                   "record into this file, and keep it (default: a temporary one)",
                                   OPTION_TEXT, .value = &recording.named_path});
    option_add(&table, (struct cli_option){
                           "registry-size", "SIZE", "memory to reserve for it (default: 32 MiB)",
                           OPTION_SIZE, &recording.size_bytes, IOLAT_REGISTRY_MIN_SIZE,
                           .max = IOLAT_REGISTRY_MAX_SIZE});
    option_add(&table, (struct cli_option){"save-arguments", NULL,
                                           "put the command's arguments in the result, and not "
                                           "only its name",
                                           OPTION_FLAG, .value = &recording.save_arguments});
    add_selection_options(&table, &selecting);
    add_monitor_options(&table, &monitor, "print a line this often for each series that was busy");
    add_output_options(&table, &monitor.saver.output);
    recording.command = parse_options(argc, argv, &help, &table).items;

    int status = parse_selection(&selecting, &recording.selection);
    status = status ? status : run(&recording, &monitor);
    saver_clear(&monitor.saver);
    result_free(monitor.result);
    recording_close(&recording);
    return status;
}
