/* Which CPUs a thread may run on. */
#ifndef UTIL_CPU_H
#define UTIL_CPU_H

#include "util/base.h"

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

#endif
