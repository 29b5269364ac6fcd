#include "source/workload/session.h"

#include "source/environment.h"

#include <stdlib.h>

/* It is known only once the file has been prepared. */
static void note_size(struct result *result, const struct target *target)
{
    struct workloads parts = result->workload.parts;
    struct workload_facts *last = parts.count ? &parts.items[parts.count - 1] : &result->workload;
    result->target.size = last->size = WHOLE(target->size);
}

static struct result *session_now(struct source *source)
{
    struct session *session = (struct session *)source;
    struct result *result = result_copy(session->result);
    if (session->run) {
        free(run_report(session->run, result).not_durable);
        note_size(result, &session->target);
        int64_t in_flight = watchdog_list(&session->dog, &result->unfinished, 1);
        if (in_flight)
            result->unfinished.items->count = WHOLE(in_flight);
    }
    if (!source->ended)
        result->status = RESULT_RUNNING;
    return result;
}

struct refusal session_open(struct session *session, const char *command, const char *path,
                            const struct workload *workload, struct observer *observer)
{
    const struct engine *engine = workload->engine;
    struct refusal refusal = target_open(&session->target, path, workload);
    const char *obstacle =
        !refusal.status && engine->obstacle ? engine->obstacle(workload->depth) : NULL;
    if (obstacle) {
        target_close(&session->target);
        refusal = (struct refusal){EXIT_ERROR, format("cannot use %s: %s", engine->name, obstacle),
                                   "--engine sync works everywhere"};
    }
    if (refusal.status)
        return refusal;
    session->source.now = session_now;
    session->result = result_begin(command);
    session->dog = (struct watchdog){session->result, observer, .origin = iolat_now()};
    return refusal;
}

bool session_reopen(struct session *session, const struct workload *workload)
{
    target_close(&session->target);
    struct refusal refusal = target_open(&session->target, session->target.path, workload);
    if (refusal.status) {
        result_warn(session->result, "prepare-failed", "The next part cannot run: %s.",
                    refusal.cause);
        session->result->status = RESULT_FAILED;
    }
    free(refusal.cause);
    return !refusal.status;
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

/* The first workload of a part stands for it. */
static void note_workload(struct result *result, const struct workload *workload)
{
    EACH(part, result->workload.parts)
        if (same_text(part->name, workload->part))
            return;
    if (workload->part)
        APPEND(result->workload.parts, workload_facts(workload));
    else if (!result->workload.engine)
        result->workload = workload_facts(workload);
}

bool session_run(struct session *session, const struct workload *workload)
{
    struct result *result = session->result;
    struct target *target = &session->target;
    /* Asked now, because afterwards a stuck disk could hold up the look at the path. */
    shape_clear(&target_shape, &result->target);
    result->target = target_facts(target);
    note_workload(result, workload);

    session->run = run_new(&(struct stream){workload, target}, 1, &session->dog);
    run_perform(session->run);
    free(session->trial.not_durable);
    session->trial = run_report(session->run, result);
    run_free(session->run);
    session->run = NULL;
    note_size(result, target);
    warn_of_holes(result, target);
    session->dog.observer->attend(session->dog.observer, &(struct pulse){.last = true});
    return result->status == RESULT_COMPLETE;
}

void session_free(struct session *session)
{
    target_close(&session->target);
    result_free(session->result);
    free(session->trial.not_durable);
}
