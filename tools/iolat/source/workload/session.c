#include "source/workload/session.h"

#include "analyse/steps.h"
#include "source/environment.h"
#include "source/workload/prepare.h"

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
    if (!refusal.status && workload->beside) {
        refusal = neighbour_open(&session->neighbour, &session->target, workload);
        if (refusal.status)
            target_close(&session->target);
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
    if (workload->part && !workload->swept)
        APPEND(result->workload.parts, workload_facts(workload));
    else if (!result->workload.engine)
        result->workload = workload_facts(workload);
}

static void tell_of_end(const struct session *session)
{
    session->dog.observer->attend(session->dog.observer, &(struct pulse){.last = true});
}

static void forget_step(struct result *result, const struct workload *workload)
{
    struct labels step = workload_step_labels(workload);
    steps_remove(result, step);
    labels_clear(&step);
}

/* Of a sweep's warnings from first on, those that are news stay, and name their step. */
static void place_warnings(struct warnings *warnings, size_t first, const struct workload *workload)
{
    char *step = workload_step_words(workload);
    size_t kept = first;
    for (size_t i = first; i < warnings->count; i++) {
        struct warning warning = warnings->items[i];
        bool is_news = true;
        for (size_t earlier = 0; earlier < first; earlier++)
            is_news &= !same_text(warnings->items[earlier].code, warning.code);
        if (is_news)
            warnings->items[kept++] =
                (struct warning){.code = copy_text(warning.code),
                                 .message = format("First seen at %s: %s", step, warning.message)};
        shape_clear(&warning_shape, &warning);
    }
    warnings->count = kept;
    free(step);
}

/* Both files are filled before either run, so that the two find the disk alike. */
static size_t list_streams(struct session *session, const struct workload *workload,
                           struct stream streams[2])
{
    struct neighbour *neighbour = &session->neighbour;
    streams[0] = (struct stream){workload, &session->target};
    streams[1] = (struct stream){&neighbour->workload, &neighbour->target};
    if (!workload->beside)
        return 1;
    if (neighbour->target.blank &&
        !prepare_target(&neighbour->target, &neighbour->workload, &session->dog))
        return 0;
    neighbour_join(neighbour, workload);
    return workload->accompanied ? 2 : 1;
}

bool session_run(struct session *session, const struct workload *workload)
{
    struct result *result = session->result;
    struct target *target = &session->target;
    /* Asked now, because afterwards a stuck disk could hold up the look at the path. */
    shape_clear(&target_shape, &result->target);
    result->target = target_facts(target);
    note_workload(result, workload);

    if (workload->swept) {
        forget_step(result, workload);
        tell_of_end(session);
    }
    struct stream streams[2];
    size_t count = list_streams(session, workload, streams);
    session->run = run_new(streams, count ? count : 1, &session->dog);
    if (count)
        run_perform(session->run);
    size_t earlier_warnings = result->warnings.count;
    free(session->trial.not_durable);
    session->trial = run_report(session->run, result);
    run_free(session->run);
    session->run = NULL;
    if (workload->swept)
        place_warnings(&result->warnings, earlier_warnings, workload);
    bool says_nothing = workload->scouts || (workload->swept && !session->trial.load.operations);
    if (says_nothing && result->status != RESULT_FAILED)
        forget_step(result, workload);
    note_size(result, target);
    warn_of_holes(result, target);
    tell_of_end(session);
    return result->status == RESULT_COMPLETE;
}

void session_close_files(struct session *session)
{
    neighbour_close(&session->neighbour);
    target_close(&session->target);
}

void session_free(struct session *session)
{
    session_close_files(session);
    result_free(session->result);
    free(session->trial.not_durable);
}
