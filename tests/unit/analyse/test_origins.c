/* A run counts once, in however many inputs it comes. */
#include "analyse/origins.h"

#include "analyse/merge.h"

#include "results.h"

#define EPOCH_NS (1800000000 * SECOND + 12345)

enum {
    RUNS = 4,
    INPUTS = 5
};

static const struct selection everything;

static struct result *snapshot(int64_t run, uint64_t reads)
{
    struct result *result = result_new();
    result->started_unix_ns = EPOCH_NS + run / 2 * SECOND;
    result->environment.host = copy_text(run % 2 ? "db1" : "db2");
    add_counted(result, "read", reads);
    add_counted(result, "write", 7);
    return result;
}

/* Takes over both. The first may be NULL. */
static struct result *sum_of(struct result *a, struct result *b)
{
    if (!a)
        return b;
    struct merger *merger = merger_new(&everything, 0);
    assert_null(merger_add(merger, a));
    assert_null(merger_add(merger, b));
    result_free(a);
    result_free(b);
    return merger_finish(merger, 0);
}

/* Frees the inputs, and returns a sign for each: + to add, - to leave out, ! if it was refused. */
#define ENTER(selection, ...) enter(selection, (struct result *[]){__VA_ARGS__, NULL})
static const char *enter(const struct selection *selection, struct result **inputs)
{
    static char signs[INPUTS + 1];
    struct ledger ledger = {0};
    memset(signs, 0, sizeof signs);
    for (size_t i = 0; inputs[i]; i++) {
        signs[i] = ledger_enter(&ledger, inputs[i], selection) ? '-' : '!';
        result_free(inputs[i]);
    }
    for (size_t i = 0; signs[i]; i++)
        if (signs[i] == '-' && ledger_wants(&ledger, i))
            signs[i] = '+';
    ledger_clear(&ledger);
    return signs;
}

TEST(a_copy_is_left_out_but_another_host_or_start_is_not)
{
    assert_string_equal(
        ENTER(&everything, snapshot(0, 5), snapshot(0, 5), snapshot(1, 5), snapshot(2, 5)), "+-++");
}

TEST(the_later_snapshot_wins_in_either_order)
{
    assert_string_equal(ENTER(&everything, snapshot(0, 5), snapshot(0, 6)), "-+");
    assert_string_equal(ENTER(&everything, snapshot(0, 6), snapshot(0, 5)), "+-");
    struct result *with_a_failure = snapshot(0, 5);
    series_add_errors(with_a_failure->series.items[0], "EIO", 1);
    assert_string_equal(ENTER(&everything, snapshot(0, 5), with_a_failure), "-+");
}

TEST(only_giving_up_an_input_makes_the_ledger_outdated)
{
    static const uint64_t reads[] = {5, 5, 4, 6};
    struct ledger ledger = {0};
    for (size_t i = 0; i < LENGTH(reads); i++) {
        struct result *input = snapshot(0, reads[i]);
        assert_true(ledger_enter(&ledger, input, &everything));
        assert_int_equal(ledger.outdated, reads[i] == 6);
        result_free(input);
    }
    ledger_clear(&ledger);
}

static struct result *pair(int64_t first, int64_t second)
{
    return sum_of(snapshot(first, 5), snapshot(second, 5));
}

TEST(a_sum_stands_for_its_parts_in_either_order)
{
    assert_string_equal(ENTER(&everything, snapshot(0, 5), pair(0, 1), snapshot(1, 4)), "-+-");
    assert_string_equal(ENTER(&everything, pair(0, 1), sum_of(pair(1, 0), pair(2, 3))), "-+");
}

TEST(inputs_that_each_hold_a_part_of_the_other_are_refused)
{
    assert_string_equal(ENTER(&everything, pair(0, 1), pair(1, 2)), "-!");
    assert_string_equal(ENTER(&everything, pair(0, 1), snapshot(1, 6)), "-!");
    assert_string_equal(ENTER(&everything, snapshot(1, 6), pair(0, 1)), "-!");
}

TEST(runs_with_no_exact_start_all_count)
{
    struct result *undated = snapshot(0, 5);
    undated->started_unix_ns = 0;
    assert_string_equal(ENTER(&everything, result_copy(undated), undated), "++");
}

TEST(only_the_selected_series_decide)
{
    struct selection writes = {0};
    assert_true(selection_filter(&writes, "io_type=write"));
    assert_string_equal(ENTER(&writes, snapshot(0, 5), snapshot(0, 6)), "+-");
    selection_clear(&writes);
}

/* A snapshot, or a sum of snapshots of several runs. The reads of a run that it lacks are 0. */
static struct result *draw_input(uint64_t *seed, uint64_t reads[RUNS])
{
    struct result *input = NULL;
    uint64_t sure = draw(seed) % RUNS;
    for (uint64_t run = 0; run < RUNS; run++) {
        reads[run] = run == sure || draw(seed) % 6 == 0 ? 1 + draw(seed) % 3 : 0;
        if (reads[run])
            input = sum_of(input, snapshot((int64_t)run, reads[run]));
    }
    return input;
}

TEST(what_is_wanted_holds_each_run_once_and_at_its_fullest)
{
    int accepted = 0;
    for (uint64_t trial = 1; trial <= 400; trial++) {
        uint64_t seed = trial;
        uint64_t reads[INPUTS][RUNS];
        struct result *inputs[INPUTS + 1] = {0};
        for (size_t i = 0; i < INPUTS; i++)
            inputs[i] = draw_input(&seed, reads[i]);
        const char *signs = enter(&everything, inputs);
        if (strchr(signs, '!'))
            continue;
        accepted++;
        for (size_t run = 0; run < RUNS; run++) {
            uint64_t fullest = 0;
            uint64_t added = 0;
            for (size_t i = 0; i < INPUTS; i++) {
                fullest = reads[i][run] > fullest ? reads[i][run] : fullest;
                added += signs[i] == '+' ? reads[i][run] : 0;
            }
            assert_int_equal(added, fullest);
        }
    }
    assert_true(accepted > 100);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_copy_is_left_out_but_another_host_or_start_is_not),
        cmocka_unit_test(the_later_snapshot_wins_in_either_order),
        cmocka_unit_test(only_giving_up_an_input_makes_the_ledger_outdated),
        cmocka_unit_test(a_sum_stands_for_its_parts_in_either_order),
        cmocka_unit_test(inputs_that_each_hold_a_part_of_the_other_are_refused),
        cmocka_unit_test(runs_with_no_exact_start_all_count),
        cmocka_unit_test(only_the_selected_series_decide),
        cmocka_unit_test(what_is_wanted_holds_each_run_once_and_at_its_fullest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
