/* The timeline that is made of a source's cumulative results. */
#include "analyse/live.h"

#include "results.h"

static const struct step keeping = {.keeps_timeline = true};

static struct result *reads_by(int64_t to_ns, uint64_t count)
{
    struct result *now = result_new();
    add_counted(now, "read", count)->to_ns = to_ns;
    return now;
}

/* Makes now the latest, and returns how many operations were new. */
static uint64_t advance(struct result **latest, struct result *now, struct step step)
{
    struct result *change = live_advance(now, *latest, step);
    uint64_t count = 0;
    EACH(series, change->series)
        count += (*series)->hist->summary.count;
    result_free(change);
    *latest = now;
    return count;
}

static void assert_contiguous(const struct series *series, int64_t from_ns, int64_t to_ns)
{
    EACH(interval, series->intervals) {
        assert_int_equal(interval->start_ns, from_ns);
        assert_true(interval->elapsed_ns > 0);
        from_ns += interval->elapsed_ns;
    }
    assert_int_equal(from_ns, to_ns);
}

static void assert_interval(const struct series *series, size_t place, int64_t start_ns,
                            int64_t end_ns, uint64_t count)
{
    assert_true(place < series->intervals.count);
    const struct interval *interval = &series->intervals.items[place];
    assert_int_equal(interval->start_ns, start_ns);
    assert_int_equal(interval->start_ns + interval->elapsed_ns, end_ns);
    assert_int_equal(interval->hist->summary.count, count);
}

TEST(intervals_always_add_up_are_contiguous_and_stay_bounded)
{
    iolat_hist *running = dense_new(IOLAT_LAYOUT_REGISTRY);
    struct result *latest = NULL;
    uint64_t seed = 1;
    uint64_t errors = 0;
    int64_t now_ns = 5 * SECOND;
    for (int i = 0; i < 600; i++) {
        uint64_t fresh = draw(&seed) % 4;
        for (uint64_t left = fresh; left; left--)
            iolat_hist_record(running, draw_latency(&seed, 40));
        struct step step = keeping;
        int64_t length_ns = 2 + draw_latency(&seed, 32);
        if (draw(&seed) % 8 == 0) {
            step.blank_from_ns =
                now_ns + (int64_t)(draw(&seed) % 3) * length_ns / 2 - length_ns / 2;
            step.blank_to_ns = now_ns + length_ns;
        }
        struct result *now = result_new();
        struct series *series =
            result_add_series(now, LABELS("io_type", "read"), hist_pack(running));
        series->errors = errors += draw(&seed) % 5 == 0;
        series->from_ns = 5 * SECOND;
        series->to_ns = now_ns += length_ns;

        assert_int_equal(advance(&latest, now, step), fresh);
        assert_intervals_add_up(series);
        assert_contiguous(series, 5 * SECOND, now_ns);
        assert_in_range(series->intervals.count, min64(i + 1, MOST_INTERVALS), MOST_INTERVALS);
    }
    result_free(latest);
    iolat_hist_free(running);
}

TEST(a_week_of_intervals_stays_bounded_even_and_exact)
{
    const int64_t minute_ns = 60 * SECOND;
    const int64_t week = 7 * 24 * 60;
    iolat_hist *running = dense_new(INTERVAL_LAYOUT);
    uint64_t seed = 1;
    struct result *latest = NULL;
    for (int64_t minute = 1; minute <= week; minute++) {
        struct result *now = result_new();
        iolat_hist_record(running, draw_latency(&seed, 12));
        struct series *reads =
            result_add_series(now, LABELS("io_type", "read"), hist_pack(running));
        reads->to_ns = minute * minute_ns;
        reads->errors = (uint64_t)minute;
        advance(&latest, now, keeping);
    }
    const struct series *series = latest->series.items[0];
    assert_int_equal(series->intervals.count, MOST_INTERVALS);
    for (size_t i = 0; i < MOST_INTERVALS; i++) {
        const struct interval *interval = &series->intervals.items[i];
        assert_int_equal(interval->hist->summary.count, interval->elapsed_ns / minute_ns);
        assert_int_equal(interval->errors, interval->elapsed_ns / minute_ns);
        assert_true(interval->elapsed_ns <= (i < MOST_INTERVALS - 60 ? 120 : 1) * minute_ns);
    }
    assert_contiguous(series, 0, week * minute_ns);
    assert_intervals_add_up(series);
    iolat_hist_free(running);
    result_free(latest);
}

TEST(many_series_share_one_budget_of_intervals)
{
    struct result *latest = NULL;
    for (int64_t second = 1; second <= 12; second++) {
        struct result *now = result_new();
        for (int i = 0; i < 6000; i++) {
            char *pid = format("%d", i);
            result_add_series(now, LABELS("pid", pid), hist_empty(INTERVAL_LAYOUT))->to_ns =
                second * SECOND;
            free(pid);
        }
        advance(&latest, now, keeping);
    }
    EACH(series, latest->series) {
        assert_int_equal((*series)->intervals.count, 8);
        assert_contiguous(*series, 0, 12 * SECOND);
    }
    result_free(latest);
}

TEST(a_blank_stretch_is_an_empty_interval_of_its_own)
{
    struct result *latest = NULL;
    advance(&latest, reads_by(SECOND, 10), keeping);
    advance(&latest, reads_by(5 * SECOND, 13), (struct step){true, 1300 * MS, 5 * SECOND});
    advance(&latest, reads_by(6 * SECOND, 20), keeping);
    const struct series *series = latest->series.items[0];
    assert_int_equal(series->intervals.count, 4);
    assert_interval(series, 1, SECOND, 1300 * MS, 3);
    assert_interval(series, 2, 1300 * MS, 5 * SECOND, 0);
    assert_interval(series, 3, 5 * SECOND, 6 * SECOND, 7);
    result_free(latest);
}

TEST(after_a_reset_all_is_new_and_the_timeline_starts_again)
{
    struct result *latest = NULL;
    advance(&latest, reads_by(9 * SECOND, 10), keeping);
    struct result *now = reads_by(SECOND, 25);
    assert_int_equal(live_seen_ns(latest, now), 9 * SECOND);
    now->started_unix_ns = 9 * SECOND;
    assert_int_equal(live_seen_ns(latest, now), 0);
    assert_int_equal(advance(&latest, now, keeping), 25);
    assert_int_equal(now->series.items[0]->intervals.count, 1);
    assert_interval(now->series.items[0], 0, 0, SECOND, 25);
    result_free(latest);
}

TEST(a_new_series_starts_where_the_others_were_last_seen)
{
    struct result *latest = NULL;
    advance(&latest, reads_by(3 * SECOND, 10), keeping);
    struct result *now = reads_by(4 * SECOND, 10);
    add_counted(now, "write", 2)->to_ns = 4 * SECOND;
    struct result *change = live_advance(now, latest, keeping);
    assert_int_equal(change->series.count, 1);
    assert_int_equal(series_of(change, LABELS("io_type", "write"))->elapsed_ns, SECOND);
    assert_interval(now->series.items[0], 1, 3 * SECOND, 4 * SECOND, 0);
    assert_interval(now->series.items[1], 0, 3 * SECOND, 4 * SECOND, 2);
    result_free(change);
    result_free(now);
}

TEST(a_count_that_is_too_low_for_once_is_not_counted_again)
{
    struct result *latest = NULL;
    advance(&latest, reads_by(SECOND, 10), keeping);
    assert_int_equal(advance(&latest, reads_by(2 * SECOND, 9), keeping), 0);
    assert_intervals_add_up(latest->series.items[0]);
    assert_int_equal(advance(&latest, reads_by(3 * SECOND, 12), keeping), 2);
    assert_intervals_add_up(latest->series.items[0]);
    result_free(latest);
}

TEST(without_a_timeline_there_is_only_the_change)
{
    struct result *latest = NULL;
    advance(&latest, reads_by(SECOND, 10), (struct step){0});
    assert_int_equal(advance(&latest, reads_by(2 * SECOND, 14), (struct step){0}), 4);
    assert_int_equal(latest->series.items[0]->intervals.count, 0);
    result_free(latest);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(intervals_always_add_up_are_contiguous_and_stay_bounded),
        cmocka_unit_test(a_week_of_intervals_stays_bounded_even_and_exact),
        cmocka_unit_test(many_series_share_one_budget_of_intervals),
        cmocka_unit_test(a_blank_stretch_is_an_empty_interval_of_its_own),
        cmocka_unit_test(after_a_reset_all_is_new_and_the_timeline_starts_again),
        cmocka_unit_test(a_new_series_starts_where_the_others_were_last_seen),
        cmocka_unit_test(a_count_that_is_too_low_for_once_is_not_counted_again),
        cmocka_unit_test(without_a_timeline_there_is_only_the_change),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
