#include "model/facts.h"

#define RECORD struct environment
const struct shape environment_shape =
    SHAPE(SHAPE_SHEET, FIELD(iolat), FIELD(fio), FIELD(host), FIELD(kernel), FIELD(architecture),
          FIELD(cpus), FIELD(clock), FIELD(kernel_clock_source), FIELD(cpu), FIELD(cpu_governor));
#undef RECORD

static const struct shape parts_shape = {SHAPE_NAMED, sizeof(struct workloads), &workload_shape,
                                         NULL};

#define RECORD struct workload_facts
const struct shape workload_shape =
    SHAPE(SHAPE_SHEET, FIELD(name), FIELD(preset), FIELD(depth), FIELD(jobs), FIELD(block_size),
          FIELD(size), FIELD(size_asked), FIELD(read_percent), FIELD(seed), FIELD(warmup_ns),
          FIELD(engine), FIELD(pattern), FIELD(cache), FIELD(sync), FIELD(writes),
          FIELD(duration_ns), FIELD(count), FIELD(rate), FIELD(latency), FIELD(sync_every),
          FIELD(beside), NESTED(parts, &parts_shape));
#undef RECORD

#define RECORD struct target_facts
const struct shape target_shape =
    SHAPE(SHAPE_SHEET, FIELD(path), FIELD(kind), FIELD(size), FIELD(alignment), FIELD(file_system),
          FIELD(mount_options), FIELD(device), FIELD(write_cache), FIELD(beneath));
#undef RECORD

#define RECORD struct waits
const struct shape waits_shape =
    SHAPE(SHAPE_RECORD, FIELD_AS("running", ns[CAUSE_RUNNING]),
          FIELD_AS("run_queue", ns[CAUSE_RUN_QUEUE]), FIELD_AS("device", ns[CAUSE_DEVICE]),
          FIELD_AS("journal", ns[CAUSE_JOURNAL]), FIELD_AS("lock", ns[CAUSE_LOCK]),
          FIELD_AS("throttle", ns[CAUSE_THROTTLE]), FIELD_AS("memory", ns[CAUSE_MEMORY]),
          FIELD_AS("frozen", ns[CAUSE_FROZEN]), FIELD_AS("server", ns[CAUSE_SERVER]),
          FIELD_AS("other", ns[CAUSE_OTHER]));
#undef RECORD

#define RECORD struct trace_facts
const struct shape trace_shape =
    SHAPE(SHAPE_SHEET, FIELD(subject), FIELD(hooks), FIELD(elapsed_ns), FIELD(lost));
#undef RECORD

#define RECORD struct operation
const struct shape operation_shape =
    SHAPE(SHAPE_RECORD, FIELD(labels), FIELD(time), FIELD(latency_ns), FIELD(offset), FIELD(size),
          FIELD(job), FIELD(pid), FIELD(tid), FIELD(process), FIELD(count), FIELD(cpu_wait_ns),
          FIELD(paused_ns), FIELD(error), FIELD(warmup), FIELD(path),
          NESTED(waits_ns, &waits_shape), FIELD(kernel_function), FIELD(began_before));
#undef RECORD

const struct shape operations_shape = {SHAPE_LIST, sizeof(struct operations), &operation_shape,
                                       NULL};

#define RECORD struct lateness
static const struct shape lateness_shape =
    SHAPE(SHAPE_RECORD, FIELD_AS("50", median), FIELD_AS("99", p99), FIELD(max));
#undef RECORD

#define RECORD struct pacing
const struct shape pacing_shape =
    SHAPE(SHAPE_RECORD, FIELD(part), FIELD(asked_per_s), FIELD(achieved_per_s), FIELD(not_started),
          NESTED(lateness_ns, &lateness_shape));
#undef RECORD

#define RECORD struct sweep_facts
const struct shape sweep_shape = SHAPE(SHAPE_SHEET, FIELD(over), FIELD(capacity_per_s), FIELD(cap),
                                       FIELD(knee_per_s), FIELD(within_slo_per_s));
#undef RECORD

#define RECORD struct pause_facts
const struct shape pause_shape = SHAPE(SHAPE_RECORD, FIELD(time), FIELD(duration_ns));
#undef RECORD

#define RECORD struct warning
const struct shape warning_shape = SHAPE(SHAPE_RECORD, FIELD(code), FIELD(message));
#undef RECORD

const struct shape warnings_shape = {SHAPE_LIST, sizeof(struct warnings), &warning_shape, NULL};

#define RECORD struct verdict
const struct shape verdict_shape =
    SHAPE(SHAPE_RECORD, FIELD(host), FIELD(outcome), FIELD(threshold_ns), FIELD(faults),
          FIELD(message), FIELD_AS("passed", runs[DECISION_PASS]),
          FIELD_AS("undecided", runs[DECISION_UNDECIDED]), FIELD_AS("failed", runs[DECISION_FAIL]));
#undef RECORD

#define RECORD struct registry_facts
const struct shape registry_shape =
    SHAPE(SHAPE_RECORD, FIELD(stats_reset), FIELD(timing), FIELD(live), FIELD(writers), FIELD(lost),
          FIELD(used_bytes), FIELD(size_bytes), FIELD(still_recording));
#undef RECORD

#define RECORD struct coverage
const struct shape coverage_shape = SHAPE(SHAPE_RECORD, FIELD(read), FIELD(write));
#undef RECORD

char *coverage_words(const struct coverage *coverage)
{
    char *text = NULL;
    for (const struct field *field = coverage_shape.fields; field->name; field++) {
        const struct real *share = field_in(coverage, field);
        if (share->known && share->value >= 0 && share->value < 0.9)
            append_text(&text, "%s %d%% of the %ss", text ? " and" : "saw only",
                        (int)(share->value * 100), field->name);
    }
    return text ? text : copy_text("missed an unknown share of the I/O");
}

#define RECORD struct program
const struct shape program_shape = SHAPE(SHAPE_RECORD, FIELD(arguments), FIELD(status));
#undef RECORD

#define RECORD struct merged
const struct shape merged_shape = SHAPE(SHAPE_RECORD, FIELD(runs));
#undef RECORD

static const char *const decision_names[DECISIONS] = {"pass", "undecided", "fail"};

struct verdict verdict_make(enum decision decision, char *message)
{
    return (struct verdict){.outcome = copy_text(decision_names[decision]), .message = message};
}

enum decision verdict_decision(const struct verdict *verdict)
{
    for (enum decision decision = 0; decision < DECISIONS; decision++)
        if (same_text(verdict->outcome, decision_names[decision]))
            return decision;
    return DECISION_UNDECIDED;
}

int decision_exit_status(enum decision decision)
{
    static const int statuses[DECISIONS] = {EXIT_DONE, EXIT_TOO_FEW, EXIT_VERDICT};
    return statuses[decision];
}

void operations_rank(struct operations *list, struct operation operation, size_t most)
{
    APPEND(*list, operation);
    struct operation *place = &list->items[list->count - 1];
    for (; place > list->items && place[-1].latency_ns.value < operation.latency_ns.value; place--)
        *place = place[-1];
    *place = operation;
    while (list->count > most)
        shape_clear(&operation_shape, &list->items[--list->count]);
}

bool warnings_hold(struct warnings warnings, const char *code)
{
    EACH(warning, warnings)
        if (same_text(warning->code, code))
            return true;
    return false;
}
