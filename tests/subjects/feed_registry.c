/*
 * For the tests of iolat report: records known latencies into a registry, which it creates if need
 * be. Each line of input is "backend_type|object|context|io_type|latency_ns|count", and is answered
 * with "done". A negative latency begins an operation that never ends.
 */
#include <iolat/iolat.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void feed(iolat_registry *registry, char *line)
{
    const char *fields[6];
    for (size_t i = 0; i < 6; i++)
        fields[i] = line ? strsep(&line, "|") : "";
    int series = iolat_registry_pg_series(registry, fields[0], fields[1], fields[2], fields[3]);
    int64_t latency_ns = strtoll(fields[4], NULL, 10);
    if (latency_ns < 0)
        iolat_begin(registry, series);
    for (long left = strtol(fields[5], NULL, 10); latency_ns >= 0 && left > 0; left--)
        iolat_record(registry, series, latency_ns, 8192);
}

int main(int argc, char **argv)
{
    if (argc != 3)
        return 2;
    iolat_registry *registry = iolat_registry_open(argv[1], IOLAT_WRITE);
    if (!registry)
        registry = iolat_registry_create(argv[1], strtoul(argv[2], NULL, 10));
    if (!registry) {
        perror(argv[1]);
        return 1;
    }
    for (char line[512]; fgets(line, sizeof line, stdin);) {
        feed(registry, line);
        puts("done");
        fflush(stdout);
    }
    iolat_registry_close(registry);
    return 0;
}
