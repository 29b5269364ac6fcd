/* Which CPUs a thread may run on. */
#ifndef CLI_CPU_H
#define CLI_CPU_H

#include "cli/options.h"
#include "result/result.h"

#include <sched.h>

enum {
    MAX_CPUS = 8192, /* the most that Linux can be built for */
    CURRENT_CPU = -1
};

struct cpus {
    cpu_set_t parts[MAX_CPUS / CPU_SETSIZE];
};

/* The CPUs that this thread may use; none if the system will not say. */
struct cpus cpus_allowed(void);

struct cpus cpus_only(int cpu);
bool cpus_have(const struct cpus *cpus, int cpu);
int cpus_count(const struct cpus *cpus);

/* Adds --cpu. */
void add_cpu_option(struct option_table *table, int64_t *cpu);

/*
 * Pins this thread to *cpu, which may be CURRENT_CPU, and leaves there the one it got. If that
 * fails for CURRENT_CPU, it stays so, and the result gets a warning. If it fails for a CPU that the
 * user chose, this says why and returns EXIT_REFUSED.
 */
int pin_thread(int64_t *cpu, struct result *result);

#endif
