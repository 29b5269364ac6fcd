/* What a sweep makes of disks that are formulas: some slots, and the queue of M/M/1 before them. */
#include "../unit.h"

#include "source/sweep/stepper.h"

#include <math.h>
#include <stdlib.h>

static struct model {
    struct rig rig;
    double slots;
    double service_s;
    double bytes_per_s; /* 0: no cap */
    double job_per_s;   /* 0: a job never lacks CPU */
    double credit;      /* if not 0, after this many operations the service takes thrice as long */
    double always_slow; /* the share that misses any objective, at any load */
    int64_t freeze_ns;  /* every 4 s */
    int paused_step;    /* in half of which iolat does not run; counted from 1 */
    int last_step;      /* that is interrupted */

    int steps;
    double operations;
    int64_t now_ns;
    int64_t most_in_flight;
} disk;

static double service_s(void)
{
    return disk.service_s * (disk.credit && disk.operations > disk.credit ? 3 : 1);
}

static double most_per_s(const struct workload *w)
{
    double per_s = fmin((double)workload_in_flight(w), disk.slots) / service_s();
    per_s = disk.bytes_per_s ? fmin(per_s, disk.bytes_per_s / (double)w->block_size) : per_s;
    return disk.job_per_s ? fmin(per_s, disk.job_per_s * (double)w->jobs) : per_s;
}

static struct slo_verdict judge(const struct workload *w, struct load load, double wait_s,
                                int64_t freezes)
{
    double over_s = (double)w->slo.limit_ns / 1e9 - service_s();
    double share = over_s <= 0 ? 1 : fmax(disk.always_slow, exp(-over_s / wait_s));
    double frozen = (double)(freezes * disk.freeze_ns) / 1e9 * load.per_s;
    struct slo_evidence evidence = {.slices = SLO_SLICES};
    for (int64_t i = 1; i <= SLO_SLICES; i++) {
        double count = (double)(load.operations * i) / SLO_SLICES;
        double of_freezes = freezes ? fmin(1, (double)i / (double)freezes) * frozen : 0;
        evidence.marks[i - 1] = (struct slo_count){count, fmin(count, share * count + of_freezes)};
    }
    return slo_judge(&evidence, w->slo);
}

static bool run(struct rig *rig, const struct workload *w, struct load *load)
{
    (void)rig;
    double most = most_per_s(w);
    double per_s = w->rate > 0 ? fmin(w->rate, most) : most;
    double wait_s = w->rate > 0 && w->rate < most ? 1 / (most - w->rate) - 1 / most
                    : w->rate > 0                 ? 1
                                  : fmax(1e-9, (double)workload_in_flight(w) / most - service_s());
    int64_t elapsed_ns = max64(w->duration_ns, (int64_t)(service_s() * 1e9));
    int64_t freezes =
        disk.freeze_ns ? (disk.now_ns + elapsed_ns) / (4 * SECOND) - disk.now_ns / (4 * SECOND) : 0;
    bool paused = ++disk.steps == disk.paused_step;
    *load = (struct load){
        .operations = llround(per_s * (double)elapsed_ns / 1e9),
        .elapsed_ns = elapsed_ns,
        .per_s = paused ? per_s / 2 : per_s,
        .median_ns = (int64_t)((service_s() + 0.7 * wait_s) * 1e9),
        .p99_ns = (int64_t)((service_s() + 4.6 * wait_s) * 1e9),
        .longest_service_ns = freezes ? disk.freeze_ns : (int64_t)(service_s() * 1e9),
        .paused_ns = paused ? elapsed_ns / 2 : 0,
        .busy = disk.job_per_s ? per_s / disk.job_per_s / (double)w->jobs : 0,
    };
    if (w->slo.limit_ns)
        load->slo = judge(w, *load, wait_s, freezes);
    disk.operations += (double)load->operations;
    disk.now_ns += elapsed_ns;
    disk.most_in_flight = max64(disk.most_in_flight, workload_in_flight(w));
    return disk.steps != disk.last_step;
}

static bool takes(struct rig *rig, const struct workload *w)
{
    (void)rig, (void)w;
    return true;
}

static struct outcome_of_sweep sweep(struct model model, int64_t limit_ns)
{
    struct sweep_plan plan = {workload_defaults(), .finds_depth = true, .most_jobs = 4};
    struct outcome_of_sweep outcome;
    plan.workload.reads = true;
    plan.workload.engine = &uring_engine;
    plan.workload.swept = AXIS_RATE;
    plan.workload.slo = (struct slo){99, .limit_ns = limit_ns};
    disk = model;
    disk.rig = (struct rig){run, takes};
    assert_int_equal(sweep_perform(&plan, &disk.rig, &outcome), !model.last_step);
    return outcome;
}

#define assert_near(value, truth) assert_true(fabs((value) / (truth)-1) < 0.001)

static const struct model ssd = {.slots = 40, .service_s = 1e-4};

TEST(any_disk_gives_its_capacity_and_its_cap_in_bounded_time)
{
    uint64_t seed = 14;
    for (int i = 0; i < 500; i++) {
        struct model model = {.slots = (double)(1 + draw_latency(&seed, 8)),
                              .service_s = (double)(20000 + draw_latency(&seed, 31)) / 1e9};
        double capacity = model.slots / model.service_s;
        if (i % 2 && capacity > 10) {
            capacity *= 0.7;
            model.bytes_per_s = capacity * 4096;
        }
        struct outcome_of_sweep outcome = sweep(model, 0);
        assert_near(outcome.capacity_per_s, capacity);
        assert_int_equal(outcome.cap, model.bytes_per_s ? CAP_BYTES : CAP_OPERATIONS);
        assert_true(outcome.late_per_s == 0 && outcome.knee_per_s < capacity);
        assert_in_range(disk.now_ns, 1, (capacity > 5000 ? 25 : 110) * SECOND);
    }
}

TEST(a_slow_disk_is_not_buried)
{
    sweep((struct model){.slots = 1, .service_s = 0.1}, 0);
    assert_in_range(disk.most_in_flight, 2, 9);
}

TEST(jobs_are_added_while_the_cpu_is_the_limit_and_the_last_limit_is_owned_up_to)
{
    struct model model = ssd;
    model.job_per_s = 150e3;
    struct outcome_of_sweep outcome = sweep(model, 0);
    assert_near(outcome.capacity_per_s, 400e3);
    assert_int_equal(outcome.cap, CAP_OPERATIONS);
    model.job_per_s = 50e3;
    assert_int_equal(sweep(model, 0).cap, CAP_CPU);
    assert_int_equal(sweep((struct model){.slots = 1e4, .service_s = 0.01}, 0).cap, CAP_DEPTH);
}

TEST(a_credit_is_noticed_whenever_it_runs_out)
{
    for (int doublings = 0; doublings < 6; doublings++) {
        struct model model = ssd;
        model.credit = 8e4 * (1 << doublings);
        struct outcome_of_sweep outcome = sweep(model, 0);
        assert_near(outcome.capacity_per_s, 400e3 / 3);
        assert_true(outcome.early_per_s > 2 * outcome.late_per_s && outcome.late_per_s > 0);
    }
}

TEST(a_step_in_which_iolat_was_paused_is_taken_again)
{
    for (int step = 1; step < 25; step++) {
        struct model model = ssd;
        model.paused_step = step;
        assert_near(sweep(model, 0).capacity_per_s, 400e3);
    }
}

TEST(the_load_found_for_an_objective_keeps_it_and_is_close_to_the_highest_that_does)
{
    for (int64_t limit_ns = 102 * US; limit_ns < SECOND; limit_ns += 2 * (limit_ns - 100 * US)) {
        double wait_s = (double)(limit_ns - 100 * US) / 1e9 / log(100);
        double highest = 400e3 - 1 / (wait_s + 1 / 400e3);
        struct outcome_of_sweep outcome = sweep(ssd, limit_ns);
        assert_int_equal(outcome.decision, DECISION_PASS);
        assert_true(outcome.within_per_s <= highest && outcome.within_per_s > 0.87 * highest);
        assert_in_range(disk.now_ns, 1, 15 * SECOND);
    }
}

TEST(a_tail_that_is_within_the_objective_at_every_load_does_not_end_the_search)
{
    struct model model = ssd;
    model.always_slow = 0.008;
    assert_true(sweep(model, SECOND).within_per_s > 0.94 * 400e3);
    model.always_slow = 0.02;
    assert_int_equal(sweep(model, SECOND).decision, DECISION_FAIL);
}

TEST(no_load_passes_between_the_freezes_of_a_disk)
{
    for (int64_t phase_ns = 0; phase_ns < 4 * SECOND; phase_ns += 100 * MS) {
        struct model model = ssd;
        model.freeze_ns = 300 * MS;
        model.now_ns = phase_ns;
        assert_int_not_equal(sweep(model, MS).decision, DECISION_PASS);
        assert_in_range(disk.now_ns, 1, 150 * SECOND);
    }
}

TEST(a_pass_on_credit_is_sought_again_without_it)
{
    struct model model = ssd;
    model.credit = 1.5e6;
    struct outcome_of_sweep outcome = sweep(model, 10 * MS);
    assert_true(outcome.within_per_s < 400e3 / 3 && outcome.within_per_s > 0.9 * 400e3 / 3);
}

TEST(a_disk_too_slow_for_a_percentile_is_undecided)
{
    struct outcome_of_sweep outcome =
        sweep((struct model){.slots = 1, .service_s = 0.5}, 60 * SECOND);
    assert_int_equal(outcome.decision, DECISION_UNDECIDED);
    assert_in_range(disk.now_ns, 1, 100 * SECOND);
}

TEST(an_interrupted_search_never_passes)
{
    sweep(ssd, MS);
    for (int step = disk.steps; step > 0; step--) {
        struct model model = ssd;
        model.last_step = step;
        assert_int_equal(sweep(model, MS).decision, DECISION_UNDECIDED);
        assert_int_equal(disk.steps, step);
    }
}

TEST(disks_of_a_like_capacity_share_their_loads)
{
    struct values a = ladder_of(9500, 1);
    struct values b = ladder_of(10500, 1);
    size_t shared = 0;
    EACH(one, a)
        EACH(other, b)
            shared += *one == *other;
    assert_true(shared >= b.count - 2 && a.items[0] < 200 && a.items[a.count - 1] > 11000);
    free(a.items);
    free(b.items);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_disk_gives_its_capacity_and_its_cap_in_bounded_time),
        cmocka_unit_test(a_slow_disk_is_not_buried),
        cmocka_unit_test(
            jobs_are_added_while_the_cpu_is_the_limit_and_the_last_limit_is_owned_up_to),
        cmocka_unit_test(a_credit_is_noticed_whenever_it_runs_out),
        cmocka_unit_test(a_step_in_which_iolat_was_paused_is_taken_again),
        cmocka_unit_test(
            the_load_found_for_an_objective_keeps_it_and_is_close_to_the_highest_that_does),
        cmocka_unit_test(a_tail_that_is_within_the_objective_at_every_load_does_not_end_the_search),
        cmocka_unit_test(no_load_passes_between_the_freezes_of_a_disk),
        cmocka_unit_test(a_pass_on_credit_is_sought_again_without_it),
        cmocka_unit_test(a_disk_too_slow_for_a_percentile_is_undecided),
        cmocka_unit_test(an_interrupted_search_never_passes),
        cmocka_unit_test(disks_of_a_like_capacity_share_their_loads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
