/* The result: what every source yields, and all that any output reads. Text may be users' text. */
#ifndef MODEL_RESULT_H
#define MODEL_RESULT_H

#include "model/facts.h"
#include "model/index.h"
#include "model/series.h"
#include "model/timing.h"

/* In rising order of trouble. */
enum result_status {
    RESULT_COMPLETE,
    RESULT_RUNNING,
    RESULT_INTERRUPTED,
    RESULT_FAILED,
    RESULT_STATUSES
};

extern const char *const result_status_names[RESULT_STATUSES];

/* A source's signs of life, for its metrics. A time is 0 if it is not known. */
struct health {
    struct flag alive;
    int64_t counted_unix_ns; /* when a count was last seen to have risen */
    int64_t updated_unix_ns;
    int64_t period_ns; /* until the next update; 0 if none is to come */
};

struct result {
    /* Its sections, which sections_shape describes. */
    struct labels unknown;
    char *command;
    struct environment environment;
    struct workload_facts workload;
    struct target_facts target;
    struct operations slowest;
    struct operations unfinished;
    struct pacing pacing;
    struct sweep_facts sweep;
    struct pause_list LIST(struct pause_facts) pauses;
    struct verdict verdict;
    struct verdicts LIST(struct verdict) verdicts; /* of a sum: one for each host */
    struct registry_facts registry;
    struct coverage coverage;
    struct trace_facts trace;
    struct program program;
    struct clock_facts clock;
    struct bench_facts bench;
    struct merged merged;
    char *origins;            /* see analyse/origins.h */
    struct warnings findings; /* see analyse/findings.h */
    struct warnings warnings;

    enum result_status status;
    int64_t started_unix_ns; /* 0 if unknown */
    struct series_list LIST(struct series *) series;
    struct labels identity; /* never saved: what tells an export of it from another, in a metric of
                               the whole */
    struct health health;   /* never saved */
    struct index index;     /* of the series. In a file that is not merged yet, two can be alike */
};

extern const struct shape sections_shape;

/* A complete, empty result. */
struct result *result_new(void);
struct result *result_copy(const struct result *result);
void result_free(struct result *result);

/* Appends a series, which takes over labels and hist. It stays in place as more are added. */
struct series *result_add_series(struct result *result, struct labels labels, struct hist *hist);

/* NULL if there is none with these labels. The result may be NULL. */
struct series *result_find(const struct result *result, struct labels labels);

/* Call it after changing the labels of series. */
void result_reindex(struct result *result);

/* Adds a warning, unless the same one is there. The message is one ASCII sentence or two. */
PRINTF(3) void result_warn(struct result *result, const char *code, const char *template, ...);

bool result_has_warning(const struct result *result, const char *code);

/* Those in its series, failed ones too. */
uint64_t result_operations(const struct result *result);

/* Whether another tool measured it. */
static inline bool is_imported(const struct result *result)
{
    return same_text(result->command, "fio") || same_text(result->command, "hdr");
}

/* Whether its series time clocks and loops, and no storage. */
static inline bool is_of_timing(const struct result *result)
{
    return same_text(result->command, "clock") || same_text(result->command, "bench");
}

/* The operations that a registry or a trace has in no series. */
struct whole result_lost(const struct result *result);

/*
 * The workload of a series with these labels: that of its part or fio job, or else the result's.
 * Only a part has a name. Of a neighbour, nothing is known.
 */
const struct workload_facts *result_workload(const struct result *result, struct labels labels);

/* A fact of that workload, the target or the environment, to free. NULL if it is not known. */
char *result_fact(const struct result *result, struct labels labels, const char *name);

#endif
