#include "source/trace/testimony.h"

#include "source/environment.h"
#include "source/trace/postgres.h"
#include "util/units.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

static void explain(struct testimony *testimony, const struct notice *notice,
                    struct operation *operation)
{
    const struct sleep *longest = NULL;
    waits_add_spans(&operation->waits_ns, notice->account.spans_ns);
    for (const struct sleep *sleep = notice->account.sleeps;
         sleep < notice->account.sleeps + MOST_SLEEPS && sleep->ns; sleep++) {
        enum cause cause = reason_for(&testimony->reasons, &testimony->probes, sleep->stack).cause;
        operation->waits_ns.ns[cause].value += (int64_t)sleep->ns;
        longest = longest && longest->ns > sleep->ns ? longest : sleep;
    }
    if (longest)
        operation->kernel_function =
            copy_text(reason_for(&testimony->reasons, &testimony->probes, longest->stack).function);
    waits_settle(&operation->waits_ns, operation->latency_ns.value,
                 naming_device(&testimony->naming, notice->key.device)->has_server);
}

static struct operation operation_in(struct testimony *testimony, const struct notice *notice)
{
    bool began_before = notice->kind == NOTICE_ASLEEP;
    bool is_call = notice->key.layer == LAYER_CALL;
    int64_t began_unix_ns = wall_clock_ns() - (monotonic_ns() - (int64_t)notice->began_ns);
    struct operation operation = {
        .labels = naming_labels(&testimony->naming, &notice->key),
        .time = began_before ? NULL : copy_text(date_words(began_unix_ns).text),
        .latency_ns = WHOLE(notice->latency_ns),
        .offset = {notice->offset >= 0, max64(notice->offset, 0)},
        .size = {notice->size > 0, max64(notice->size, 0)},
        .pid = {is_call && notice->pid, notice->pid},
        .tid = {is_call && notice->tid, notice->tid},
        .process = is_call ? as_utf8(notice->process) : NULL,
        .path = path_in(notice),
        .error = notice->key.error ? copy_text(errno_words((int)notice->key.error).text) : NULL,
        .began_before = {began_before, began_before},
    };
    labels_remove(&operation.labels, "pid");
    labels_remove(&operation.labels, "process");
    if (is_call)
        explain(testimony, notice, &operation);
    return operation;
}

static void learn_postgres(struct testimony *testimony, const struct notice *notice)
{
    struct postgres server;
    int programs = probes_map(&testimony->probes, "programs");
    const char *problem = postgres_examine(notice->pid, &server);
    char *process = format("/proc/%" PRIu32 "/root/.", notice->pid);
    /* It has ended already, and the next to run it will ask again. */
    if (problem && notice->pid && access(process, F_OK) != 0 && errno == ENOENT)
        bpf_map_delete_elem(programs, &notice->key.file);
    else if (problem)
        result_warn(testimony->begun, "postgres-not-labelled",
                    "A program named postgres has no labels of pg_stat_io's, since its executable "
                    "cannot be used: %s.",
                    problem);
    else
        bpf_map_update_elem(programs, &notice->key.file, &server, BPF_ANY);
    if (!problem && !postgres_backend((uint8_t)server.version, 1))
        result_warn(
            testimony->begun, "postgres-not-labelled",
            "PostgreSQL %" PRIu32
            " is newer than this iolat, so backend_type is left out, and extends count as writes.",
            server.version);
    free(process);
}

static void take_notice(void *context, const struct notice *notice)
{
    struct testimony *testimony = context;
    if ((notice->kind == NOTICE_IN_FLIGHT || notice->kind == NOTICE_ASLEEP) &&
        notice->key.layer == LAYER_CALL)
        naming_use(&testimony->naming, notice->key.device);
    if (notice->kind == NOTICE_FILE)
        naming_add_file(&testimony->naming, notice);
    else if (notice->kind == NOTICE_PROGRAM)
        learn_postgres(testimony, notice);
    else if (notice->kind == NOTICE_SLOW)
        operations_rank(&testimony->begun->slowest, operation_in(testimony, notice), SLOWEST_KEPT);
    else if (naming_admits(&testimony->naming, &notice->key))
        operations_rank(&testimony->in_flight, operation_in(testimony, notice), MOST_LISTED);
}

void testimony_begin(struct testimony *testimony, struct options options)
{
    *testimony = (struct testimony){.probes = {options, take_notice, .context = testimony},
                                    .naming.probes = &testimony->probes,
                                    .begun = result_begin("trace")};
}

static void add_losses(struct result *result, const struct probes *probes)
{
    static const char *const losses[LOSSES] = {
        [LOST_ROWS] = "operations are in no series, as there were too many series",
        [LOST_FLIGHTS] = "operations are in no series, as too many were in flight at once",
        [LOST_ENDS] = "operations are in no series, as the kernel showed no completion",
        [LOST_THREADS] = "times the kernel had no memory to follow a thread",
        [LOST_MAPPINGS] = "major faults are in no series, as the mappings were being changed",
        [LOST_NOTICES] = "slow operations came too quickly to be listed, but are counted",
        [LOST_CAUSES] = "waits have the cause other, as there were too many kinds",
    };
    struct tallies tallies = probes_tallies(probes);
    uint64_t lost = probes_misses(probes);
    if (lost)
        result_warn(result, "trace-lost-counts",
                    "%" PRIu64
                    " times the kernel skipped a hook, so as many operations may be in no series.",
                    lost);
    for (enum loss loss = 0; loss < LOSSES; loss++) {
        if (tallies.lost[loss])
            result_warn(result, loss < LOST_NOTICES ? "trace-lost-counts" : "trace-lost-detail",
                        "%" PRIu64 " %s.", tallies.lost[loss], losses[loss]);
        lost += loss < LOST_NOTICES ? tallies.lost[loss] : 0;
    }
    result->trace.lost = WHOLE(lost);
    if (probes->misses_faults)
        result_warn(
            result, "faults-not-traced",
            "Major faults are not seen: the kernel refused perf_event_open. Run it as root.");
}

struct result *testimony_now(struct testimony *testimony)
{
    probes_list(&testimony->probes);
    struct result *result = result_copy(testimony->begun);
    result->unfinished = testimony->in_flight;
    testimony->in_flight = (struct operations){0};
    add_counts(result, &testimony->naming, &testimony->reasons);
    add_losses(result, &testimony->probes);
    return result;
}

void testimony_clear(struct testimony *testimony)
{
    probes_close(&testimony->probes);
    naming_clear(&testimony->naming);
    reasons_clear(&testimony->reasons);
    result_free(testimony->begun);
}
