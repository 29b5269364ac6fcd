#include "source/clock/machine.h"

#include "source/environment.h"
#include "util/file.h"
#include "util/terminal.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

static int64_t fast_ns(clockid_t unused)
{
    (void)unused;
    return iolat_between_ns((iolat_time){0}, iolat_now());
}

static int64_t ordered_ns(clockid_t unused)
{
    (void)unused;
    return iolat_between_ns((iolat_time){0}, iolat_now_ordered());
}

static int64_t gettime_ns(clockid_t id)
{
    struct timespec now = {0};
    clock_gettime(id, &now);
    return now.tv_sec * SECOND + now.tv_nsec;
}

static int64_t gettime_call_ns(clockid_t id)
{
    struct timespec now = {0};
    syscall(SYS_clock_gettime, id, &now);
    return now.tv_sec * SECOND + now.tv_nsec;
}

static int64_t timeofday_ns(clockid_t unused)
{
    struct timeval now = {0};
    (void)unused;
    gettimeofday(&now, NULL);
    return now.tv_sec * SECOND + now.tv_usec * US;
}

static int64_t timeofday_call_ns(clockid_t unused)
{
    struct timeval now = {0};
    (void)unused;
    syscall(SYS_gettimeofday, &now, NULL);
    return now.tv_sec * SECOND + now.tv_usec * US;
}

#define POSIX_CLOCK(id, nickname) #id, nickname, id, gettime_ns, gettime_call_ns, .claims = true

struct machine machine_open(void)
{
    return (struct machine){
        .clocks =
            {
                [ROW_FAST] = {"iolat_now", "fast", .read_ns = fast_ns},
                [ROW_ORDERED] = {"iolat_now_ordered", "ordered", .read_ns = ordered_ns},
                [ROW_MONOTONIC] = {POSIX_CLOCK(CLOCK_MONOTONIC, "monotonic")},
                [ROW_RAW] = {POSIX_CLOCK(CLOCK_MONOTONIC_RAW, "raw")},
                [ROW_COARSE] = {POSIX_CLOCK(CLOCK_MONOTONIC_COARSE, "coarse")},
                [ROW_REALTIME] = {POSIX_CLOCK(CLOCK_REALTIME, "realtime"), .settable = true},
                [ROW_BOOTTIME] = {POSIX_CLOCK(CLOCK_BOOTTIME, "boottime")},
                [ROW_PROCESS] = {POSIX_CLOCK(CLOCK_PROCESS_CPUTIME_ID, "process")},
                [ROW_THREAD] = {POSIX_CLOCK(CLOCK_THREAD_CPUTIME_ID, "thread")},
                [ROW_GETTIMEOFDAY] = {"gettimeofday", "gettimeofday", 0, timeofday_ns,
                                      timeofday_call_ns, .settable = true},
            },
        .uses_counter = iolat_clock_init().scale > 0,
        .kernel_source = read_first_line(CLOCKSOURCE_DIRECTORY "/current_clocksource"),
        .available_sources = read_first_line(CLOCKSOURCE_DIRECTORY "/available_clocksource"),
    };
}

void machine_close(struct machine *machine)
{
    free(machine->kernel_source);
    free(machine->available_sources);
}

/* Whether text is the name, in either case, with hyphens for underscores, or without CLOCK_. */
static bool spells(const char *text, const char *name)
{
    char *word = must(strdup(text + strspn(text, " \t")));
    word[strcspn(word, " \t\r\n")] = '\0';
    for (char *hyphen = word; (hyphen = strchr(hyphen, '-'));)
        *hyphen = '_';
    bool same = strcasecmp(word, name) == 0 ||
                (strncmp(name, "CLOCK_", 6) == 0 && strcasecmp(word, name + 6) == 0);
    free(word);
    return same;
}

int machine_find_clock(const struct machine *machine, const char *name)
{
    char nicknames[CLOCK_ROWS * 16];
    char *end = nicknames;
    for (int row = 0; row < CLOCK_ROWS; row++) {
        const struct clock *clock = &machine->clocks[row];
        if (spells(name, clock->name) || spells(name, clock->nickname))
            return row;
        end = stpcpy(stpcpy(end, row ? ", " : ""), clock->nickname);
    }
    fail(EXIT_REFUSED, "invalid --clock '%s': there is no such clock", name);
    hint("give a name such as CLOCK_MONOTONIC, or one of: %s", nicknames);
    return -1;
}
