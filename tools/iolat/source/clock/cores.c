#include "source/clock/cores.h"

#include "util/interrupt.h"

#include <iolat/api.h>

#include <pthread.h>

#define ENOUGH_TRADES 20000
#define PAIR_NS (200 * MS)
#define ALL_PAIRS_NS (2 * SECOND)
#define NO_READING INT64_MIN

struct side {
    _Alignas(64) int64_t reading_ns; /* the latest, for the other side to see */
    _Alignas(64) int64_t seen_ns;
    int64_t trades;
    int64_t backward_steps;
    int64_t worst_backward_ns;
};

struct pair {
    struct side home;
    struct side away;
    const struct clock *clock;
    bool done;
};

/* A reading taken after seeing another cannot be earlier, unless the two clocks disagree. */
static void trade(const struct clock *clock, struct side *own, const struct side *other)
{
    int64_t seen_ns = __atomic_load_n(&other->reading_ns, __ATOMIC_ACQUIRE);
    int64_t now_ns = clock_read_ns(clock);
    __atomic_store_n(&own->reading_ns, now_ns, __ATOMIC_RELEASE);
    if (seen_ns == own->seen_ns)
        return;
    own->seen_ns = seen_ns;
    own->trades++;
    if (now_ns < seen_ns) {
        own->backward_steps++;
        own->worst_backward_ns = max64(own->worst_backward_ns, seen_ns - now_ns);
    }
}

static void *trade_away(void *context)
{
    struct pair *pair = context;
    while (!IOLAT_LOAD(pair->done))
        trade(pair->clock, &pair->away, &pair->home);
    return NULL;
}

static bool start_on(int cpu, pthread_t *thread, struct pair *pair)
{
    struct cpus only = cpus_only(cpu);
    if (pthread_create(thread, NULL, trade_away, pair) != 0)
        return false;
    if (pthread_setaffinity_np(*thread, sizeof only, only.parts) == 0)
        return true;
    IOLAT_STORE(pair->done, true);
    pthread_join(*thread, NULL);
    return false;
}

static struct pair trade_with(const struct machine *machine, int cpu, int64_t limit_ns)
{
    struct side silent = {.reading_ns = NO_READING, .seen_ns = NO_READING};
    struct pair pair = {silent, silent, &machine->clocks[ROW_ORDERED], false};
    pthread_t thread;
    if (!start_on(cpu, &thread, &pair))
        return pair;
    int64_t deadline_ns = machine_now_ns(machine) + limit_ns;
    while (pair.home.trades < ENOUGH_TRADES && machine_now_ns(machine) < deadline_ns)
        for (int i = 0; i < 100; i++)
            trade(pair.clock, &pair.home, &pair.away);
    IOLAT_STORE(pair.done, true);
    pthread_join(thread, NULL);
    return pair;
}

struct clock_cores cores_compare(const struct machine *machine, const struct cpus *cpus,
                                 int home_cpu)
{
    int64_t limit_ns = min64(PAIR_NS, ALL_PAIRS_NS / max64(1, cpus_count(cpus)));
    int64_t compared = 0;
    int64_t backward_steps = 0;
    int64_t worst_ns = 0;
    for (int cpu = 0; home_cpu != CURRENT_CPU && cpu < MAX_CPUS && !interrupt_signal(); cpu++) {
        if (cpu == home_cpu || !cpus_have(cpus, cpu))
            continue;
        struct pair pair = trade_with(machine, cpu, limit_ns);
        compared += pair.home.trades > 0 && pair.away.trades > 0;
        backward_steps += pair.home.backward_steps + pair.away.backward_steps;
        worst_ns = max64(worst_ns, max64(pair.home.worst_backward_ns, pair.away.worst_backward_ns));
    }
    return (struct clock_cores){.compared = WHOLE(compared),
                                .backward_steps = WHOLE(backward_steps),
                                .worst_backward_ns = WHOLE(worst_ns)};
}
