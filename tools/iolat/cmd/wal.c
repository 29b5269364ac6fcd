#include "cmd/commands.h"

#include "cmd/measurement.h"
#include "source/workload/ruling.h"
#include "util/terminal.h"

#include <stdlib.h>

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
             "the database does, and judge the 99th percentile that a steady stream of commits\n"
             "would meet. It takes 5 s, or up to 60 s if that cannot tell, and then tries a\n"
             "few commits after a rest. Status 0 is a pass, 1 a fail, and 4 neither.\n",
    .examples = "  iolat wal /var/lib/postgresql\n"
                "  iolat wal /var/lib/etcd --preset etcd --duration 1m\n"
                "  iolat wal /var/lib/postgresql --beside checkpoint --jobs 4\n"
                "  iolat wal . --compare --threshold 2ms\n",
    .min_operands = 1,
    .max_operands = 1,
};

/* pg_test_fsync adds O_DIRECT to the two methods that sync as they write. */
static struct workload with_method(struct workload workload, enum sync_method method,
                                   bool may_be_direct)
{
    bool direct = may_be_direct && (method == SYNC_DSYNC || method == SYNC_OSYNC);
    workload.sync = method;
    workload.part = method_names[method];
    workload.cache = direct ? CACHE_DIRECT : CACHE_WARM;
    return workload;
}

static bool run_method(struct session *session, const struct workload *workload)
{
    return session_reopen(session, workload) && session_run(session, workload);
}

/* The method that is judged has run already. */
static void run_other_methods(struct session *session, struct workload judged, bool may_be_direct)
{
    judged.threshold_ns = 0;
    judged.goes_on = false;
    for (enum sync_method method = SYNC_FSYNC; method <= SYNC_OSYNC; method++) {
        struct workload other = with_method(judged, method, may_be_direct);
        if (method != judged.sync && !run_method(session, &other))
            return;
    }
}

/* Only the run that is judged goes on for want of evidence. */
static bool run_alone_and_beside(struct session *session, const struct workload *workload,
                                 struct ruling *ruling)
{
    struct workload alone = *workload;
    struct workload beside = workload_accompanied(*workload);
    alone.goes_on = false;
    if (!session_run(session, &alone))
        return false;
    struct trial first = session->trial;
    session->trial.not_durable = NULL;
    ruling->alone = first.verdict;
    ruling->neighbour = session->neighbour.workload.stream;
    bool going = session_run(session, &beside);
    /* The neighbour's own writes and flushes can hide that the commits made none. */
    if (first.not_durable) {
        free(session->trial.not_durable);
        session->trial.not_durable = first.not_durable;
    }
    return going;
}

static int run_trial(struct session *session, struct workload workload, bool compare)
{
    bool may_be_direct = compare && target_has_direct(&session->target, workload.block_size);
    if (compare)
        workload = with_method(workload, workload.sync, may_be_direct);
    struct ruling ruling = {workload.threshold_ns, .rested.decision = DECISION_UNDECIDED};
    bool going = workload.beside ? run_alone_and_beside(session, &workload, &ruling)
                 : workload.cache == CACHE_DIRECT ? run_method(session, &workload)
                                                  : session_run(session, &workload);
    ruling.busy = session->trial;
    session->trial.not_durable = NULL;
    if (going && ruling.busy.verdict.decision == DECISION_PASS && !ruling.busy.not_durable) {
        struct workload rested = workload_rested(workload, MOST_RESTED_COMMITS);
        going = session_run(session, &rested);
        ruling.rested = session->trial.verdict;
    }
    if (going && compare)
        run_other_methods(session, workload, may_be_direct);

    /* Errors and unfinished commits are in no histogram, so what is left must not pass. */
    int status = EXIT_ERROR;
    if (session->result->status != RESULT_FAILED && !session->dog.abandoned)
        status = ruling_deliver(&ruling, &session->target.storage, session->result);
    free(ruling.busy.not_durable);
    return status;
}

static int check_usage(const char *path, const struct workload *workload, bool compare)
{
    if (workload->beside && compare)
        return fail(EXIT_REFUSED, "--beside conflicts with --compare: choose a method with --sync");
    if (workload->appends && workload->jobs > 1)
        return fail(EXIT_REFUSED, "--jobs conflicts with --preset etcd, whose log has one writer");
    return check_log_directory(path);
}

int cmd_wal(int argc, char **argv)
{
    struct measurement measurement = {0};
    struct option_table options = {0};
    struct workload workload = workload_defaults();
    int preset = 0;
    bool compare = false;
    workload.threshold_ns = 10 * MS;
    option_add(&options, (struct cli_option){"preset", PRESET_NAMES,
                                             "8 kB pages over a written segment, or 2,300-byte "
                                             "appends (postgres)",
                                             OPTION_CHOICE, .value = &preset});
    option_add(&options,
               (struct cli_option){"threshold", "TIME", "the limit for p99 (10 ms)", OPTION_TIME,
                                   &workload.threshold_ns, .min = 1, .max = 3600 * SECOND});
    option_add(&options, (struct cli_option){"compare", NULL, "run every sync method, side by side",
                                             OPTION_FLAG, .value = &compare});
    add_measurement_options(&options, &measurement, &workload,
                            "engine jobs block-size sync size beside");
    const char *path = parse_options(argc, argv, &help, &options).items[0];

    if (settle_log(&workload, &measurement.choices, preset))
        return EXIT_REFUSED;
    workload.stops_early = !compare && !workload.count && workload.duration_ns != FOREVER;
    workload.goes_on = !workload.count && !workload.duration_ns;
    int status = check_usage(path, &workload, compare);
    status = status ? status : measurement_open(&measurement, "wal", path, &workload, 5 * SECOND);
    return status ? status
                  : measurement_close(&measurement,
                                      run_trial(&measurement.session, workload, compare));
}
