#include "cmd/workload_options.h"

#include "util/file.h"
#include "util/terminal.h"
#include "util/units.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    MOST_DEPTH = 4096,
    MOST_JOBS = 256,
    BYTES_A_SLOT = 256 /* our notes on an operation, and its entries in a ring */
};

static void add_run_options(struct option_table *table, struct workload *w)
{
    const struct cli_option options[] = {
        {"duration", "TIME", "how long to measure, or 'forever'", OPTION_TIME, &w->duration_ns,
         .min = US, .max = FOREVER},
        {"count", "N", "measure exactly N operations; alone, it lifts the time limit",
         OPTION_INTEGER, &w->count, .min = 1, .max = 1e18},
        {"warmup", "TIME", "run unmeasured for this long first (0)", OPTION_TIME, &w->warmup_ns,
         .max = YEAR},
        {"rate", "N", "start N operations a second, and report response and service time",
         OPTION_REAL, &w->rate, .min = 1e-5, .max = 1e9},
        {"seed", "N", "repeat the offsets of an earlier run", OPTION_INTEGER, &w->seed,
         .max = INT64_MAX},
    };
    for (size_t i = 0; i < LENGTH(options); i++)
        option_add(table, options[i]);
}

static const char *engine_names(void)
{
    static char *names;
    for (size_t i = 0, known = names != NULL; !known && engines[i]; i++)
        append_text(&names, "%s%s", i ? "|" : "", engines[i]->name);
    return names;
}

void add_workload_options(struct option_table *table, struct workload *w, int *engine,
                          const char *names)
{
    bool judges = w->threshold_ns;
    const struct cli_option options[] = {
        {"read-percent", "P", "the share of reads (70)", OPTION_REAL, &w->read_percent, .max = 100},
        {"engine", engine_names(), "pread and pwrite, or io_uring (sync)", OPTION_CHOICE,
         .value = engine},
        {"depth", "N", "operations in flight a job, with io_uring (1)", OPTION_INTEGER, &w->depth,
         .min = 1, .max = MOST_DEPTH},
        {"jobs", "N", "threads (1)", OPTION_INTEGER, &w->jobs, .min = 1, .max = MOST_JOBS},
        {"block-size", "SIZE", "bytes an operation (4 KiB)", OPTION_SIZE, &w->block_size, .min = 1,
         .max = GIB},
        {"size", "SIZE",
         judges ? "of the segment (the database's own)"
                : "the working set (all of a file or device; up to 1 GiB in a directory)",
         OPTION_SIZE, &w->size, .min = 1, .max = GIB * GIB},
        {"pattern", PATTERN_NAMES, "the order of the blocks (random)", OPTION_CHOICE,
         .value = &w->pattern},
        {"cache", CACHE_NAMES, "bypass the page cache, fill it first, or keep emptying it (direct)",
         OPTION_CHOICE, .value = &w->cache},
        {"sync", SYNC_NAMES,
         judges ? "how a commit is made durable; none is refused (fdatasync)"
                : "make each write durable: by a call after it, or by O_DSYNC or O_SYNC (none)",
         OPTION_CHOICE, .value = &w->sync},
        {"overwrite", NULL, "allow writes to destroy the contents of a file or device", OPTION_FLAG,
         .value = &w->overwrite},
    };
    for (size_t i = 0; i < LENGTH(options); i++)
        if (strstr(names, options[i].name))
            option_add(table, options[i]);
    add_run_options(table, w);
}

int workload_settle(struct workload *w, int64_t default_duration_ns)
{
    if (!w->duration_ns)
        w->duration_ns = w->count ? FOREVER : default_duration_ns;
    w->named |= w->sync != SYNC_NONE;

    if (w->depth > 1 && !w->engine->queues) {
        fail(EXIT_REFUSED,
             "--depth conflicts with the %s engine, which has one operation in flight",
             w->engine->name);
        hint("add --engine io_uring, or use --jobs");
        return EXIT_REFUSED;
    }
    if (w->sync != SYNC_NONE && !w->writes)
        return fail(EXIT_REFUSED, "--sync conflicts with a workload that only reads");
    if (w->size && w->size < w->block_size)
        return fail(EXIT_REFUSED, "a block of %s is larger than --size %s",
                    size_words(w->block_size).text, size_words(w->size).text);
    int64_t buffer_bytes = (workload_job_buffer_bytes(w) + w->depth * BYTES_A_SLOT) * w->jobs;
    if (buffer_bytes > MIB && buffer_bytes > available_memory() / 2)
        return fail(EXIT_REFUSED,
                    "--block-size, --depth and --jobs need %s of buffers, over half of free memory",
                    size_words(buffer_bytes).text);
    return EXIT_DONE;
}
