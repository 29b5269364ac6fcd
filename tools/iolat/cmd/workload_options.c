#include "cmd/workload_options.h"

#include "util/file.h"
#include "util/terminal.h"
#include "util/units.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MOST_DEPTH = 4096,
    MOST_JOBS = 256,
    BYTES_A_SLOT = 256 /* our notes on an operation, and its entries in a ring */
};

static const char *engine_names(void)
{
    static char *names;
    for (size_t i = 0, known = names != NULL; !known && engines[i]; i++)
        append_text(&names, "%s%s", i ? "|" : "", engines[i]->name);
    return names;
}

void add_workload_options(struct option_table *table, struct workload *w,
                          struct workload_choices *choices, const char *names)
{
    bool judges = w->threshold_ns;
    bool sweeps = w->swept;
    const struct cli_option options[] = {
        {"read-percent", "P", "the share of reads (70)", OPTION_REAL, &w->read_percent, .max = 100,
         .given = &choices->read_percent_given},
        {"engine", engine_names(),
         sweeps ? "pread and pwrite, or io_uring (io_uring, where depth is needed and it works)"
                : "pread and pwrite, or io_uring (sync)",
         OPTION_CHOICE, &choices->engine, .given = &choices->engine_given},
        {"depth", "N",
         sweeps ? "operations in flight a job (over rate, as many as it takes; otherwise 1)"
                : "operations in flight a job, with io_uring (1)",
         OPTION_INTEGER, &w->depth, 1, MOST_DEPTH, .given = &choices->given[AXIS_DEPTH]},
        {"jobs", "N",
         sweeps ? "threads (over rate, as many as it takes; otherwise 1)" : "threads (1)",
         OPTION_INTEGER, &w->jobs, 1, MOST_JOBS, .given = &choices->given[AXIS_JOBS]},
        {"block-size", "SIZE",
         judges ? "bytes a commit (the database's own)" : "bytes an operation (4 KiB)", OPTION_SIZE,
         &w->block_size, 1, GIB, .given = &choices->given[AXIS_BLOCK_SIZE]},
        {"size", "SIZE",
         judges ? "of the segment (the database's own)"
                : "the working set (all of a file or device; up to 1 GiB in a directory)",
         OPTION_SIZE, &w->size, .min = 1, .max = GIB * GIB},
        {"pattern", PATTERN_NAMES, "the order of the blocks (random)", OPTION_CHOICE, &w->pattern,
         .given = &choices->pattern_given},
        {"cache", CACHE_NAMES, "bypass the page cache, fill it first, or keep emptying it (direct)",
         OPTION_CHOICE, &w->cache, .given = &choices->cache_given},
        {"sync", SYNC_NAMES,
         judges ? "how a commit is made durable; none is refused (fdatasync)"
                : "make each write durable: by a call after it, or by O_DSYNC or O_SYNC (none)",
         OPTION_CHOICE, &w->sync, .given = &choices->sync_given},
        {"sync-every", "N", "call fdatasync, or what --sync names, after every Nth write of a job",
         OPTION_INTEGER, &w->sync_every, .min = 1, .max = 1e18},
        {"overwrite", NULL, "allow writes to destroy the contents of a file or device", OPTION_FLAG,
         .value = &w->overwrite},
        {"beside", BESIDE_NAMES,
         "measure alone, and then beside bursts of writes or a large read, on a temporary file "
         "(none)",
         OPTION_CHOICE, .value = &w->beside},
        {"duration", "TIME",
         sweeps ? "of each step (1 to 10 s, by the disk's speed)"
                : "how long to measure, or 'forever'",
         OPTION_TIME, &w->duration_ns, sweeps ? 10 * MS : US,
         .max = sweeps ? 86400 * SECOND : FOREVER},
        {"count", "N", "measure exactly N operations; alone, it lifts the time limit",
         OPTION_INTEGER, &w->count, .min = 1, .max = 1e18},
        {"warmup", "TIME", "run unmeasured for this long first (0)", OPTION_TIME, &w->warmup_ns,
         .max = YEAR},
        {"rate", "N",
         sweeps ? "offer N operations a second in each step of a sweep over something else"
                : "start N operations a second, and report response and service time",
         OPTION_REAL, &w->rate, sweeps ? 0.1 : 1e-5, 1e9, .given = &choices->given[AXIS_RATE]},
        {"seed", "N", "repeat the offsets of an earlier run", OPTION_INTEGER, &w->seed,
         .max = INT64_MAX},
    };
    char *all = format(" %s duration warmup rate seed %s ", names, sweeps ? "" : "count");
    for (size_t i = 0; i < LENGTH(options); i++) {
        char *word = format(" %s ", options[i].name);
        if (strstr(all, word))
            option_add(table, options[i]);
        free(word);
    }
    free(all);
}

int settle_log(struct workload *w, const struct workload_choices *choices, int preset)
{
    if (choices->sync_given && w->sync == SYNC_NONE)
        return fail(EXIT_REFUSED, "--sync none conflicts with wal: a commit needs a sync");
    if (!choices->given[AXIS_BLOCK_SIZE])
        w->block_size = 0;
    *w = workload_as_log(*w, preset);
    return EXIT_DONE;
}

int check_log_directory(const char *path)
{
    struct stat info;
    if (stat(path, &info) == 0 && !S_ISDIR(info.st_mode))
        return fail(EXIT_REFUSED, "cannot use %s: it is not a directory", path);
    return EXIT_DONE;
}

static int settle_syncs(struct workload *w, const struct workload_choices *choices)
{
    if (w->sync_every && !w->writes)
        return fail(EXIT_REFUSED, "--sync-every conflicts with a workload that only reads");
    if (w->sync_every && !choices->sync_given)
        w->sync = SYNC_FDATASYNC;
    if (w->sync_every && !workload_syncs_apart(w))
        return fail(EXIT_REFUSED, "--sync-every conflicts with any --sync but fsync and fdatasync");
    if (w->sync != SYNC_NONE && !w->writes)
        return fail(EXIT_REFUSED, "--sync conflicts with a workload that only reads");
    w->named |= w->sync != SYNC_NONE;
    return EXIT_DONE;
}

int workload_settle(struct workload *w, const struct workload_choices *choices,
                    int64_t default_duration_ns)
{
    w->engine = engines[choices->engine];
    if (w->beside && w->duration_ns == FOREVER && !w->count)
        return fail(EXIT_REFUSED, "--beside conflicts with --duration forever: the run alone must "
                                  "end before the one beside can start");
    if (!w->duration_ns)
        w->duration_ns = w->count ? FOREVER : default_duration_ns;
    if (settle_syncs(w, choices))
        return EXIT_REFUSED;

    if (w->depth > 1 && !w->engine->queues) {
        fail(EXIT_REFUSED,
             "--depth conflicts with the %s engine, which has one operation in flight",
             w->engine->name);
        hint("add --engine io_uring, or use --jobs");
        return EXIT_REFUSED;
    }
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
