/* iolat record: histograms of an unmodified program. */
#include "cli/output.h"
#include "cli/selection.h"
#include "cmd/commands.h"
#include "live/launch.h"
#include "live/load.h"
#include "live/preload.h"
#include "result/environment.h"
#include "util/interrupt.h"
#include "util/terminal.h"
#include "util/units.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static const struct command_help help = {
    .name = "iolat record",
    .operands = "[--] COMMAND...",
    .about = "Runs a command, and reports on standard error how long its reads, writes and\n"
             "syncs of files took, and those of every process that it starts. PostgreSQL's\n"
             "are labelled by backend type and object. The exit status is the command's.\n",
    .examples = "  iolat record -- sqlite3 test.db 'CREATE TABLE t (x)'\n"
                "  iolat record --group-by process --output build.json -- make\n"
                "  iolat record --registry /dev/shm/pg -- pg_ctl start\n",
    .min_operands = 1,
    .max_operands = -1,
    .stop_at_first_operand = true,
};

struct recording {
    const char *named_path;
    int64_t size_bytes;
    bool save_arguments;
    struct output output;
    struct selection selection;
    char *path; /* absolute, since the command may change directory */
    iolat_registry *registry;
    struct shim shim;
};

static int create_registry(struct recording *recording)
{
    char temporary[] = "/dev/shm/iolat-XXXXXX";
    const char *path = recording->named_path;
    int fd = path ? -1 : mkstemp(temporary);
    if (path || fd >= 0)
        recording->registry =
            iolat_registry_create(path ? path : temporary, (size_t)recording->size_bytes);
    int error = errno;
    close(fd);
    if (recording->registry) {
        recording->path = must(realpath(path ? path : temporary, NULL));
        return EXIT_DONE;
    }

    if (fd >= 0)
        unlink(temporary);
    fail(EXIT_REFUSED, "cannot make a registry of %s in %s: %s",
         size_words(recording->size_bytes).text, path ? path : "/dev/shm",
         iolat_registry_strerror(error));
    bool too_large = error == ENOSPC || error == EFBIG || error == EDQUOT || error == ENOMEM;
    hint(too_large ? "free some space, or pass a smaller --registry-size"
                   : "name another file with --registry");
    return EXIT_REFUSED;
}

static void before_exec(void *context)
{
    const struct recording *recording = context;
    shim_export(&recording->shim, recording->path);
}

static void clean_up(void *context)
{
    const struct recording *recording = context;
    shim_remove_copy(&recording->shim);
    if (!recording->named_path) {
        unlink(recording->path);
        return;
    }
    /* Stopping the clock keeps the rates right in a report made tomorrow. */
    iolat_snapshot *snapshot = take_snapshot(recording->registry, false);
    if (snapshot && !snapshot->writers)
        iolat_registry_set_timing(recording->registry, false);
    iolat_snapshot_free(snapshot);
}

static void explain_silence(struct result *result, const iolat_snapshot *snapshot,
                            const char *command)
{
    if (snapshot->opens == 0)
        result_warn(result, "not-preloaded", "Nothing of %s was recorded: %s.", command,
                    why_not_preloaded(command));
    else
        result_warn(result, "nothing-recorded",
                    "No read, write or sync call of libc was made on a file or block device. Not "
                    "seen: stdio's inner calls (fread, fprintf), mmap, copy_file_range, sendfile, "
                    "io_uring, raw system calls, and any program started that is static or setuid, "
                    "or has LD_PRELOAD taken out of its environment.");
}

/* Arguments can hold passwords, and results are made to be passed around. */
static json_t *program_json(char **command, bool with_arguments, int status)
{
    json_t *words = must(json_array());
    for (size_t i = 0; command[i] && (i == 0 || with_arguments); i++)
        json_array_append_new(words, json_text(command[i]));
    return json_pack("{so si}", "arguments", words, "status", shell_status(status));
}

/* Only a failure to save counts: a standard error that nobody reads is the command's business. */
static int deliver(struct output output, const struct result *result)
{
    int status = output_save(&output, result) ? EXIT_DONE : EXIT_ERROR;
    output.path = NULL;
    output_deliver(&output, result, stderr, EXIT_DONE);
    return status;
}

static int report(const struct recording *recording, char **command, struct ending ending)
{
    bool by_process = selects_processes(&recording->selection);
    iolat_snapshot *snapshot = take_snapshot(recording->registry, by_process);
    if (!snapshot)
        return fail_to_read(recording->path, errno);
    struct result *whole = result_begin("record");
    result_add_snapshot(whole, snapshot, by_process);
    result_set(whole, "program", program_json(command, recording->save_arguments, ending.status));
    json_t *section = json_object_get(whole->sections, "registry");
    json_object_del(section, "timing");
    if (ending.left_running)
        json_object_set_new(section, "still_recording", json_text(recording->path));
    if (!whole->series_count && !json_array_size(whole->warnings) &&
        (!ending.left_running || !snapshot->opens))
        explain_silence(whole, snapshot, command[0]);

    struct result *selected = result_select(whole, &recording->selection);
    int status = deliver(recording->output, selected ? selected : whole);
    result_free(selected);
    result_free(whole);
    iolat_snapshot_free(snapshot);
    return status;
}

static int run(struct recording *recording, char **command)
{
    struct launch launch = {command, before_exec, clean_up, .context = recording};
    launch_prepare(&launch);
    int status = output_check(&recording->output, recording->named_path);
    status = status ? status : shim_prepare(&recording->shim);
    status = status ? status : create_registry(recording);
    if (status != EXIT_DONE) {
        shim_remove_copy(&recording->shim);
        return status;
    }

    if (isatty(STDERR_FILENO) && !recording->named_path && !recording->output.json)
        fprintf(stderr, "iolat: recording; to watch: iolat top %s\n", recording->path);
    struct ending ending = launch_run(&launch);
    bool delivered = !ending.started || report(recording, command, ending) == EXIT_DONE;
    bool unsaved = !delivered && recording->output.path;
    return ending.status == EXIT_DONE && unsaved ? EXIT_ERROR : ending.status;
}

int cmd_record(int argc, char **argv)
{
    struct recording recording = {.size_bytes = IOLAT_REGISTRY_DEFAULT_SIZE};
    struct selection_options selecting = {0};
    struct option_table table = {0};
    option_add(&table, (struct cli_option){"registry", "PATH",
                                           "record into this file, and keep it (default: a "
                                           "temporary one in /dev/shm)",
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
    add_output_options(&table, &recording.output);
    struct operands operands = parse_options(argc, argv, &help, &table);

    int status = parse_selection(&selecting, &recording.selection);
    status = status ? status : run(&recording, operands.items);
    selection_clear(&recording.selection);
    iolat_registry_close(recording.registry);
    free(recording.path);
    free(recording.shim.path);
    return status;
}
