/* What a result says beside its series. docs/format.md gives the meaning of each member. */
#ifndef MODEL_FACTS_H
#define MODEL_FACTS_H

#include "model/shape.h"

struct environment {
    struct labels unknown;
    char *iolat, *fio, *host, *kernel, *architecture;
    struct whole cpus;
    char *clock, *kernel_clock_source, *cpu, *cpu_governor;
};

struct workload_facts {
    struct labels unknown;
    char *name; /* of a part */
    char *preset, *engine, *pattern, *cache, *sync, *writes, *latency;
    struct whole depth, jobs, block_size, size, seed, warmup_ns, duration_ns, count;
    struct real read_percent, rate;
    struct whole sync_every;
    char *beside;
    struct flag size_asked;
    struct workloads LIST(struct workload_facts) parts;
};

struct target_facts {
    struct labels unknown;
    char *path, *kind;
    struct whole size, alignment;
    char *file_system, *mount_options, *device, *write_cache, *beneath;
};

enum cause {
    CAUSE_RUNNING,
    CAUSE_RUN_QUEUE,
    CAUSE_DEVICE,
    CAUSE_JOURNAL,
    CAUSE_LOCK,
    CAUSE_THROTTLE,
    CAUSE_MEMORY,
    CAUSE_FROZEN,
    CAUSE_SERVER,
    CAUSE_OTHER,
    CAUSES
};

/* Time by cause. It adds up to a latency, or to a series' sum of them. */
struct waits {
    struct labels unknown;
    struct whole ns[CAUSES];
};

/* One of the slowest, or one that had not returned: then latency_ns is its age. */
struct operation {
    struct labels unknown;
    struct labels labels; /* those of its series, and its host in a sum */
    char *time;
    struct whole latency_ns, offset, size, job, pid, tid;
    char *process, *error;
    struct whole count, cpu_wait_ns, paused_ns;
    struct flag warmup;
    char *path, *kernel_function;
    struct waits waits_ns;
    struct flag began_before; /* the trace did: it has no time, and is older than its age */
};

struct operations LIST(struct operation);

struct pacing {
    struct labels unknown;
    char *part;
    struct real asked_per_s, achieved_per_s;
    struct whole not_started;
    struct lateness {
        struct labels unknown;
        struct whole median, p99, max;
    } lateness_ns;
};

struct sweep_facts {
    struct labels unknown;
    char *over, *cap;
    struct real capacity_per_s, knee_per_s, within_slo_per_s;
};

extern const struct shape sweep_shape;

struct pause_facts {
    struct labels unknown;
    char *time;
    struct whole duration_ns;
};

struct warning {
    struct labels unknown;
    char *code, *message;
};

struct warnings LIST(struct warning);

bool warnings_hold(struct warnings warnings, const char *code);

/* In rising order of trouble. */
enum decision {
    DECISION_PASS,
    DECISION_UNDECIDED,
    DECISION_FAIL,
    DECISIONS
};

struct verdict {
    struct labels unknown;
    char *host; /* in a sum */
    char *outcome;
    struct whole threshold_ns;
    struct texts faults;
    char *message;
    struct whole runs[DECISIONS]; /* in a sum, how many came to each decision */
};

struct registry_facts {
    struct labels unknown;
    char *stats_reset;
    struct flag timing, live;
    struct whole writers, lost, used_bytes, size_bytes;
    char *still_recording;
};

#define PARTIAL_COVERAGE "partial-coverage"

/* No queue of requests, and no FUSE server, answers this quickly. */
#define INSTANT_NS (2 * US)

struct coverage {
    struct labels unknown;
    struct real read, write;
};

/* Such as "saw only 2% of the writes", to free. It is for a recording that is partial. */
char *coverage_words(const struct coverage *coverage);

struct trace_facts {
    struct labels unknown;
    char *subject, *hooks;
    struct whole elapsed_ns, lost;
};

struct program {
    struct labels unknown;
    struct texts arguments;
    struct whole status;
};

struct merged {
    struct labels unknown;
    struct whole runs;
};

extern const struct shape environment_shape, workload_shape, target_shape, operation_shape,
    operations_shape, pacing_shape, pause_shape, warning_shape, warnings_shape, verdict_shape,
    registry_shape, coverage_shape, program_shape, merged_shape, waits_shape, trace_shape;

/* It takes over the message. */
struct verdict verdict_make(enum decision decision, char *message);

/* What it does not call a pass or a fail is undecided. */
enum decision verdict_decision(const struct verdict *verdict);

int decision_exit_status(enum decision decision);

/* Takes over an operation, and keeps it if it is among the most slowest, which come first. */
void operations_rank(struct operations *list, struct operation operation, size_t most);

#endif
