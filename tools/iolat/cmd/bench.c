/* iolat bench: what the bucket functions, and instrumenting an I/O, cost on this CPU. */
#include "source/bench/bench.h"
#include "cmd/commands.h"
#include "cmd/pinning.h"
#include "cmd/saver.h"
#include "source/environment.h"
#include "util/interrupt.h"
#include "util/terminal.h"

#include <strings.h>

static const struct command_help help = {
    .name = "iolat bench",
    .operands = "buckets|overhead",
    .about = "Measures what a latency histogram costs on this CPU.\n"
             "\n"
             "  buckets    compares bucket functions: a shift loop, clz, searches, and iolat's\n"
             "  overhead   what each way of timing adds to a read from the page cache\n",
    .examples = "  iolat bench buckets\n"
                "  iolat bench overhead --duration 30s --cpu 1\n",
    .min_operands = 1,
    .max_operands = 1,
};

typedef void benchmark(int64_t duration_ns, struct result *result);

static benchmark *find_benchmark(const char *name)
{
    static const char *const names[] = {"buckets", "overhead"};
    static benchmark *const benchmarks[] = {bench_buckets, bench_overhead};
    for (size_t i = 0; i < LENGTH(names); i++)
        if (strcasecmp(name, names[i]) == 0)
            return benchmarks[i];
    const char *closest = closest_name(name, names, LENGTH(names));
    fail(EXIT_REFUSED, "there is no benchmark '%s', only buckets and overhead", name);
    if (closest)
        hint("did you mean 'iolat bench %s'?", closest);
    return NULL;
}

int cmd_bench(int argc, char **argv)
{
    int64_t duration_ns = 3 * SECOND;
    int64_t cpu = CURRENT_CPU;
    struct saver saver = {0};
    struct option_table table = {0};
    option_add(&table,
               (struct cli_option){"duration", "TIME", "how long to measure (3 s)", OPTION_TIME,
                                   &duration_ns, MS, FOREVER - 1, .letter = 'd'});
    add_cpu_option(&table, &cpu);
    add_output_options(&table, &saver.output);
    benchmark *run = find_benchmark(parse_options(argc, argv, &help, &table).items[0]);
    if (!run || output_check(&saver.output, NULL))
        return EXIT_REFUSED;

    struct result *result = result_begin("bench");
    int status = pin_thread(&cpu, result);
    if (!status) {
        interrupt_catch();
        run(duration_ns, result);
        if (interrupt_signal() && result->status == RESULT_COMPLETE)
            result->status = RESULT_INTERRUPTED;
        status = saver_deliver(&saver, result, EXIT_DONE);
    }
    result_free(result);
    return status;
}
