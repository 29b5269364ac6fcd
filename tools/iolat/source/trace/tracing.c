#include "source/trace/tracing.h"

#include "analyse/merge.h"
#include "source/launch.h"
#include "source/trace/testimony.h"
#include "util/interrupt.h"
#include "util/terminal.h"

#include <bpf/bpf.h>
#include <inttypes.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define TICK_NS (20 * MS)

struct attachment {
    struct observer between; /* a command's launch and the observer */
    struct observer *observer;
    struct tracing *tracing;
    struct testimony testimony;
    struct launch launch;
    struct cgroup cgroup;
    int64_t began_ns;
    int64_t ended_ns;
};

static struct result *tracing_now(struct source *source)
{
    struct tracing *tracing = (struct tracing *)source;
    struct attachment *inner = tracing->inner;
    int64_t elapsed_ns = (inner->ended_ns ? inner->ended_ns : monotonic_ns()) - inner->began_ns;
    struct result *result = testimony_now(&inner->testimony);
    result->trace.elapsed_ns = WHOLE(elapsed_ns);
    EACH(series, result->series)
        (*series)->elapsed_ns = (*series)->to_ns = elapsed_ns;
    /* Ctrl-C is how a trace with no duration is meant to end. */
    if (!source->ended)
        result->status = RESULT_RUNNING;
    else if (interrupt_signal() && tracing->duration_ns != FOREVER)
        result->status = RESULT_INTERRUPTED;
    if (tracing->command_status)
        result->program.status = WHOLE(shell_status(tracing->command_status));
    result = tracing->selects ? result_narrow(result, tracing->selection) : result;
    if (inner->cgroup.path && !cgroup_is_populated(&inner->cgroup))
        result->health.alive = FLAG(false);
    return result;
}

static int check_found(const struct probes *probes, const struct chosen *chosen)
{
    for (size_t i = 0; i < chosen->required; i++) {
        uint32_t found = 0;
        bpf_map_lookup_elem(probes_map(probes, "chosen"), &chosen->numbers.items[i], &found);
        if (!found)
            return fail(EXIT_REFUSED,
                        "cannot trace %" PRIu32
                        ": there is no such process, or it is a thread or the kernel's",
                        chosen->numbers.items[i]);
    }
    return EXIT_DONE;
}

static void aim_at_cgroup(struct attachment *inner)
{
    bpf_map_update_elem(probes_map(&inner->testimony.probes, "chosen_cgroup"), &(int){0},
                        &inner->cgroup.fd, BPF_ANY);
}

static int attach(struct attachment *inner, const struct chosen *chosen)
{
    struct probes *probes = &inner->testimony.probes;
    int status = probes_load(probes);
    if (status)
        return status;
    EACH(number, chosen->numbers)
        if (*number &&
            bpf_map_update_elem(probes_map(probes, "chosen"), number, &(uint32_t){0}, BPF_ANY) &&
            !inner->cgroup.path)
            return fail(EXIT_REFUSED, "cannot trace so many processes one by one: name their "
                                      "parent, or their control group");
    if (inner->cgroup.path)
        aim_at_cgroup(inner);
    status = probes_attach(probes);
    if (status)
        return status;

    probes_mark_threads(probes);
    probes_drain(probes);
    inner->testimony.begun->started_unix_ns = wall_clock_ns();
    inner->began_ns = monotonic_ns();
    probes_set_gate(probes, true);
    /* Again, for threads that were started meanwhile, and calls that had begun by now. */
    probes_mark_threads(probes);
    return check_found(probes, chosen);
}

static struct options options_for(const struct tracing *tracing)
{
    const struct subject *subject = &tracing->subject;
    bool by_pid = selection_mentions(tracing->selection, "pid");
    return (struct options){
        .who = subject->all      ? WHO_ALL
               : subject->device ? WHO_DEVICE
               : subject->cgroup ? WHO_CGROUP
                                 : WHO_PROCESSES,
        .by_file = selection_mentions(tracing->selection, "file"),
        .by_pid = by_pid,
        .by_process = by_pid || selection_mentions(tracing->selection, "process"),
        .has_command = subject->command,
    };
}

int tracing_open(struct tracing *tracing)
{
    struct attachment *inner = tracing->inner = must(calloc(1, sizeof *inner));
    struct chosen chosen;
    tracing->source.now = tracing_now;
    testimony_begin(&inner->testimony, options_for(tracing));
    int status = subject_resolve(&tracing->subject, &chosen);
    inner->cgroup = chosen.cgroup;
    status = status ? status : attach(inner, &chosen);
    struct result *begun = inner->testimony.begun;
    tracing->words = begun->trace.subject = as_utf8(or_empty(chosen.words));
    if (!tracing->subject.device)
        begun->trace.hooks =
            copy_text(inner->testimony.probes.by_fentry ? "fentry" : "tracepoints");
    free(begun->environment.clock);
    begun->environment.clock = NULL;
    chosen_clear(&chosen);
    return status;
}

static int64_t attend(struct observer *between, const struct pulse *unused)
{
    (void)unused;
    struct attachment *inner = (struct attachment *)between;
    struct pulse pulse = {monotonic_ns() - inner->began_ns,
                          .length_ns = inner->tracing->duration_ns};
    probes_drain(&inner->testimony.probes);
    if (cgroup_reopen(&inner->cgroup))
        aim_at_cgroup(inner);
    if (pulse.elapsed_ns >= pulse.length_ns)
        return PLEASE_STOP;
    return min64(inner->observer->attend(inner->observer, &pulse),
                 min64(TICK_NS, pulse.length_ns - pulse.elapsed_ns));
}

static bool has_subject(const struct probes *probes)
{
    return probes->options.who != WHO_PROCESSES || probes_tallies(probes).threads > 0;
}

bool tracing_run(struct tracing *tracing, struct observer *observer)
{
    struct attachment *inner = tracing->inner;
    struct probes *probes = &inner->testimony.probes;
    struct ending ending = {.started = true, .left_running = true};
    inner->between.attend = attend;
    inner->observer = observer;
    inner->tracing = tracing;
    if (tracing->subject.command) {
        inner->launch = (struct launch){tracing->subject.command, .may_leave = true};
        launch_prepare(&inner->launch);
        ending = launch_run(&inner->launch, &inner->between);
        tracing->command_status = ending.status;
        sigprocmask(SIG_SETMASK, &inner->launch.original_mask, NULL);
    }
    interrupt_catch();
    while (ending.left_running && ending.status < EXIT_SIGNAL && !interrupt_signal() &&
           has_subject(probes)) {
        int64_t wait_ns = attend(&inner->between, NULL);
        if (wait_ns == PLEASE_STOP)
            break;
        nanosleep(&(struct timespec){.tv_nsec = wait_ns}, NULL);
    }
    probes_set_gate(probes, false);
    inner->ended_ns = monotonic_ns();
    return ending.started;
}

void tracing_close(struct tracing *tracing)
{
    if (tracing->inner) {
        testimony_clear(&tracing->inner->testimony);
        cgroup_close(&tracing->inner->cgroup);
    }
    free(tracing->inner);
}
