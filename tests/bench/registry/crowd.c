/*
 * `crowd PATH WRITERS SERIES EACH`: live processes that record EACH of the series, over 12
 * doublings of latency, twice a second. For each line on its input it prints what a snapshot of the
 * totals and one by process take, in milliseconds.
 */
#include <iolat/iolat.h>

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>

static _Noreturn void write_forever(iolat_registry *registry, long first, long each,
                                    long series_count)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    for (;; usleep(500000))
        for (int series = 0; series < each; series++)
            for (int64_t ns = 1024; ns < 4 << 20; ns += ns / 16)
                iolat_record(registry, (int)((first + series) % series_count), ns, 8192);
}

static double snapshot_ms(const iolat_registry *registry, iolat_split split, size_t writers)
{
    for (;; usleep(10000)) {
        iolat_time start = iolat_now();
        iolat_snapshot *snapshot = iolat_snapshot_take(registry, split);
        if (!snapshot || snapshot->crowded)
            abort();
        bool all_there = snapshot->writers == writers;
        iolat_snapshot_free(snapshot);
        if (all_there)
            return (double)iolat_elapsed_ns(start) / 1e6;
    }
}

int main(int argc, char **argv)
{
    if (argc != 5)
        return 2;
    size_t writers = strtoul(argv[2], NULL, 10);
    long series_count = strtol(argv[3], NULL, 10);
    long each = strtol(argv[4], NULL, 10);
    iolat_registry *registry = iolat_registry_create(argv[1], (writers + 100) * each * (20 << 10));
    if (!registry)
        return 1;
    for (long i = 0; i < series_count; i++) {
        char name[24];
        sprintf(name, "%ld", i);
        iolat_registry_pg_series(registry, IOLAT_BACKEND_CLIENT, name, NULL, IOLAT_IO_READ);
    }
    for (size_t i = 0; i < writers; i++)
        if (fork() == 0)
            write_forever(registry, (long)i * each, each, series_count);
    while (getchar() != EOF) {
        printf("%f ", snapshot_ms(registry, IOLAT_TOTALS, writers));
        printf("%f\n", snapshot_ms(registry, IOLAT_BY_PROCESS, writers));
        fflush(stdout);
    }
    return 0;
}
