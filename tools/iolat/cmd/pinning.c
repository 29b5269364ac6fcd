#include "cmd/pinning.h"

#include "util/terminal.h"

#include <errno.h>
#include <string.h>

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
