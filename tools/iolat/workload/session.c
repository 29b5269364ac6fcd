#include "workload/session.h"

#include "result/environment.h"
#include "util/interrupt.h"
#include "util/terminal.h"
#include "util/units.h"
#include "workload/engine.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int session_open(struct session *session, const char *command, const char *path,
                 const struct workload *workload)
{
    int status = output_check(&session->output, path);
    if (!status)
        status = target_open(&session->target, path, workload);
    if (status)
        return status;
    const char *obstacle =
        workload->engine == ENGINE_URING ? uring_obstacle(workload->depth) : NULL;
    if (obstacle) {
        target_close(&session->target);
        fail(EXIT_ERROR, "cannot use io_uring: %s", obstacle);
        hint("--engine sync works everywhere");
        return EXIT_ERROR;
    }
    session->dog.result = session->result = result_begin(command);
    interrupt_catch();
    return EXIT_DONE;
}

bool session_reopen(struct session *session, const struct workload *workload)
{
    target_close(&session->target);
    if (target_open(&session->target, session->target.path, workload) == EXIT_DONE)
        return true;
    session->result->status = RESULT_FAILED;
    return false;
}

static void warn_of_holes(struct result *result, const struct target *target)
{
    int64_t covered = target->extents.blocks * target->extents.stride;
    if (covered && covered + target->extents.stride <= target->size)
        result_warn(
            result, "holes-skipped",
            "Only the %s of data in the file were used, not its holes or unwritten%s extents.",
            size_words(covered).text, target->extents.left_out_packed ? " or compressed" : "");
}

static void record_workload(struct result *result, const struct workload *workload, int64_t size)
{
    json_t *json = workload_json(workload, size);
    if (!workload->part) {
        result_set(result, "workload", json);
        return;
    }
    if (!json_object_get(result->sections, "workload"))
        result_set(result, "workload", json_pack("{s{}}", "parts"));
    json_t *parts = json_object_get(json_object_get(result->sections, "workload"), "parts");
    json_object_set_new(parts, workload->part, json);
}

bool session_run(struct session *session, const struct workload *workload)
{
    /* Asked now, because afterwards a stuck disk could hold up the look at the path. */
    json_t *target = target_json(&session->target);
    session->dog.workload = workload;
    free(session->trial.not_durable);
    session->trial =
        run_workload(&session->target, &session->dog, session->output.json ? stderr : stdout);
    json_object_set_new(target, "size", json_integer(session->target.size));
    result_set(session->result, "target", target);
    if (!workload->rested)
        record_workload(session->result, workload, session->target.size);
    warn_of_holes(session->result, &session->target);
    return session->result->status == RESULT_COMPLETE;
}

const struct series *session_series(const struct session *session, const char *part,
                                    enum op_type type)
{
    for (size_t i = 0; i < session->result->series_count; i++) {
        const json_t *labels = session->result->series[i]->labels;
        if (strcmp(get_text(labels, "io_type"), op_names[type]) == 0 &&
            strcmp(get_text(labels, "part"), part ? part : "") == 0)
            return session->result->series[i];
    }
    return NULL;
}

int session_close(struct session *session, int verdict)
{
    /*
     * After errors, the space of the temporary file may be needed for saving the result. Otherwise
     * the result goes first, because closing the file can block on a frozen file system.
     */
    if (session->result->status == RESULT_FAILED && !session->dog.abandoned)
        target_close(&session->target);
    int status = output_deliver(&session->output, session->result, stdout, verdict);
    /* The process then lingers until the kernel lets its stuck threads go. */
    if (session->dog.abandoned) {
        die_if_signalled(status);
        _exit(status);
    }
    target_close(&session->target);
    result_free(session->result);
    free(session->trial.not_durable);
    return status;
}

int session_main(int argc, char **argv, const struct command_help *help, struct workload workload)
{
    struct session session = {0};
    struct option_table options = {0};
    char *names = format("engine depth jobs block-size size pattern cache sync overwrite %s",
                         workload.reads && workload.writes ? "read-percent" : "");
    add_workload_options(&options, &workload, names);
    free(names);
    add_output_options(&options, &session.output);
    struct operands operands = parse_options(argc, argv, help, &options);

    int status = workload_settle(&workload, 3 * SECOND);
    if (!status)
        status = session_open(&session, argv[0], operands.items[0], &workload);
    if (status)
        return status;
    session_run(&session, &workload);
    return session_close(&session, EXIT_DONE);
}
