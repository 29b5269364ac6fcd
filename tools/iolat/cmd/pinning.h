/* --cpu. */
#ifndef CMD_PINNING_H
#define CMD_PINNING_H

#include "cmd/options.h"
#include "model/result.h"
#include "util/cpu.h"

void add_cpu_option(struct option_table *table, int64_t *cpu);

/*
 * Pins this thread to *cpu, which may be CURRENT_CPU, and leaves there the one it got. If that
 * fails for CURRENT_CPU, it stays so, and the result gets a warning. If it fails for a CPU that the
 * user chose, this says why and returns EXIT_REFUSED.
 */
int pin_thread(int64_t *cpu, struct result *result);

#endif
