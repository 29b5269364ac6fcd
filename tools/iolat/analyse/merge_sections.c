#include "analyse/merge_sections.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    MOST_SLOWEST = 10,
    MOST_WARNINGS = 100,
    MOST_HOSTS_NAMED = 10
};

/* What a sum gathers from all its inputs. Of the other sections it keeps what they share. */
struct gathered {
    struct operations slowest;
    struct operations unfinished;
    struct warnings warnings;
    struct verdicts verdicts;
};

/* Each says that its figures are one run's, and not the sum's. */
static void gather_warnings(struct gathered *all, const struct result *from)
{
    const char *host = from->merged.runs.known ? NULL : from->environment.host;
    EACH(warning, from->warnings) {
        if (all->warnings.count >= MOST_WARNINGS || warnings_hold(all->warnings, warning->code))
            continue;
        struct warning copy = {0};
        shape_copy(&warning_shape, &copy, warning);
        if (host) {
            free(copy.message);
            copy.message =
                format("First seen in a run on %s: %s", host, or_empty(warning->message));
        }
        APPEND(all->warnings, copy);
    }
}

/* A copy that says where it ran, if the host is given: the sum may no longer have one. */
static struct operation operation_copy(const struct operation *operation, const char *host)
{
    struct operation copy = {0};
    shape_copy(&operation_shape, &copy, operation);
    labels_offer(&copy.labels, "host", host);
    return copy;
}

static void gather_operations(struct gathered *all, const struct result *from,
                              const struct selection *selection)
{
    EACH(operation, from->slowest)
        if ((all->slowest.count < MOST_SLOWEST ||
             operation->latency_ns.value > all->slowest.items[MOST_SLOWEST - 1].latency_ns.value) &&
            selection_admits_operation(selection, from, operation))
            operations_rank(&all->slowest, operation_copy(operation, from->environment.host),
                            MOST_SLOWEST);
    EACH(operation, from->unfinished)
        if (selection_admits_operation(selection, from, operation))
            APPEND(all->unfinished, operation_copy(operation, from->environment.host));
}

static void add_verdict(struct verdicts *verdicts, const struct verdict *verdict, const char *host)
{
    struct verdict copy = {0};
    shape_copy(&verdict_shape, &copy, verdict);
    copy.host = copy.host ? copy.host : copy_text(host);
    if (!copy.runs[DECISION_PASS].known)
        for (enum decision decision = 0; decision < DECISIONS; decision++)
            copy.runs[decision] = WHOLE(decision == verdict_decision(verdict));
    APPEND(*verdicts, copy);
}

static bool admits_verdict(const struct selection *selection, const struct result *from,
                           const struct verdict *verdict)
{
    struct operation stand_in = {.labels = LABELS("host", verdict->host)};
    bool admitted = selection_admits_operation(selection, from, &stand_in);
    labels_clear(&stand_in.labels);
    return admitted;
}

bool has_verdict_for(const struct result *result, const struct selection *selection)
{
    EACH(verdict, result->verdicts)
        if (admits_verdict(selection, result, verdict))
            return true;
    return !result->verdicts.count &&
           (result->verdict.outcome || same_text(result->command, "wal")) &&
           admits_verdict(selection, result, &result->verdict);
}

static void gather_verdicts(struct gathered *all, const struct result *from,
                            const struct selection *selection)
{
    const char *host = from->environment.host;
    EACH(verdict, from->verdicts)
        if (admits_verdict(selection, from, verdict))
            add_verdict(&all->verdicts, verdict, NULL);
    if (from->verdicts.count)
        return;
    if (from->verdict.outcome) {
        add_verdict(&all->verdicts, &from->verdict, host);
    } else if (from->status != RESULT_COMPLETE &&
               (same_text(from->command, "wal") || same_text(from->command, "clock"))) {
        /* The others' passes must not speak for it. */
        struct verdict none =
            verdict_make(DECISION_UNDECIDED, format("The run has no verdict, and the status %s.",
                                                    result_status_names[from->status]));
        add_verdict(&all->verdicts, &none, host);
        shape_clear(&verdict_shape, &none);
    }
}

static void gather(struct gathered *all, const struct result *from,
                   const struct selection *selection)
{
    gather_warnings(all, from);
    gather_operations(all, from, selection);
    gather_verdicts(all, from, selection);
}

static void drop_unselected(struct operations *list, const struct result *from,
                            const struct selection *selection)
{
    size_t kept = 0;
    EACH(operation, *list) {
        if (selection_admits_operation(selection, from, operation))
            list->items[kept++] = *operation;
        else
            shape_clear(&operation_shape, operation);
    }
    list->count = kept;
}

static void take_first(struct result *sum, const struct result *input,
                       const struct selection *selection)
{
    struct warnings own = sum->warnings;
    sum->warnings = (struct warnings){0};
    shape_copy(&sections_shape, sum, input);
    EACH(warning, own) {
        result_warn(sum, warning->code, "%s", warning->message);
        shape_clear(&warning_shape, warning);
    }
    free(own.items);
    drop_unselected(&sum->slowest, input, selection);
    drop_unselected(&sum->unfinished, input, selection);
    if (input->verdicts.count) {
        struct gathered all = {.verdicts = sum->verdicts};
        EACH(verdict, all.verdicts)
            shape_clear(&verdict_shape, verdict);
        all.verdicts.count = 0;
        gather_verdicts(&all, input, selection);
        sum->verdicts = all.verdicts;
    }
}

static int64_t runs_in(const struct result *result)
{
    return max64(1, min64(result->merged.runs.value, INT64_MAX / 2));
}

static void exchange(struct result *sum, struct gathered *all)
{
    struct gathered held = {sum->slowest, sum->unfinished, sum->warnings, sum->verdicts};
    sum->slowest = all->slowest;
    sum->unfinished = all->unfinished;
    sum->warnings = all->warnings;
    sum->verdicts = all->verdicts;
    *all = held;
}

static struct real lesser(struct real a, struct real b)
{
    return !a.known || (b.known && b.value < a.value) ? b : a;
}

void merge_sections(struct result *sum, const struct result *input,
                    const struct selection *selection, size_t earlier_inputs)
{
    if (!earlier_inputs) {
        take_first(sum, input, selection);
        return;
    }
    int64_t runs = runs_in(sum) + runs_in(input);
    struct whole lost = whole_sum(sum->registry.lost, input->registry.lost);
    struct whole untraced = whole_sum(sum->trace.lost, input->trace.lost);
    struct real seen[] = {lesser(sum->coverage.read, input->coverage.read),
                          lesser(sum->coverage.write, input->coverage.write)};
    struct flag live = sum->registry.live.known && !sum->registry.live.value ? sum->registry.live
                                                                             : input->registry.live;
    struct gathered all = {0};
    if (earlier_inputs == 1)
        gather(&all, sum, selection);
    else
        exchange(sum, &all);
    gather(&all, input, selection);

    shape_keep_shared(&sections_shape, sum, input);
    struct result *rest = result_new();
    exchange(sum, &all);
    exchange(rest, &all);
    result_free(rest);
    sum->merged.runs = WHOLE(runs);
    sum->registry.lost = lost;
    sum->trace.lost = untraced;
    sum->registry.live = live;
    sum->coverage.read = seen[0];
    sum->coverage.write = seen[1];
}

static int by_host(const void *left, const void *right)
{
    const struct verdict *a = left;
    const struct verdict *b = right;
    int order = strverscmp(or_empty(a->host), or_empty(b->host));
    return order ? order : (int)verdict_decision(b) - (int)verdict_decision(a);
}

/* A host's verdict is its worst. */
static void join_hosts(struct verdicts *verdicts)
{
    qsort(verdicts->items, verdicts->count, sizeof *verdicts->items, by_host);
    struct verdict *kept = verdicts->items;
    for (struct verdict *next = kept + 1; next < verdicts->items + verdicts->count; next++) {
        if (!same_text(next->host, kept->host)) {
            *++kept = *next;
            continue;
        }
        for (size_t i = 0; i < DECISIONS; i++)
            kept->runs[i] = WHOLE((uint64_t)kept->runs[i].value + (uint64_t)next->runs[i].value);
        shape_clear(&verdict_shape, next);
    }
    verdicts->count = (size_t)(kept + 1 - verdicts->items);
}

static void count_verdicts(struct result *sum)
{
    size_t hosts[DECISIONS] = {0};
    uint64_t runs[DECISIONS] = {0};
    enum decision worst = DECISION_PASS;
    char *failing = NULL;
    EACH(verdict, sum->verdicts) {
        enum decision decision = verdict_decision(verdict);
        worst = decision > worst ? decision : worst;
        if (hosts[decision]++ < MOST_HOSTS_NAMED && decision == DECISION_FAIL && verdict->host)
            append_text(&failing, "%s%s", failing ? ", " : ": ", verdict->host);
        for (size_t i = 0; i < DECISIONS; i++)
            runs[i] += (uint64_t)verdict->runs[i].value;
    }
    sum->verdict = verdict_make(
        worst,
        format("Of %zu host%s, %zu passed, %zu undecided and %zu failed%s%s.", sum->verdicts.count,
               sum->verdicts.count == 1 ? "" : "s", hosts[DECISION_PASS], hosts[DECISION_UNDECIDED],
               hosts[DECISION_FAIL], or_empty(failing),
               failing && hosts[DECISION_FAIL] > MOST_HOSTS_NAMED ? " and more" : ""));
    for (size_t i = 0; i < DECISIONS; i++)
        sum->verdict.runs[i] = WHOLE(runs[i]);
    free(failing);
}

static int oldest_first(const void *left, const void *right)
{
    int64_t a = ((const struct operation *)left)->latency_ns.value;
    int64_t b = ((const struct operation *)right)->latency_ns.value;
    return (a < b) - (a > b);
}

void conclude_sections(struct result *sum)
{
    if (sum->unfinished.count)
        qsort(sum->unfinished.items, sum->unfinished.count, sizeof(struct operation), oldest_first);
    shape_clear(&verdict_shape, &sum->verdict);
    if (!sum->verdicts.count)
        return;
    join_hosts(&sum->verdicts);
    count_verdicts(sum);
}
