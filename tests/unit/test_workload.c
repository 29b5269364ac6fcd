#include "unit.h"

#include "workload/intervals.h"
#include "workload/plan.h"

#include <stdlib.h>

TEST(cold_jobs_together_visit_every_block_of_data_once_a_pass)
{
    for (uint64_t round = 0; round < 200; round++) {
        uint64_t seed = round;
        struct extents extents = {.block_size = 3, .stride = 3};
        static int visits[40000];
        int64_t end = 0;
        for (uint64_t left = 1 + draw(&seed) % 9; left; left--) {
            int64_t start = end + (int64_t)(draw(&seed) % 50);
            end = start + 20 + (int64_t)(draw(&seed) % 3000);
            extents_add(&extents, start, end);
            for (int64_t offset = start; offset + 3 <= end; offset++)
                visits[offset] += offset % 3 ? 0 : 2;
        }
        struct workload workload = {.cache = CACHE_COLD, .jobs = 1 + (int64_t)round % 5};
        for (int64_t job = 0; job < workload.jobs; job++) {
            struct plan plan = plan_make(&workload, &extents, job);
            for (int64_t i = 0; i < 2 * plan.blocks; i++)
                visits[plan_next_offset(&plan)]--;
        }
        for (int64_t offset = 0; offset < end; offset++)
            assert_int_equal(visits[offset], 0);
        extents_clear(&extents);
    }
}

TEST(a_week_of_intervals_stays_bounded_even_and_exact)
{
    enum {
        WEEK = 7 * 86400
    };
    struct result *result = result_new();
    struct series *series = result_add_series(result, json_object(), hist_new(INTERVAL_LAYOUT));
    iolat_hist *running = hist_new(INTERVAL_LAYOUT);
    uint64_t seed = 1;
    for (int64_t second = 0; second < WEEK; second++) {
        iolat_hist_record(running, draw_latency(&seed, 12));
        iolat_hist *total = iolat_hist_copy(running);
        intervals_advance(series, total, (struct interval){second * SECOND, SECOND, .errors = 1},
                          MOST_INTERVALS);
        iolat_hist_free(total);
    }

    int64_t sum_ns = 0;
    int64_t end_ns = 0;
    assert_int_equal(series->interval_count, MOST_INTERVALS);
    for (size_t i = 0; i < MOST_INTERVALS; i++) {
        const struct interval *interval = &series->intervals[i];
        assert_int_equal(interval->start_ns, end_ns);
        assert_int_equal(iolat_hist_count(interval->hist), interval->elapsed_ns / SECOND);
        assert_int_equal(interval->errors, interval->elapsed_ns / SECOND);
        assert_true(interval->elapsed_ns <= (i < MOST_INTERVALS - 60 ? 7200 : 1) * SECOND);
        sum_ns += iolat_hist_summary(interval->hist).sum_ns;
        end_ns += interval->elapsed_ns;
    }
    assert_int_equal(end_ns, WEEK * SECOND);
    assert_int_equal(sum_ns, iolat_hist_summary(running).sum_ns);
    iolat_hist_free(running);
    result_free(result);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cold_jobs_together_visit_every_block_of_data_once_a_pass),
        cmocka_unit_test(a_week_of_intervals_stays_bounded_even_and_exact),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
