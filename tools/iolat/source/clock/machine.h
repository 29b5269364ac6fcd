/* The clocks of a machine, behind function pointers so that tests can script bad ones. */
#ifndef SOURCE_CLOCK_MACHINE_H
#define SOURCE_CLOCK_MACHINE_H

#include "util/base.h"

#include <time.h>

enum clock_row {
    ROW_FAST,
    ROW_ORDERED,
    ROW_MONOTONIC,
    ROW_RAW,
    ROW_COARSE,
    ROW_REALTIME,
    ROW_BOOTTIME,
    ROW_PROCESS,
    ROW_THREAD,
    ROW_GETTIMEOFDAY,
    CLOCK_ROWS
};

struct clock {
    const char *name;
    const char *nickname;
    clockid_t id;
    int64_t (*read_ns)(clockid_t id);
    int64_t (*system_call_ns)(clockid_t id); /* NULL if it is not the kernel's */
    bool claims;                             /* clock_getres speaks for it */
    bool settable;                           /* so it may step back */
};

struct machine {
    struct clock clocks[CLOCK_ROWS];
    bool uses_counter;   /* iolat reads the CPU's counter, and not CLOCK_MONOTONIC */
    char *kernel_source; /* both NULL where sysfs is hidden */
    char *available_sources;
};

struct machine machine_open(void);
void machine_close(struct machine *machine);

/* The row of a clock, by name or nickname; or -1, after saying which there are. */
int machine_find_clock(const struct machine *machine, const char *name);

static inline int64_t clock_read_ns(const struct clock *clock)
{
    return clock->read_ns(clock->id);
}

/* The time that measurements are paced and costed by. */
static inline int64_t machine_now_ns(const struct machine *machine)
{
    return clock_read_ns(&machine->clocks[ROW_MONOTONIC]);
}

#endif
