#include "source/record/recording.h"

#include "analyse/merge.h"
#include "source/environment.h"
#include "util/interrupt.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void before_exec(void *context)
{
    const struct recording *recording = context;
    placing_publish(&recording->placing);
    shim_export(&recording->shim, recording->placing.path);
}

static int64_t audit(void *context)
{
    struct recording *recording = context;
    return auditor_run(&recording->auditor, recording->reader.registry);
}

static void clean_up(void *context)
{
    struct recording *recording = context;
    shim_remove_copy(&recording->shim);
    if (!recording->named_path) {
        unlink(recording->placing.path);
        return;
    }
    /* Stopping the clock keeps the rates right in a report made tomorrow. */
    struct result *last = result_new();
    if (!registry_read(&recording->reader, &(struct selection){0}, last) &&
        !last->registry.writers.value)
        iolat_registry_set_timing(recording->reader.registry, false);
    result_free(last);
}

/* It goes before the warning that the recording is partial, since it says more. */
static void explain_silence(struct result *result, bool has_shim, const char *command)
{
    struct warnings later = result->warnings;
    result->warnings = (struct warnings){0};
    if (!has_shim)
        result_warn(result, "not-preloaded", "Nothing of %s was recorded: %s.", command,
                    why_not_preloaded(command));
    else if (!later.count)
        result_warn(result, "nothing-recorded",
                    "No call of libc was made on a file or block device.");
    EACH(warning, later)
        APPEND(result->warnings, *warning);
    free(later.items);
}

static void add_ending(const struct recording *recording, struct result *result)
{
    struct ending ending = recording->ending;
    bool has_shim = recording->reader.logbook.loads;
    result->program.status = WHOLE(shell_status(ending.status));
    if (ending.left_running)
        result->registry.still_recording = copy_text(recording->placing.path);
    if (!result->series.count && (!ending.left_running || !has_shim))
        explain_silence(result, has_shim, recording->command[0]);
}

static struct result *recording_now(struct source *source)
{
    struct recording *recording = (struct recording *)source;
    struct result *whole = result_copy(recording->begun);
    int error = registry_read(&recording->reader, &recording->selection, whole);
    if (error) {
        fail_to_read(recording->placing.path, error);
        result_free(whole);
        return NULL;
    }
    whole->registry.timing = (struct flag){0};
    if (recording->ending.started)
        add_ending(recording, whole);
    if (!source->ended || recording->ending.left_running)
        whole->status = RESULT_RUNNING;
    whole->registry.live = FLAG(whole->status == RESULT_RUNNING);
    return result_narrow(whole, &recording->selection);
}

void recording_prepare(struct recording *recording)
{
    recording->source.now = recording_now;
    recording->launch =
        (struct launch){recording->command, before_exec, clean_up, audit, .context = recording};
    launch_prepare(&recording->launch);
}

int recording_open(struct recording *recording)
{
    int status = shim_prepare(&recording->shim);
    iolat_registry *registry = recording->reader.registry =
        status ? NULL
               : place_registry(recording->named_path, recording->size_bytes, &recording->placing);
    status = status || registry ? status : EXIT_REFUSED;
    if (status) {
        shim_remove_copy(&recording->shim);
        return status;
    }
    struct logbook *logbook = logbook_of(registry, true);
    logbook->by_file = selection_mentions(&recording->selection, "file");
    snprintf(logbook->program, sizeof logbook->program, "%s", recording->command[0]);
    recording->launch.kept_fd = recording->placing.fd;
    recording->auditor.family.registry_path = placing_mapped_name(&recording->placing);
    recording->begun = result_begin("record");
    /* Arguments can hold passwords, and results are made to be passed around. */
    for (size_t i = 0; recording->command[i] && (i == 0 || recording->save_arguments); i++)
        APPEND(recording->begun->program.arguments, copy_text(recording->command[i]));
    return EXIT_DONE;
}

void recording_run(struct recording *recording, struct observer *observer)
{
    recording->ending = launch_run(&recording->launch, observer);
    recording->source.ended = true;
}

bool recording_follow(struct recording *recording, struct observer *observer)
{
    recording->source.ended = false;
    bool has_followed = launch_follow(&recording->launch, observer);
    recording->ending.left_running &= !has_followed;
    return has_followed;
}

void recording_close(struct recording *recording)
{
    selection_clear(&recording->selection);
    registry_reader_clear(&recording->reader);
    result_free(recording->begun);
    free(recording->placing.path);
    free(recording->shim.path);
}

struct result *recording_specimen(void)
{
    struct result *result = result_begin("record");
    result_add_series(result,
                      LABELS("backend_type", "", "object", "", "context", "", "io_type", "",
                             "device", "", "pid", "", "process", ""),
                      hist_empty(IOLAT_LAYOUT_REGISTRY));
    return result;
}
