/* iolat clock: what timing costs on this machine, and whether its clock can be trusted. */
#include "cmd/commands.h"
#include "cmd/pinning.h"
#include "cmd/saver.h"
#include "source/clock/examine.h"
#include "source/clock/verdict.h"
#include "source/environment.h"
#include "util/interrupt.h"
#include "util/terminal.h"

#include <pthread.h>
#include <string.h>

static const struct command_help help = {
    .name = "iolat clock",
    .operands = "",
    .about = "Reads the clock in a loop, as pg_test_timing does, compares this machine's\n"
             "clocks, and says whether timing is cheap and can be trusted. Exits with 1 if\n"
             "the clock is slow or coarse, drifts, or runs backwards.\n",
    .examples = "  iolat clock\n"
                "  iolat clock -d 10 -c 99.9\n"
                "  sudo iolat clock --clock CLOCK_MONOTONIC --cpu 2 --priority 50\n",
};

static void add_options(struct option_table *table, struct examination *plan, const char **clock)
{
    option_add(table, (struct cli_option){"duration", "TIME", "how long to read the clock (3 s)",
                                          OPTION_TIME, &plan->duration_ns, MS, FOREVER - 1,
                                          .letter = 'd'});
    option_add(table,
               (struct cli_option){"cutoff", "PERCENT",
                                   "list exact durations up to this running share (99.99)",
                                   OPTION_REAL, &plan->cutoff_percent, 0, 100, .letter = 'c'});
    option_add(table, (struct cli_option){
                          "clock", "NAME",
                          "the clock to read: fast, ordered, monotonic, raw, coarse, realtime, "
                          "boottime, process, thread or gettimeofday (fast, which is iolat_now)",
                          OPTION_TEXT, .value = clock});
    add_cpu_option(table, &plan->cpu);
    option_add(table, (struct cli_option){"priority", "N",
                                          "run at this real-time priority, 1 to 99 (none)",
                                          OPTION_INTEGER, &plan->priority, 1, .max = 99});
}

static int raise_priority(int64_t priority)
{
    struct sched_param parameters = {.sched_priority = (int)priority};
    int err = priority ? pthread_setschedparam(pthread_self(), SCHED_FIFO, &parameters) : 0;
    if (!err)
        return EXIT_DONE;
    fail(EXIT_REFUSED, "cannot take real-time priority %d: %s", (int)priority, strerror(err));
    hint("it needs root, CAP_SYS_NICE or a higher 'ulimit -r', and a cgroup that allows it");
    return EXIT_REFUSED;
}

static int run(const struct machine *machine, struct examination *plan, struct saver *saver)
{
    struct result *result = result_begin("clock");
    int status = pin_thread(&plan->cpu, result);
    if (!status)
        status = raise_priority(plan->priority);
    if (!status) {
        interrupt_catch();
        plan->cached_read_ns = clock_cached_read_ns(machine);
        clock_examine(machine, plan, result);
        if (result->status == RESULT_COMPLETE)
            status = clock_judge(machine, result);
        status = saver_deliver(saver, result, status);
    }
    result_free(result);
    return status;
}

int cmd_clock(int argc, char **argv)
{
    struct examination plan = {.duration_ns = 3 * SECOND,
                               .cutoff_percent = 99.99,
                               .cpu = CURRENT_CPU,
                               .cpus = cpus_allowed()};
    struct saver saver = {0};
    struct option_table table = {0};
    const char *clock = "fast";
    add_options(&table, &plan, &clock);
    add_output_options(&table, &saver.output);
    parse_options(argc, argv, &help, &table);

    struct machine machine = machine_open();
    int row = machine_find_clock(&machine, clock);
    int status = row < 0 ? EXIT_REFUSED : output_check(&saver.output, NULL);
    plan.chosen = (enum clock_row)row;
    if (!status)
        status = run(&machine, &plan, &saver);
    machine_close(&machine);
    return status;
}
