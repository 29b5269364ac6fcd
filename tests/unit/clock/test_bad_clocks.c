/* `iolat clock` on scripted machines, whose time advances only when a clock is read. */
#include "unit.h"

#include "source/clock/examine.h"
#include "source/clock/verdict.h"

#include <pthread.h>
#include <string.h>

static struct script {
    int64_t call_ns;
    int64_t tick_ns;
    int64_t step_back_ns; /* at every 1000th reading of step_back_row */
    enum clock_row step_back_row;
    int64_t other_cpu_lag_ns;
    int64_t drift_ppm;
    const char *source;
    const char *available;
    enum clock_row chosen;
} script;

static int64_t true_ns;
static pthread_t home_thread;

static int64_t scripted_ns(clockid_t row)
{
    static int64_t readings;
    bool home = pthread_equal(pthread_self(), home_thread);
    int64_t ns = __atomic_add_fetch(&true_ns, home ? script.call_ns : 1, __ATOMIC_SEQ_CST);
    if (row == ROW_FAST || row == ROW_ORDERED)
        ns += ns * script.drift_ppm / 1000000;
    if (script.step_back_ns && row == (clockid_t)script.step_back_row && ++readings % 1000 == 0)
        ns -= script.step_back_ns + script.call_ns;
    ns -= home ? 0 : script.other_cpu_lag_ns;
    return script.tick_ns ? ns - ns % script.tick_ns : ns;
}

static struct result *result;
static int status;

static void examine_on(struct script machine_script, int64_t cpu)
{
    struct machine real = machine_open();
    struct machine machine = real;
    script = machine_script;
    true_ns = SECOND;
    home_thread = pthread_self();
    for (int row = 0; row < CLOCK_ROWS; row++) {
        machine.clocks[row].id = row;
        machine.clocks[row].claims = false;
        machine.clocks[row].read_ns = machine.clocks[row].system_call_ns = scripted_ns;
    }
    machine.uses_counter = true;
    machine.kernel_source = (char *)script.source;
    machine.available_sources = (char *)script.available;

    struct examination plan = {script.chosen,         100 * MS, 99.99, cpu, .cpus = cpus_allowed(),
                               .cached_read_ns = 1000};
    result = result_new();
    clock_examine(&machine, &plan, result);
    status = clock_judge(&machine, result);
    machine_close(&real);
}

static void examine(struct script machine_script)
{
    examine_on(machine_script, CURRENT_CPU);
}

/* The one fault that was found, or NULL for none, and some words of the verdict. */
static void assert_verdict(const char *fault, const char *words)
{
    const struct verdict *verdict = &result->verdict;
    if (!strstr(verdict->message, words) || verdict->faults.count != (fault != NULL))
        fail_msg("%s", verdict->message);
    if (fault)
        assert_string_equal(verdict->faults.items[0], fault);
    assert_string_equal(verdict->outcome, fault ? "fail" : "pass");
    assert_int_equal(status, fault ? EXIT_VERDICT : EXIT_DONE);
    result_free(result);
}

TEST(a_cheap_clock_passes_with_its_true_figures)
{
    examine((struct script){.call_ns = 50, .source = "tsc"});
    const struct resolution *row = &result->clock.resolution.items[ROW_FAST];
    assert_int_equal(row->smallest_step_ns.value, 50);
    assert_float_equal(row->mean_step_ns.value, 50, 0.001);
    assert_true(row->sigma_ns.known);
    assert_float_equal(row->sigma_ns.value, 0, 0.001);
    assert_float_equal(row->call_ns.value, 50, 0.5);
    assert_float_equal(result->clock.loop.per_loop_ns.value, 50, 0.5);
    assert_int_equal(result->clock.loop.count.value, result->series.items[0]->hist->summary.count);
    assert_verdict(NULL, "event costs 100 ns, which is 10.0% of a cached 8 kB read");
}

TEST(a_slow_source_fails_and_names_the_faster_one)
{
    examine((struct script){.call_ns = 700, .source = "acpi_pm", .available = "tsc hpet acpi_pm"});
    assert_float_equal(result->clock.cost.explain_million_rows_ns.value, 1.4e9, 1e7);
    assert_verdict("slow", "acpi_pm. To switch, as root: echo tsc >");
}

TEST(a_slow_source_with_no_alternative_points_to_the_kernel_log)
{
    examine((struct script){.call_ns = 1500, .source = "hpet", .available = "hpet acpi_pm"});
    assert_verdict("slow", "hpet, and offers nothing faster. See 'dmesg");
}

TEST(a_slow_clock_is_still_judged_where_sysfs_is_hidden)
{
    examine((struct script){.call_ns = 700});
    assert_verdict("slow", "hidden");
}

TEST(a_coarse_clock_fails_however_cheap_it_is)
{
    examine((struct script){.call_ns = 50, .tick_ns = 4 * MS, .source = "jiffies"});
    assert_verdict("coarse", "its smallest step is 4.00 ms");
}

TEST(a_clock_that_steps_back_fails_and_never_wraps)
{
    examine((struct script){.call_ns = 50, .step_back_ns = 3 * US, .step_back_row = ROW_FAST});
    iolat_summary summary = result->series.items[0]->hist->summary;
    assert_true(summary.backward_steps > 0 && summary.max_ns < 4 * US);
    assert_verdict("backwards", "backwards on iolat_now, by up to 3.00 us");
}

TEST(setting_the_wall_clock_back_is_a_warning_unless_that_clock_was_chosen)
{
    struct script set = {.call_ns = 50, .step_back_ns = MS, .step_back_row = ROW_REALTIME};
    examine(set);
    assert_true(result_has_warning(result, "clock-was-set"));
    assert_verdict(NULL, "cheap");
    set.chosen = ROW_REALTIME;
    examine(set);
    assert_verdict("backwards", "CLOCK_REALTIME");
}

TEST(a_counter_with_the_wrong_frequency_fails)
{
    examine((struct script){.call_ns = 50, .drift_ppm = 20000});
    assert_verdict("drifting", "2.00% faster");
}

TEST(a_clock_that_is_skewed_between_cores_fails)
{
    struct cpus cpus = cpus_allowed();
    if (cpus_count(&cpus) < 2)
        skip();
    /* On a loaded machine the other thread may not get a turn, which the result admits. */
    for (int attempt = 0;; attempt++) {
        examine_on((struct script){.call_ns = 50, .other_cpu_lag_ns = 100 * MS}, sched_getcpu());
        if (result->clock.cores.compared.value || attempt == 20)
            break;
        result_free(result);
    }
    assert_verdict("skewed", "backwards between CPUs");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_cheap_clock_passes_with_its_true_figures),
        cmocka_unit_test(a_slow_source_fails_and_names_the_faster_one),
        cmocka_unit_test(a_slow_source_with_no_alternative_points_to_the_kernel_log),
        cmocka_unit_test(a_slow_clock_is_still_judged_where_sysfs_is_hidden),
        cmocka_unit_test(a_coarse_clock_fails_however_cheap_it_is),
        cmocka_unit_test(a_clock_that_steps_back_fails_and_never_wraps),
        cmocka_unit_test(setting_the_wall_clock_back_is_a_warning_unless_that_clock_was_chosen),
        cmocka_unit_test(a_counter_with_the_wrong_frequency_fails),
        cmocka_unit_test(a_clock_that_is_skewed_between_cores_fails),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
