#include "cmd/commands.h"

#include "cmd/measurement.h"

enum {
    QUEUE_DEPTH = 32
};

static const struct command_help help = {
    .name = "iolat",
    .operands = "[TARGET]",
    .about = "Show storage latency as histograms. With no command, survey TARGET (default .):\n"
             "pread, write + fdatasync, and io_uring reads, for 3 s each, and a few operations\n"
             "after a rest. In a directory that uses a temporary file. A file or block device\n"
             "is only read.\n"
             "\n"
             "Commands, each with its own --help:\n"
             "  read, write, mix TARGET   one workload\n"
             "  wal DIR                   is this disk fit for a database's log?\n"
             "  sweep TARGET              how much can it carry before its tail breaks?\n"
             "  clock                     is this machine's clock cheap and trustworthy?\n"
             "  bench buckets|overhead    what a histogram costs a hot path\n"
             "  record -- COMMAND...      histograms of an unmodified program\n"
             "  trace --name NAME         a running program's I/O, and why it was slow\n"
             "  top REGISTRY              watch a running program, or a trace\n"
             "  report INPUT...           show, merge or convert results\n"
             "  compare A B               before and after\n",
    .examples = "  iolat                                 the disk under this directory\n"
                "  iolat /var/lib/postgresql --output before.json\n"
                "  sudo iolat /dev/sdb --duration 1\n",
    .max_operands = 1,
};

static struct workload as_commits(struct workload commits, const char *part)
{
    commits.part = part;
    commits.seed ^= 2;
    commits.reads = false;
    commits.writes = true;
    commits.sync = SYNC_FDATASYNC;
    return commits;
}

static bool run_queued_reads(struct session *session, struct workload reads)
{
    const struct series *single = session->result->series.items[0];
    int64_t median_ns = max64(1, hist_percentile(single->hist, 50));
    reads.part = "io_uring";
    /* Each part has offsets of its own, or it would find what the last one left in some cache. */
    reads.seed ^= 4;
    reads.engine = &uring_engine;
    /* A slow disk may serve the queue one read at a time, and must drain it within a second. */
    reads.depth = max64(1, min64(QUEUE_DEPTH, SECOND / median_ns));
    const char *obstacle = uring_engine.obstacle(reads.depth);
    if (!obstacle)
        return session_run(session, &reads);
    result_warn(session->result, "io_uring-skipped", "io_uring was skipped: %s.", obstacle);
    return true;
}

/* A disk that sleeps when it is idle, or a volume that is parked, is quick only while it is busy.
 */
static void run_after_rests(struct session *session, struct workload reads, bool with_commit)
{
    reads.part = "rested";
    reads = workload_rested(reads, with_commit ? 2 : 3);
    struct workload commit = workload_rested(as_commits(reads, reads.part), 1);
    if (session_run(session, &reads) && with_commit)
        session_run(session, &commit);
}

static void run_parts(struct session *session, struct workload reads)
{
    bool may_write = session->target.kind == TARGET_DIRECTORY;
    struct workload commits = as_commits(reads, "commit");
    /* A count is exact, and leaves no room for more operations. */
    if (session_run(session, &reads) && (!may_write || session_run(session, &commits)) &&
        run_queued_reads(session, reads) && !reads.count)
        run_after_rests(session, reads, may_write);
}

int cmd_survey(int argc, char **argv)
{
    struct measurement measurement = {0};
    struct option_table options = {0};
    struct workload reads = workload_defaults();
    reads.part = "pread";
    reads.reads = reads.named = true;
    reads.patience_ns = 10 * SECOND;
    add_measurement_options(&options, &measurement, &reads, "block-size size cache");
    struct operands operands = parse_options(argc, argv, &help, &options);

    int status = measurement_open(&measurement, "survey", operands.count ? operands.items[0] : ".",
                                  &reads, 3 * SECOND);
    if (status)
        return status;
    run_parts(&measurement.session, reads);
    return measurement_close(&measurement, EXIT_DONE);
}
