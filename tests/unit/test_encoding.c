/* Histograms as bytes, several percentiles at once, and latencies with their expected interval. */
#include "unit.h"

#include <iolat/hist.h>

#include <errno.h>
#include <pthread.h>

static iolat_hist *random_hist(uint64_t *seed)
{
    iolat_hist *hist =
        iolat_hist_new(iolat_layout_make((int)(draw(seed) % 8), INT64_C(1) << draw(seed) % 12,
                                         INT64_C(1) << (20 + draw(seed) % 30)));
    for (int64_t left = draw_latency(seed, 8); left; left--)
        iolat_hist_record(hist, draw_latency(seed, 62) - 2);
    return hist;
}

static void assert_alike(const iolat_hist *a, const iolat_hist *b)
{
    iolat_summary both[] = {iolat_hist_summary(a), iolat_hist_summary(b)};
    assert_true(iolat_layout_equal(iolat_hist_layout(a), iolat_hist_layout(b)));
    assert_memory_equal(&both[0], &both[1], offsetof(iolat_summary, extremes_are_bounds) + 1);
    for (size_t i = 0; i < iolat_layout_buckets(iolat_hist_layout(a)); i++)
        assert_int_equal(iolat_hist_bucket(a, i), iolat_hist_bucket(b, i));
}

TEST(what_is_encoded_decodes_to_the_same_and_no_part_of_it_does)
{
    uint8_t bytes[4096];
    uint64_t seed = 1;
    for (int i = 0; i < 300; i++) {
        iolat_hist *hist = random_hist(&seed);
        size_t size = iolat_hist_encode(hist, NULL, 0);
        assert_int_equal(iolat_hist_encode(hist, bytes, sizeof bytes), size);
        iolat_hist *decoded = iolat_hist_decode(bytes, size);
        assert_alike(hist, decoded);
        assert_null(iolat_hist_decode(bytes, draw(&seed) % size));
        assert_null(iolat_hist_decode(bytes, size + 1));
        assert_int_equal(errno, EBADMSG);
        for (int damage = 0; damage < 10; damage++) {
            bytes[draw(&seed) % size] = (uint8_t)draw(&seed);
            iolat_hist_free(iolat_hist_decode(bytes, size));
        }
        iolat_hist_free(decoded);
        iolat_hist_free(hist);
    }
}

TEST(the_bytes_of_version_1_stay_as_they_are)
{
    static const uint8_t stored[] = {0xc9, 0xcc, 0xc8, 1, 0, 1, 16, 3, 13, 3, 5, 0, 0, 3, 1, 1, 2};
    uint8_t bytes[sizeof stored];
    iolat_hist *hist = iolat_hist_new(iolat_layout_make(0, 1, 16));
    iolat_hist_record(hist, 3);
    iolat_hist_record_many(hist, 5, 2);
    assert_int_equal(iolat_hist_encode(hist, bytes, sizeof bytes), sizeof bytes);
    assert_memory_equal(bytes, stored, sizeof stored);
    iolat_hist_free(hist);
}

TEST(several_percentiles_are_what_each_would_be_alone)
{
    uint64_t seed = 2;
    for (int i = 0; i < 300; i++) {
        iolat_hist *hist = random_hist(&seed);
        double percents[6];
        int64_t all_ns[6];
        for (size_t j = 0; j < 6; j++)
            percents[j] = i % 2 ? (double)j * 20 : (double)(draw(&seed) % 1001) / 10;
        int error = iolat_hist_percentiles(hist, percents, 6, all_ns);
        for (size_t j = 0; j < 6; j++) {
            int64_t ns;
            assert_int_equal(iolat_hist_percentile(hist, percents[j], &ns), error);
            assert_true(error || ns == all_ns[j]);
        }
        percents[5] = 101;
        assert_int_equal(iolat_hist_percentiles(hist, percents, 6, all_ns), -EINVAL);
        iolat_hist_free(hist);
    }
}

TEST(an_expected_interval_adds_each_operation_that_was_held_back)
{
    uint64_t seed = 3;
    for (int i = 0; i < 300; i++) {
        iolat_hist *ours = random_hist(&seed);
        iolat_hist *plain = iolat_hist_copy(ours);
        int64_t ns = draw_latency(&seed, 40);
        int64_t step_ns = i % 10 ? ns / (1 + draw_latency(&seed, 10)) + i % 3 : 0;
        iolat_hist_record_expected(ours, ns, step_ns);
        do
            iolat_hist_record(plain, ns);
        while (step_ns && (ns -= step_ns) >= step_ns);
        assert_alike(ours, plain);
        iolat_hist_free(ours);
        iolat_hist_free(plain);
    }
    iolat_hist *hist = iolat_hist_new(IOLAT_LAYOUT_PRECISE);
    iolat_hist_record_expected(hist, INT64_MAX, 2);
    assert_int_equal(iolat_hist_count(hist), INT64_MAX / 2);
    iolat_hist_free(hist);
}

static bool stops;

static void *record_until_stopped(void *hist)
{
    for (uint64_t seed = 4; !IOLAT_LOAD(stops);)
        iolat_hist_record(hist, draw(&seed) % 2 ? 100 : 100000000);
    return NULL;
}

/* Both values are extremes, so the buckets allow just one sum, give or take their width. */
TEST(a_copy_taken_during_recording_agrees_with_itself)
{
    iolat_hist *hist = iolat_hist_new(IOLAT_LAYOUT_PRECISE);
    pthread_t writer;
    uint64_t before = 0;
    pthread_create(&writer, NULL, record_until_stopped, hist);
    for (int copies = 0; copies<2000; copies += before> 0) {
        iolat_hist *copy = iolat_hist_copy(hist);
        iolat_summary summary = iolat_hist_summary(copy);
        iolat_range bucket;
        double least_ns = 0;
        double most_ns = 0;
        for (size_t cursor = 0; iolat_hist_next(copy, &cursor, &bucket);) {
            least_ns += (double)bucket.low_ns * (double)bucket.count;
            most_ns += (double)bucket.high_ns * (double)bucket.count;
        }
        assert_true(summary.sum_saturated ||
                    (least_ns <= (double)summary.sum_ns && (double)summary.sum_ns <= most_ns));
        assert_true(summary.count >= before);
        before = summary.count;
        iolat_hist_free(copy);
    }
    IOLAT_STORE(stops, true);
    pthread_join(writer, NULL);
    iolat_hist_free(hist);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_encoded_decodes_to_the_same_and_no_part_of_it_does),
        cmocka_unit_test(the_bytes_of_version_1_stay_as_they_are),
        cmocka_unit_test(several_percentiles_are_what_each_would_be_alone),
        cmocka_unit_test(an_expected_interval_adds_each_operation_that_was_held_back),
        cmocka_unit_test(a_copy_taken_during_recording_agrees_with_itself),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
