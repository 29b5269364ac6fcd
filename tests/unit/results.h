/* Making results, and what must hold of their series. */
#ifndef TESTS_RESULTS_H
#define TESTS_RESULTS_H

#include "unit.h"

#include "model/result.h"

#include <stdlib.h>

/* Appends a series of operations that each took 1 ms. */
static inline struct series *add_counted(struct result *result, const char *io_type, uint64_t count)
{
    iolat_hist *dense = dense_new(IOLAT_LAYOUT_PRECISE);
    iolat_hist_record_many(dense, MS, count);
    struct series *series = result_add_series(result, LABELS("io_type", io_type), hist_pack(dense));
    iolat_hist_free(dense);
    return series;
}

/* These two clear the labels. The series must be there. */
static inline const struct series *series_of(const struct result *result, struct labels labels)
{
    struct series *series = result_find(result, labels);
    labels_clear(&labels);
    assert_non_null(series);
    return must(series);
}

static inline uint64_t count_of(const struct result *result, struct labels labels)
{
    return series_of(result, labels)->hist->summary.count;
}

static inline void assert_same_counts(const iolat_hist *a, const iolat_hist *b)
{
    assert_true(iolat_layout_equal(iolat_hist_layout(a), iolat_hist_layout(b)));
    size_t buckets = iolat_layout_buckets(iolat_hist_layout(a));
    for (size_t i = 0; i < buckets; i++)
        assert_int_equal(iolat_hist_bucket(a, i), iolat_hist_bucket(b, i));
    assert_int_equal(iolat_hist_summary(a).sum_ns, iolat_hist_summary(b).sum_ns);
}

static inline void assert_holds(const struct hist *hist, const iolat_hist *expected)
{
    iolat_hist *dense = hist_unpack(hist);
    iolat_summary wanted = iolat_hist_summary(expected);
    iolat_summary summaries[] = {hist->summary, iolat_hist_summary(dense)};
    assert_same_counts(dense, expected);
    for (size_t i = 0; i < LENGTH(summaries); i++) {
        assert_int_equal(summaries[i].count, wanted.count);
        assert_int_equal(summaries[i].min_ns, wanted.min_ns);
        assert_int_equal(summaries[i].max_ns, wanted.max_ns);
        assert_int_equal(summaries[i].backward_steps, wanted.backward_steps);
        assert_int_equal(summaries[i].sum_saturated, wanted.sum_saturated);
        assert_int_equal(summaries[i].extremes_are_bounds, wanted.extremes_are_bounds);
    }
    iolat_hist_free(dense);
}

/* Their extremes must be the series' too, unless they are differences, which have only bounds. */
static inline void assert_intervals_add_up(const struct series *series)
{
    iolat_hist *sum = dense_new(INTERVAL_LAYOUT);
    iolat_hist *whole = hist_unpack_into(series->hist, INTERVAL_LAYOUT);
    uint64_t errors = 0;
    EACH(interval, series->intervals) {
        iolat_hist *part = hist_unpack(interval->hist);
        assert_true(interval->start_ns >= 0);
        assert_int_equal(iolat_hist_merge(sum, part), 0);
        errors += interval->errors;
        iolat_hist_free(part);
    }
    assert_same_counts(sum, whole);
    assert_int_equal(errors, series->errors);
    if (!iolat_hist_summary(sum).extremes_are_bounds) {
        assert_int_equal(iolat_hist_summary(sum).min_ns, series->hist->summary.min_ns);
        assert_int_equal(iolat_hist_summary(sum).max_ns, series->hist->summary.max_ns);
    }
    iolat_hist_free(whole);
    iolat_hist_free(sum);
}

#endif
