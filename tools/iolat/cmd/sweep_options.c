#include "cmd/sweep_options.h"

#include "util/cpu.h"
#include "util/terminal.h"
#include "util/units.h"

#include <stdlib.h>

#define OVER_NAMES "rate|depth|jobs|block-size"

enum kind {
    KIND_READ,
    KIND_WRITE,
    KIND_MIX,
    KIND_WAL
};

enum {
    MOST_VALUES = 100,
    MOST_FOUND_JOBS = 16
};

static int rising(const void *left, const void *right)
{
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

/* Each value is read as the option of that name reads its own. */
static int parse_values(char *list, const struct option_table *table, const char *name,
                        struct sweep_plan *plan)
{
    struct cli_option option = {0};
    union {
        double real;
        int64_t whole;
    } parsed = {0};
    for (size_t i = 0; i < table->count; i++)
        option = same_text(table->options[i].name, name) ? table->options[i] : option;
    option.name = "over";
    option.value = &parsed;
    option.given = NULL;
    for (char *item; (item = strsep(&list, ","));) {
        if (option_store(&option, item))
            return EXIT_REFUSED;
        double value = option.kind == OPTION_REAL ? parsed.real : (double)parsed.whole;
        bool is_new = true;
        EACH(earlier, plan->values)
            is_new &= *earlier != value;
        if (is_new && APPEND(plan->values, value) == MOST_VALUES)
            return fail(EXIT_REFUSED, "--over takes %d values at most", MOST_VALUES);
    }
    qsort(plan->values.items, plan->values.count, sizeof(double), rising);
    return EXIT_DONE;
}

static int parse_over(const char *text, const struct option_table *table,
                      const struct workload_choices *choices, struct sweep_plan *plan)
{
    static const struct {
        double first;
        int count;
    } doublings[AXES] = {
        [AXIS_DEPTH] = {1, 9}, [AXIS_JOBS] = {1, 7}, [AXIS_BLOCK_SIZE] = {4096, 9}};
    int choice = 0;
    char *copy = copy_text(text);
    char *list = copy;
    int status =
        option_store(&(struct cli_option){"over", OVER_NAMES, .kind = OPTION_CHOICE, &choice},
                     strsep(&list, "="));
    enum axis axis = plan->workload.swept = AXIS_RATE + choice;
    char *name = choice_name(OVER_NAMES, choice);
    if (!status && choices->given[axis]) {
        status = fail(EXIT_REFUSED, "--%s conflicts with a sweep over %s", name, name);
        hint("list the values to try, as in --over %s=V,V", name);
    }
    if (!status && list)
        status = parse_values(list, table, name, plan);
    plan->ends_when_slow = !list && axis != AXIS_RATE;
    for (int i = 0; plan->ends_when_slow && i < doublings[axis].count; i++)
        APPEND(plan->values, doublings[axis].first * (1 << i));
    free(name);
    free(copy);
    return status;
}

static int parse_slo(const char *text, struct slo *slo)
{
    const char *limit = parse_percentile(text, &slo->percent);
    if (!limit)
        return fail(EXIT_REFUSED,
                    "invalid --slo '%s': it is not a percentile and a time, such as p99=2ms", text);
    /* Elsewhere that is seconds, which nobody means here. */
    if (!limit[strspn(limit, "0123456789. \t")])
        return fail(EXIT_REFUSED, "invalid --slo '%s': the time needs a unit, as in p99=2ms", text);
    return option_store(
        &(struct cli_option){"slo", .kind = OPTION_TIME, &slo->limit_ns, 1, .max = 3600 * SECOND},
        limit);
}

static int settle_kind(enum kind kind, const struct workload_choices *choices, struct workload *w)
{
    const char *odd = choices->cache_given     ? "cache"
                      : choices->pattern_given ? "pattern"
                      : w->sync_every          ? "sync-every"
                      : w->overwrite           ? "overwrite"
                                               : NULL;
    if (choices->read_percent_given && kind != KIND_MIX)
        return fail(EXIT_REFUSED, "--read-percent conflicts with any --workload but mix");
    if (kind == KIND_WAL && odd)
        return fail(EXIT_REFUSED, "--%s conflicts with --workload wal, which does as a log does",
                    odd);
    w->reads = kind == KIND_READ || kind == KIND_MIX;
    w->writes = kind != KIND_READ;
    return kind == KIND_WAL ? settle_log(w, choices, 0) : EXIT_DONE;
}

/* Where io_uring is blocked, as in many containers, threads take the place of depth. */
static void settle_concurrency(struct workload_choices *choices, struct sweep_plan *plan)
{
    struct workload *w = &plan->workload;
    bool over_rate = w->swept == AXIS_RATE;
    bool needs_queue = w->swept == AXIS_DEPTH || w->depth > 1;
    bool wants_queue = over_rate && !choices->given[AXIS_DEPTH] && !uring_engine.obstacle(1);
    if (!choices->engine_given && (needs_queue || wants_queue))
        while (!engines[choices->engine]->queues)
            choices->engine++;
    bool queues = engines[choices->engine]->queues;
    struct cpus cpus = cpus_allowed();
    plan->finds_depth =
        over_rate && !choices->given[AXIS_DEPTH] && (queues || !choices->given[AXIS_JOBS]);
    if (plan->finds_depth && !choices->given[AXIS_JOBS])
        plan->most_jobs = max64(1, min64(cpus_count(&cpus), MOST_FOUND_JOBS));
}

int parse_sweep(int argc, char **argv, const struct command_help *help,
                struct measurement *measurement, struct sweep_plan *plan, const char **path)
{
    struct option_table table = {0};
    struct workload *w = &plan->workload;
    struct text_list over = {0};
    struct text_list slo = {0};
    int kind = KIND_READ;
    *plan = (struct sweep_plan){.workload = workload_defaults()};
    w->swept = AXIS_RATE;
    option_add(&table, (struct cli_option){"over", OVER_NAMES,
                                           "what to vary; add =V,V... to choose the values (rate)",
                                           OPTION_LIST, .value = &over});
    option_add(&table, (struct cli_option){"workload", "read|write|mix|wal",
                                           "the operations, as in the command of that name (read)",
                                           OPTION_CHOICE, .value = &kind});
    option_add(&table, (struct cli_option){"slo", "pN=TIME",
                                           "find the highest load that keeps this percentile under "
                                           "this time",
                                           OPTION_LIST, .value = &slo});
    add_measurement_options(&table, measurement, w,
                            "read-percent engine depth jobs block-size size pattern cache sync "
                            "sync-every overwrite beside");
    *path = parse_options(argc, argv, help, &table).items[0];

    struct workload_choices *choices = &measurement->choices;
    if (over.count > 1 || slo.count > 1)
        return fail(EXIT_REFUSED, "a sweep takes one --%s: run one for each",
                    slo.count > 1 ? "slo" : "over");
    if (slo.count && w->sync_every > 1)
        return fail(EXIT_REFUSED, "--slo conflicts with --sync-every: it would judge the writes, "
                                  "and leave out the syncs that they wait for");
    if (parse_over(over.count ? over.items[0] : "rate", &table, choices, plan) ||
        (slo.count && parse_slo(slo.items[0], &w->slo)) || settle_kind(kind, choices, w) ||
        (kind == KIND_WAL && check_log_directory(*path)))
        return EXIT_REFUSED;
    settle_concurrency(choices, plan);
    if (w->swept == AXIS_DEPTH && !engines[choices->engine]->queues)
        return fail(EXIT_REFUSED,
                    "--over depth conflicts with the %s engine, which has one operation in flight",
                    engines[choices->engine]->name);
    return EXIT_DONE;
}
