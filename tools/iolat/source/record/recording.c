#include "source/record/recording.h"

#include "analyse/merge.h"
#include "source/environment.h"
#include "util/interrupt.h"
#include "util/terminal.h"
#include "util/units.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

static int create_registry(struct recording *recording)
{
    char temporary[] = "/dev/shm/iolat-XXXXXX";
    const char *path = recording->named_path;
    int fd = path ? -1 : mkstemp(temporary);
    if (path || fd >= 0)
        recording->reader.registry =
            iolat_registry_create(path ? path : temporary, (size_t)recording->size_bytes);
    int error = errno;
    close(fd);
    if (recording->reader.registry) {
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
    struct recording *recording = context;
    shim_remove_copy(&recording->shim);
    if (!recording->named_path) {
        unlink(recording->path);
        return;
    }
    /* Stopping the clock keeps the rates right in a report made tomorrow. */
    struct result *last = result_new();
    if (!registry_read(&recording->reader, &(struct selection){0}, last) &&
        !last->registry.writers.value)
        iolat_registry_set_timing(recording->reader.registry, false);
    result_free(last);
}

static void explain_silence(struct result *result, uint64_t opens, const char *command)
{
    if (opens == 0)
        result_warn(result, "not-preloaded", "Nothing of %s was recorded: %s.", command,
                    why_not_preloaded(command));
    else
        result_warn(result, "nothing-recorded",
                    "No read, write or sync call of libc was made on a file or block device. Not "
                    "seen: stdio's inner calls (fread, fprintf), mmap, copy_file_range, sendfile, "
                    "io_uring, raw system calls, and any program started that is static or setuid, "
                    "or has LD_PRELOAD taken out of its environment.");
}

static void add_ending(const struct recording *recording, struct result *result)
{
    struct ending ending = recording->ending;
    result->program.status = WHOLE(shell_status(ending.status));
    if (ending.left_running)
        result->registry.still_recording = copy_text(recording->path);
    if (!result->series.count && !result->warnings.count &&
        (!ending.left_running || !recording->reader.opens))
        explain_silence(result, recording->reader.opens, recording->command[0]);
}

static struct result *recording_now(struct source *source)
{
    struct recording *recording = (struct recording *)source;
    struct result *whole = result_copy(recording->begun);
    int error = registry_read(&recording->reader, &recording->selection, whole);
    if (error) {
        fail_to_read(recording->path, error);
        result_free(whole);
        return NULL;
    }
    whole->registry.timing = (struct flag){0};
    if (source->ended)
        add_ending(recording, whole);
    else
        whole->status = RESULT_RUNNING;
    return result_narrow(whole, &recording->selection);
}

void recording_prepare(struct recording *recording)
{
    recording->source.now = recording_now;
    recording->launch =
        (struct launch){recording->command, before_exec, clean_up, .context = recording};
    launch_prepare(&recording->launch);
}

int recording_open(struct recording *recording)
{
    int status = shim_prepare(&recording->shim);
    status = status ? status : create_registry(recording);
    if (status) {
        shim_remove_copy(&recording->shim);
        return status;
    }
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

void recording_close(struct recording *recording)
{
    selection_clear(&recording->selection);
    registry_reader_clear(&recording->reader);
    result_free(recording->begun);
    free(recording->path);
    free(recording->shim.path);
}

struct result *recording_specimen(void)
{
    struct result *result = result_begin("record");
    result_add_series(result,
                      LABELS("backend_type", "", "object", "", "context", "", "io_type", "", "pid",
                             "", "process", ""),
                      hist_empty(IOLAT_LAYOUT_REGISTRY));
    return result;
}
