/* iolat sweep: latency against load. */
#include "cmd/commands.h"

#include "cmd/sweep_options.h"
#include "source/sweep/answer.h"

#include <stdlib.h>

static const struct command_help help = {
    .name = "iolat sweep",
    .operands = "TARGET",
    .about = "How much can this disk carry before its tail breaks? Find its capacity, offer\n"
             "loads from nearly idle to past that, with random arrivals, and show the latency\n"
             "of each. It takes about 20 s, and loads the disk fully. TARGET is a directory,\n"
             "in which a temporary file is prepared, or a file or block device, which is\n"
             "written only with --overwrite. With --slo, status 0 means that some load keeps\n"
             "it, 1 that none does, and 4 that the run could not tell.\n",
    .examples = "  iolat sweep /var/lib/postgresql --output volume.html\n"
                "  iolat sweep . --slo p99=2ms --workload mix --block-size 8k\n"
                "  iolat sweep . --workload wal --beside checkpoint\n"
                "  iolat sweep /dev/nvme1n1 --over block-size=4k,64k,1M --depth 16\n",
    .min_operands = 1,
    .max_operands = 1,
};

struct session_rig {
    struct rig rig;
    struct session *session;
    char *not_durable; /* the first step's reason */
};

static bool run_step(struct rig *rig, const struct workload *workload, struct load *load)
{
    struct session_rig *own = (struct session_rig *)rig;
    bool going = session_run(own->session, workload);
    *load = own->session->trial.load;
    if (!own->not_durable)
        own->not_durable = copy_text(own->session->trial.not_durable);
    return going;
}

static bool takes(struct rig *rig, const struct workload *workload)
{
    struct refusal refusal = target_check(&((struct session_rig *)rig)->session->target, workload);
    free(refusal.cause);
    return !refusal.status;
}

/* The target is opened for the step that asks the most of it, and then checked for the others. */
static int open_for_all_steps(struct measurement *measurement, const char *path,
                              struct sweep_plan *plan)
{
    struct workload *w = &plan->workload;
    struct target *target = &measurement->session.target;
    enum axis axis = w->swept;
    double own = workload_setting(w, axis);
    if (axis != AXIS_RATE)
        *w = workload_with(*w, axis, plan->values.items[plan->values.count - 1]);
    int status = measurement_open(measurement, "sweep", path, w, 0);
    *w = workload_with(*w, axis, own);
    for (size_t i = 0; i < plan->values.count && !status; i++) {
        struct workload step = workload_with(*w, axis, plan->values.items[i]);
        struct refusal refusal = target_check(target, &step);
        if (refusal.status) {
            status = fail_by_refusal(refusal);
            session_free(&measurement->session);
        }
    }
    return status;
}

static int run_phases(struct session *session, struct sweep_plan plan)
{
    struct result *result = session->result;
    struct session_rig rig = {{run_step, takes}, session, NULL};
    struct outcome_of_sweep outcome;
    result->workload = sweep_workload_facts(&plan);
    result->sweep.over = copy_text(axis_names[plan.workload.swept]);
    bool going = sweep_perform(&plan, &rig.rig, &outcome);
    if (going && plan.workload.beside) {
        answer_add(result, &plan.workload, &outcome);
        plan.workload = workload_accompanied(plan.workload);
        sweep_perform(&plan, &rig.rig, &outcome);
    }
    /* Memory has no cap of its own. */
    if (session->target.storage.in_memory && outcome.cap != CAP_DEPTH) {
        outcome.cap = CAP_CPU;
        outcome.larger = (struct load){0};
    }
    /* Operations that failed or never returned are in no histogram, so the rest must not pass. */
    int status = result->status == RESULT_FAILED || session->dog.abandoned ? EXIT_ERROR : EXIT_DONE;
    answer_add(result, &plan.workload,
               status ? &(struct outcome_of_sweep){.decision = DECISION_UNDECIDED} : &outcome);
    if (!status && plan.workload.slo.limit_ns)
        status = answer_judge(result, &plan.workload, &outcome, &session->target.storage,
                              rig.not_durable);
    free(rig.not_durable);
    return status;
}

int cmd_sweep(int argc, char **argv)
{
    struct measurement measurement = {0};
    struct sweep_plan plan;
    const char *path;
    int status = parse_sweep(argc, argv, &help, &measurement, &plan, &path);
    status = status ? status : open_for_all_steps(&measurement, path, &plan);
    if (!status)
        status = measurement_close(&measurement, run_phases(&measurement.session, plan));
    free(plan.values.items);
    return status;
}
