#include "unit.h"

#include "source/workload/plan.h"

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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cold_jobs_together_visit_every_block_of_data_once_a_pass),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
