/* A histogram increments each bucket one call late. No reader may be able to tell. */
#include "unit.h"

#include <iolat/hist.h>
#include <pthread.h>

TEST(every_latency_is_visible_as_soon_as_it_is_recorded)
{
    iolat_hist *hist = iolat_hist_new(IOLAT_LAYOUT_PRECISE);
    uint64_t expected[4] = {0};
    uint64_t seed = 1;
    for (uint64_t total = 0; total < 20000;) {
        size_t ns = draw(&seed) % 4;
        uint64_t count = 1 + (draw(&seed) % 8 == 0);
        if (count == 1)
            iolat_hist_record(hist, (int64_t)ns);
        else
            iolat_hist_record_many(hist, (int64_t)ns, count);
        expected[ns] += count;
        total += count;

        iolat_hist *copy = iolat_hist_copy(hist);
        for (size_t i = 0; i < 4; i++) {
            assert_int_equal(iolat_hist_bucket(hist, i), expected[i]);
            assert_int_equal(iolat_hist_bucket(copy, i), expected[i]);
        }
        assert_int_equal(iolat_hist_count(hist), total);
        iolat_hist_free(copy);
    }
    iolat_hist_free(hist);
}

TEST(the_newest_latency_does_not_outlive_a_reset)
{
    iolat_hist *hist = iolat_hist_new(IOLAT_LAYOUT_PRECISE);
    iolat_hist_record(hist, 7);
    iolat_hist_reset(hist);
    iolat_hist_record(hist, 6);
    iolat_hist_record(hist, 8);
    assert_int_equal(iolat_hist_bucket(hist, 7), 0);
    assert_int_equal(iolat_hist_count(hist), 2);
    iolat_hist_free(hist);
}

struct writer {
    iolat_hist *hist;
    uint64_t begun;
    uint64_t finished;
    bool stop;
};

/* Two buckets in turn keep equal counts, which is what could fool a reader. */
static void *write_in_turn(void *context)
{
    struct writer *writer = context;
    for (uint64_t i = 1; !IOLAT_LOAD(writer->stop); i++) {
        __atomic_store_n(&writer->begun, i, __ATOMIC_SEQ_CST);
        iolat_hist_record(writer->hist, (int64_t)(i % 2));
        __atomic_store_n(&writer->finished, i, __ATOMIC_SEQ_CST);
    }
    return NULL;
}

TEST(a_reader_beside_the_writer_never_misses_or_doubles_a_latency)
{
    struct writer writer = {.hist = iolat_hist_new(IOLAT_LAYOUT_PRECISE)};
    pthread_t thread;
    uint64_t wrong = 0;
    uint64_t previous = 0;
    assert_int_equal(pthread_create(&thread, NULL, write_in_turn, &writer), 0);
    for (int i = 0; i < 1000000 || previous < 1000; i++) {
        uint64_t at_least = __atomic_load_n(&writer.finished, __ATOMIC_SEQ_CST);
        uint64_t count = iolat_hist_count(writer.hist);
        __atomic_thread_fence(__ATOMIC_SEQ_CST);
        wrong += count < at_least || count < previous || count > IOLAT_LOAD(writer.begun);
        previous = count;
    }
    IOLAT_STORE(writer.stop, true);
    pthread_join(thread, NULL);
    assert_int_equal(wrong, 0);
    iolat_hist_free(writer.hist);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_latency_is_visible_as_soon_as_it_is_recorded),
        cmocka_unit_test(the_newest_latency_does_not_outlive_a_reset),
        cmocka_unit_test(a_reader_beside_the_writer_never_misses_or_doubles_a_latency),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
