#include "cmd/commands.h"

#include "util/terminal.h"
#include "util/units.h"
#include "workload/session.h"
#include "workload/verdict.h"

#include <inttypes.h>
#include <stdlib.h>

#define PRESET_NAMES "postgres|etcd"

/*
 * PostgreSQL writes 8 kB pages over a 16 MB segment that it has filled before. etcd appends to a
 * 64 MB segment that it has only fallocated, so each sync also records newly written extents. Both
 * write through the page cache and call fdatasync.
 */
static const struct {
    const char *name;
    int64_t block_size;
    int64_t segment_bytes;
    bool appends;
} presets[] = {
    {"postgres", 8 * KIB, 16 * MIB, false},
    {"etcd", 2300, 64 * MIB, true},
};

static const char *const method_names[] = {
    [SYNC_FSYNC] = "fsync",
    [SYNC_FDATASYNC] = "fdatasync",
    [SYNC_DSYNC] = "open_datasync",
    [SYNC_OSYNC] = "open_sync",
};

static const struct command_help help = {
    .name = "iolat wal",
    .operands = "DIR",
    .about = "Is the disk under DIR fit for a database's log? Commit to a temporary file as\n"
             "the database does, for 5 s unless told otherwise, and judge the 99th percentile.\n"
             "The status is 0 for a pass, 1 for a fail, and 4 if the samples cannot tell.\n",
    .examples = "  iolat wal /var/lib/postgresql\n"
                "  iolat wal /var/lib/etcd --preset etcd --duration 1m\n"
                "  iolat wal . --compare --threshold 2ms\n",
    .min_operands = 1,
    .max_operands = 1,
};

static int judge(struct session *session, const struct series *commits, int64_t threshold_ns)
{
    static const struct {
        const char *outcome;
        const char *meaning;
        int status;
    } answers[] = {
        [OUTCOME_PASS] = {"pass", "p99 is under that", EXIT_DONE},
        [OUTCOME_FAIL] = {"fail", "p99 is over that", EXIT_VERDICT},
        [OUTCOME_UNDECIDED] = {"undecided",
                               "there are too few samples to say on which side p99 lies; run for "
                               "longer",
                               EXIT_TOO_FEW},
    };
    iolat_summary summary = iolat_hist_summary(commits->hist);
    uint64_t count = summary.count;
    uint64_t slow = verdict_slow_count(commits->hist, threshold_ns);
    /* The worst disks finish too few commits for statistics, and need none. */
    bool all_far_over = summary.min_ns >= max64(10 * threshold_ns, 100 * MS);
    enum outcome outcome = all_far_over ? OUTCOME_FAIL : verdict_of(slow, count);
    const char *cache = get_text(session->target.storage.facts, "write_cache");
    char *storage =
        session->target.storage.in_memory
            ? format("The file system is in memory: no commit here is durable.")
            : format("The device's write cache mode is %s.", cache[0] ? cache : "unknown");
    json_t *verdict = json_pack("{ss sI}", "outcome", answers[outcome].outcome, "threshold_ns",
                                (json_int_t)threshold_ns);
    json_take_text(verdict, "message",
                   format("%" PRIu64 " of %" PRIu64
                          " commits took %s or more, so %s. The slowest took %s. %s",
                          slow, count, time_words(threshold_ns).text, answers[outcome].meaning,
                          time_words(summary.max_ns).text, storage));
    result_set(session->result, "verdict", verdict);
    free(storage);
    return answers[outcome].status;
}

/* The method that is judged has run already. */
static void run_other_methods(struct session *session, struct workload workload)
{
    enum sync_method judged = workload.sync;
    for (workload.sync = SYNC_FSYNC; workload.sync <= SYNC_OSYNC; workload.sync++) {
        workload.part = method_names[workload.sync];
        if (workload.sync != judged &&
            !(session_reopen(session, &workload) && session_run(session, &workload)))
            return;
    }
}

static int check_usage(const char *path, const struct workload *workload)
{
    struct stat info;
    if (workload->sync == SYNC_NONE)
        return fail(EXIT_REFUSED, "--sync none conflicts with wal: a commit needs a sync");
    if (stat(path, &info) == 0 && !S_ISDIR(info.st_mode))
        return fail(EXIT_REFUSED, "cannot use %s: it is not a directory", path);
    return EXIT_DONE;
}

int cmd_wal(int argc, char **argv)
{
    struct session session = {0};
    struct option_table options = {0};
    struct workload workload = workload_defaults();
    int preset = 0;
    int64_t threshold_ns = 10 * MS;
    bool compare = false;
    workload.writes = true;
    workload.pattern = PATTERN_SEQUENTIAL;
    workload.cache = CACHE_WARM;
    workload.sync = SYNC_FDATASYNC;
    option_add(&options, (struct cli_option){"preset", PRESET_NAMES,
                                             "8 kB pages over a written segment, or 2,300-byte "
                                             "appends (postgres)",
                                             OPTION_CHOICE, .value = &preset});
    option_add(&options,
               (struct cli_option){"threshold", "TIME", "the limit for p99 (10 ms)", OPTION_TIME,
                                   &threshold_ns, .min = 1, .max = 3600 * SECOND});
    option_add(&options, (struct cli_option){"compare", NULL, "run every sync method, side by side",
                                             OPTION_FLAG, .value = &compare});
    add_workload_options(&options, &workload, "engine sync size");
    add_output_options(&options, &session.output);
    const char *path = parse_options(argc, argv, &help, &options).items[0];

    workload.preset = presets[preset].name;
    workload.block_size = presets[preset].block_size;
    workload.appends = presets[preset].appends;
    workload.ideal_size = presets[preset].segment_bytes;
    workload.part = compare ? method_names[workload.sync] : NULL;
    bool may_stop_early = !compare && !workload.count && workload.duration_ns != FOREVER;
    workload.hopeless_ns = may_stop_early ? threshold_ns : 0;
    int status = check_usage(path, &workload);
    if (!status)
        status = workload_settle(&workload, 5 * SECOND);
    if (!status)
        status = session_open(&session, "wal", path, &workload);
    if (status)
        return status;

    if (session_run(&session, &workload) && compare)
        run_other_methods(&session, workload);
    /* Errors and unfinished commits are in no histogram, so what is left must not pass. */
    if (session.result->status != RESULT_FAILED && !session.dog.abandoned)
        status = judge(&session, session_series(&session, workload.part, OP_COMMIT), threshold_ns);
    return session_close(&session, status);
}
