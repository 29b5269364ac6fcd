#include "cmd/saver.h"

#include "util/interrupt.h"
#include "util/terminal.h"
#include "view/text.h"

#include <inttypes.h>
#include <sys/resource.h>

static void *save(void *context)
{
    struct saver *saver = context;
    /* On Linux this is the thread's alone, which is to take no CPU from the timed I/O. */
    setpriority(PRIO_PROCESS, 0, 19);
    /* A sync could hold up the very disk that is being measured. */
    saver->problem = output_replace(&saver->output, saver->saving, false);
    return NULL;
}

static void after_join(struct saver *saver)
{
    result_free(saver->saving);
    saver->saving = NULL;
}

bool saver_is_ready(struct saver *saver)
{
    if (saver->saving && pthread_tryjoin_np(saver->thread, NULL) == 0) {
        after_join(saver);
        if (saver->problem && !saver->complained && !would_block(stderr))
            fail_to_save(&saver->output, saver->problem);
        saver->complained = saver->problem;
    }
    return !saver->saving;
}

/* What goes into the file in place of a result, to free; NULL if that is the result itself. */
static struct result *exported(struct saver *saver, const struct result *result)
{
    bool exports = saver->output.path && saver->output.format == FORMAT_PROMETHEUS;
    return exports ? export_advance(&saver->exporter, result) : NULL;
}

static void start(struct saver *saver, struct result *result)
{
    saver->saving = result;
    if (start_thread(&saver->thread, save, saver))
        after_join(saver);
}

void saver_start(struct saver *saver, struct result *result)
{
    struct result *metrics = exported(saver, result);
    if (metrics)
        result_free(result);
    start(saver, metrics ? metrics : result);
}

void saver_count(struct saver *saver, const struct result *result)
{
    struct flag alive = saver->exporter.health.alive;
    result_free(exported(saver, result));
    saver->exporter.health.alive = alive; /* as the file has it */
}

void saver_mourn(struct saver *saver)
{
    if (!saver_is_ready(saver) || (!saver->exporter.health.alive.value && !saver->problem))
        return;
    struct result *metrics = export_as_dead(&saver->exporter);
    if (metrics)
        start(saver, metrics);
}

void saver_wait(struct saver *saver)
{
    if (saver_is_ready(saver))
        return;
    struct timespec soon = {wall_clock_ns() / SECOND + 2, 0};
    if (pthread_timedjoin_np(saver->thread, NULL, &soon) != 0) {
        interrupt_release();
        pthread_join(saver->thread, NULL);
    }
    after_join(saver);
}

void saver_clear(struct saver *saver)
{
    saver_wait(saver);
    export_clear(&saver->exporter);
}

int saver_finish(struct saver *saver, const struct result *result)
{
    saver_wait(saver);
    struct result *metrics = exported(saver, result);
    const char *problem = saver->output.path
                              ? output_replace(&saver->output, metrics ? metrics : result, true)
                              : NULL;
    result_free(metrics);
    return problem ? fail_to_save(&saver->output, problem) : EXIT_DONE;
}

/* A service's report goes nowhere, and metrics have no place for the cause of a failure. */
static void tell_of_failure(const struct result *result)
{
    EACH(series, result->series)
        EACH(error, (*series)->errors_by_errno)
            if (!series_is(*series, "measure", "service"))
                fail(0, "%s failed %" PRIu64 " times with %s",
                     or_empty(labels_get((*series)->labels, "io_type")), error->count, error->name);
    print_warnings(stderr, result->warnings);
}

int saver_deliver(struct saver *saver, const struct result *result, int verdict)
{
    /* Printing goes first, since the disk may be stuck; unless it is the reader who is. */
    bool saves_first = would_block(stdout);
    int unsaved = saves_first ? saver_finish(saver, result) : EXIT_DONE;
    if (saves_first)
        interrupt_release();
    int format = saver->output.json ? FORMAT_JSON : FORMAT_TEXT;
    int unprinted = output_print(&saver->output, format, result, stdout);
    if (!saves_first)
        unsaved = saver_finish(saver, result);
    if (result->status == RESULT_FAILED && saver->output.format == FORMAT_PROMETHEUS)
        tell_of_failure(result);
    saver_clear(saver);
    if (result->status == RESULT_INTERRUPTED && interrupt_signal())
        return EXIT_SIGNAL + interrupt_signal();
    return unsaved || unprinted || result->status == RESULT_FAILED ? EXIT_ERROR : verdict;
}
