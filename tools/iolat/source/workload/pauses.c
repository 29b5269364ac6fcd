#include "source/workload/pauses.h"

#include "util/units.h"

#include <inttypes.h>
#include <stdlib.h>

/* Any machine is this late now and then. */
#define SHORTEST_NS (10 * MS)

#define NOTABLE_NS (100 * MS)

void pauses_reset(struct pauses *pauses)
{
    *pauses = (struct pauses){.lock = PTHREAD_MUTEX_INITIALIZER};
}

static void add(struct pauses *pauses, struct pause pause)
{
    struct pause *shortest = pauses->longest;
    for (size_t i = 1; i < LENGTH(pauses->longest); i++)
        shortest = pauses->longest[i].ns < shortest->ns ? &pauses->longest[i] : shortest;
    if (pause.ns > shortest->ns)
        *shortest = pause;
    if (pause.ns >= NOTABLE_NS)
        pauses->fresh = pause;
    pauses->totals.count++;
    pauses->totals.ns += pause.ns;
}

void pauses_note(struct pauses *pauses, iolat_time now, iolat_time next)
{
    pthread_mutex_lock(&pauses->lock);
    struct pause pause = {pauses->due, iolat_between_ns(pauses->due, now)};
    if (pause.from.ticks && pause.ns >= SHORTEST_NS)
        add(pauses, pause);
    IOLAT_STORE(pauses->due.ticks, max64(pauses->due.ticks, next.ticks));
    pthread_mutex_unlock(&pauses->lock);
}

struct pause pauses_fresh(struct pauses *pauses)
{
    pthread_mutex_lock(&pauses->lock);
    struct pause fresh = pauses->fresh;
    pthread_mutex_unlock(&pauses->lock);
    return fresh;
}

void pauses_take(struct pauses *pauses)
{
    pthread_mutex_lock(&pauses->lock);
    pauses->fresh.ns = 0;
    pthread_mutex_unlock(&pauses->lock);
}

struct pause_totals pauses_totals(struct pauses *pauses)
{
    pthread_mutex_lock(&pauses->lock);
    struct pause_totals totals = pauses->totals;
    pthread_mutex_unlock(&pauses->lock);
    return totals;
}

int64_t pauses_within(struct pauses *pauses, iolat_time start, int64_t ns)
{
    int64_t paused_ns = 0;
    pthread_mutex_lock(&pauses->lock);
    for (size_t i = 0; i < LENGTH(pauses->longest) && pauses->longest[i].ns; i++) {
        int64_t from_ns = iolat_between_ns(start, pauses->longest[i].from);
        paused_ns =
            max64(paused_ns, min64(from_ns + pauses->longest[i].ns, ns) - max64(from_ns, 0));
    }
    pthread_mutex_unlock(&pauses->lock);
    return paused_ns;
}

static int by_time(const void *left, const void *right)
{
    const struct pause *a = left;
    const struct pause *b = right;
    return (a->from.ticks > b->from.ticks) - (a->from.ticks < b->from.ticks);
}

void pauses_report(struct pauses *pauses, int64_t elapsed_ns, struct timer *timer,
                   struct result *result)
{
    pthread_mutex_lock(&pauses->lock);
    struct pause_totals totals = pauses->totals;
    struct pause longest = {0};
    size_t kept = (size_t)min64(totals.count, LENGTH(pauses->longest));
    for (size_t i = 0; i < kept; i++)
        longest = pauses->longest[i].ns > longest.ns ? pauses->longest[i] : longest;
    if (longest.ns >= NOTABLE_NS || totals.ns >= max64(NOTABLE_NS, elapsed_ns / 100)) {
        char *others = format(", and for %s in all, in %" PRId64 " pauses",
                              time_words(totals.ns).text, totals.count);
        result_warn(result, "paused",
                    "iolat itself was paused for %s from %s%s: it was stopped, throttled or given "
                    "no CPU. Nothing is known of the disk in that time.",
                    time_words(longest.ns).text, timer_date(timer, longest.from).text,
                    totals.count > 1 ? others : "");
        free(others);
        qsort(pauses->longest, kept, sizeof longest, by_time);
        for (const struct pause *pause = pauses->longest; pause < pauses->longest + kept; pause++)
            APPEND(result->pauses,
                   (struct pause_facts){.time = copy_text(timer_date(timer, pause->from).text),
                                        .duration_ns = WHOLE(pause->ns)});
    }
    pthread_mutex_unlock(&pauses->lock);
}
