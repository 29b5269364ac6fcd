/*
 * A storage engine that does as it is told: `engine PATH`, then commands on standard input, each
 * answered with an empty line. Fields are separated by tabs; "-" leaves a label out.
 *
 *     record BACKEND OBJECT CONTEXT IO_TYPE NS COUNT    in this process
 *     child  BACKEND OBJECT CONTEXT IO_TYPE NS COUNT    in a child, which then ends
 *     begin  BACKEND OBJECT CONTEXT IO_TYPE             leaves an operation in flight
 *     end
 *     own    NAME VALUE                                 records and begins a read with this label
 *     lose                                              records under no series
 */
#include <iolat/iolat.h>

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

static void record(iolat_registry *registry, int series, const char *ns, const char *count)
{
    for (long left = strtol(count, NULL, 10); left > 0; left--)
        iolat_record(registry, series, strtoll(ns, NULL, 10), 8192);
}

static void obey(iolat_registry *registry, char *line)
{
    static iolat_op op;
    const char *words[7];
    for (size_t i = 0; i < 7; i++) {
        words[i] = line ? strsep(&line, "\t\n") : "";
        words[i] = i >= 1 && i <= 4 && strcmp(words[i], "-") == 0 ? NULL : words[i];
    }
    if (strcmp(words[0], "end") == 0) {
        iolat_end(op, 0);
        return;
    }
    if (strcmp(words[0], "lose") == 0) {
        iolat_record(registry, -ENOSPC, 1000, 0);
        return;
    }
    if (strcmp(words[0], "own") == 0) {
        iolat_label labels[] = {{words[1], words[2]}, {"io_type", "read"}};
        int own = iolat_registry_series(registry, labels, 2);
        iolat_record(registry, own, 1000, 0);
        op = iolat_begin(registry, own);
        return;
    }
    int series = iolat_registry_pg_series(registry, words[1], words[2], words[3], words[4]);
    if (strcmp(words[0], "begin") == 0) {
        op = iolat_begin(registry, series);
    } else if (strcmp(words[0], "record") == 0) {
        record(registry, series, words[5], words[6]);
    } else if (fork() == 0) {
        record(registry, series, words[5], words[6]);
        _exit(0);
    } else {
        wait(NULL);
    }
}

int main(int argc, char **argv)
{
    iolat_registry *registry = argc == 2 ? iolat_registry_create(argv[1], 0) : NULL;
    char line[1024];
    if (!registry) {
        fprintf(stderr, "engine: %s\n", iolat_registry_strerror(errno));
        return 1;
    }
    while (puts("") >= 0 && fflush(stdout) == 0 && fgets(line, sizeof line, stdin))
        obey(registry, line);
    iolat_registry_close(registry);
    return 0;
}
