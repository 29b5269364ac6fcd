/* A writer is stepped through one operation, and killed after each of its instructions in turn. */
#include "helpers.h"

#include <signal.h>
#include <sys/ptrace.h>

/* Runs before, and then so many instructions of during. False if those were all of them. */
static bool kill_within(void (*before)(void), void (*during)(void), int steps)
{
    int status;
    bool *done = shared_memory(sizeof *done);
    pid_t child = fork();
    if (!child) {
        before();
        if (ptrace(PTRACE_TRACEME, 0, 0, 0) == 0 && syscall(SYS_kill, getpid(), SIGSTOP) == 0)
            during();
        IOLAT_STORE(*done, true);
        _exit(0);
    }
    waitpid(child, &status, 0);
    if (!WIFSTOPPED(status)) {
        print_message("a process cannot be stepped here\n");
        skip();
    }
    while (steps-- && !IOLAT_LOAD(*done)) {
        assert_int_equal(ptrace(PTRACE_SINGLESTEP, child, 0, 0), 0);
        waitpid(child, NULL, 0);
    }
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);
    bool cut_short = !IOLAT_LOAD(*done);
    munmap(done, sizeof *done);
    return cut_short;
}

/* The first writer counts 10, 30, 30 and perhaps 20; the next 20 and 10. */
static uint64_t expect_whole(const iolat_hist *hist, uint64_t more)
{
    uint64_t doubtful = iolat_hist_bucket(hist, 20) - more;
    assert_in_range(doubtful, 0, 1);
    assert_int_equal(iolat_hist_bucket(hist, 10), 1 + more);
    assert_int_equal(iolat_hist_bucket(hist, 30), 2);
    return doubtful;
}

static iolat_hist *hist;
static iolat_registry *registry;

static void record(int64_t ns)
{
    if (registry)
        iolat_record(registry, 0, ns, 0);
    else
        iolat_hist_record(hist, ns);
}

static void record_three(void)
{
    record(10);
    record(30);
    record(30);
}

static void record_the_fourth(void)
{
    record(20);
}

TEST(a_histogram_loses_at_most_that_latency_and_the_next_writer_counts_none_twice)
{
    void *memory = shared_memory(iolat_hist_size(IOLAT_LAYOUT_PRECISE));
    bool cut_short = true;
    for (int steps = 0; cut_short; steps++) {
        hist = iolat_hist_init(memory, IOLAT_LAYOUT_PRECISE);
        cut_short = kill_within(record_three, record_the_fourth, steps);
        uint64_t counted = expect_whole(hist, 0);
        assert_true(cut_short || counted);
        record(20);
        record(10);
        assert_int_equal(expect_whole(hist, 1), counted);
    }
}

static uint64_t expect_whole_registry(uint64_t more)
{
    iolat_snapshot *snapshot = take(registry, IOLAT_TOTALS);
    uint64_t counted = expect_whole(snapshot->entries[0].hist, more);
    iolat_snapshot_free(snapshot);
    return counted;
}

/* It is so small that the next writer takes over the dead one's cell. */
TEST(so_does_a_registry)
{
    need_robust_futexes();
    bool cut_short = true;
    for (int steps = 0; cut_short; steps++) {
        registry = new_registry(IOLAT_REGISTRY_MIN_SIZE);
        for (int name = 'a'; name < 'k'; name++)
            series_named(registry, (char[]){(char)name, 0});
        cut_short = kill_within(record_three, record_the_fourth, steps);
        uint64_t counted = expect_whole_registry(0);
        assert_true(cut_short || counted);
        record(20);
        record(10);
        assert_int_equal(expect_whole_registry(1), counted);
        assert_int_equal(count_now(registry, IOLAT_BY_PROCESS, 0), 3 + counted);
        iolat_registry_close(registry);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(
            a_histogram_loses_at_most_that_latency_and_the_next_writer_counts_none_twice),
        cmocka_unit_test(so_does_a_registry),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
