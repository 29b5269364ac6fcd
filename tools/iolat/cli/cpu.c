#include "cli/cpu.h"

#include "util/terminal.h"

#include <errno.h>
#include <string.h>

struct cpus cpus_allowed(void)
{
    struct cpus cpus = {0};
    sched_getaffinity(0, sizeof cpus, cpus.parts);
    return cpus;
}

struct cpus cpus_only(int cpu)
{
    struct cpus cpus = {0};
    CPU_SET_S((size_t)cpu, sizeof cpus, cpus.parts);
    return cpus;
}

bool cpus_have(const struct cpus *cpus, int cpu)
{
    return CPU_ISSET_S((size_t)cpu, sizeof *cpus, cpus->parts);
}

int cpus_count(const struct cpus *cpus)
{
    return CPU_COUNT_S(sizeof *cpus, cpus->parts);
}

void add_cpu_option(struct option_table *table, int64_t *cpu)
{
    option_add(table, (struct cli_option){"cpu", "N", "the CPU to run on (the one it starts on)",
                                          OPTION_INTEGER, cpu, .max = MAX_CPUS - 1});
}

int pin_thread(int64_t *cpu, struct result *result)
{
    int wanted = *cpu == CURRENT_CPU ? sched_getcpu() : (int)*cpu;
    struct cpus only = cpus_only(wanted);
    if (sched_setaffinity(0, sizeof only, only.parts) == 0) {
        *cpu = wanted;
        return EXIT_DONE;
    }
    const char *cause =
        errno == EINVAL ? "it does not exist, or this process may not use it" : strerror(errno);
    if (*cpu != CURRENT_CPU)
        return fail(EXIT_REFUSED, "cannot run on CPU %d: %s", wanted, cause);
    result_warn(result, "not-pinned",
                "The thread could not be pinned (%s), so moves between CPUs add to the figures.",
                cause);
    return EXIT_DONE;
}
