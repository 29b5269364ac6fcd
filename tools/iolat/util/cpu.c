#include "util/cpu.h"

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
