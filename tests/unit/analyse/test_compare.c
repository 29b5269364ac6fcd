/* Seeded properties of a comparison's verdict. Particular cases are in tests/cli. */
#include "analyse/comparison.h"

#include "unit.h"

#include <stdlib.h>

enum {
    TRIALS = 2000,
    STEPS = 5,
    MOST_RUNS = 5,
    MOST_OPERATIONS = 1600,
    FAILED = -1 /* in place of a latency */
};

static const struct selection everything;
static const struct gates gates = {{{50, 10}, {99, 50}}, 2};

struct runs {
    size_t count;
    size_t operations;
    size_t intervals;
    int64_t ns[MOST_RUNS][MOST_OPERATIONS];
};

static double between(uint64_t *seed, double low, double high)
{
    return low + (high - low) * (double)(draw(seed) % 10000) / 10000;
}

/* Runs that differ a little, each with a slower stretch and a thin tail. */
static void draw_runs(uint64_t *seed, struct runs *runs, double typical_ns)
{
    static const size_t sizes[] = {12, 300, 1200, MOST_OPERATIONS, MOST_OPERATIONS};
    runs->count = draw(seed) % 2 ? 1 : 1 + draw(seed) % MOST_RUNS;
    runs->operations = sizes[draw(seed) % LENGTH(sizes)];
    runs->intervals = draw(seed) % 3 * 6;
    for (size_t run = 0; run < runs->count; run++) {
        double level_ns = typical_ns * between(seed, 0.95, 1.05);
        double stretch = between(seed, 1, 1.3);
        for (size_t i = 0; i < runs->operations; i++)
            runs->ns[run][i] = (int64_t)(level_ns * (i < runs->operations / 4 ? stretch : 1) *
                                         between(seed, 0.8, draw(seed) % 50 ? 1.2 : 3));
    }
}

/* A closed loop: each operation starts when the one before it ends. */
static struct result *result_of(const struct runs *runs, size_t run)
{
    struct result *result = result_new();
    struct series *series = result_add_series(result, LABELS("io_type", "read"), NULL);
    iolat_hist *all = dense_new(IOLAT_LAYOUT_PRECISE);
    size_t stretch = runs->operations / (runs->intervals ? runs->intervals : 1);
    for (size_t first = 0; first < runs->operations; first += stretch) {
        iolat_hist *part = dense_new(INTERVAL_LAYOUT);
        int64_t start_ns = series->elapsed_ns;
        for (size_t i = first; i < first + stretch && i < runs->operations; i++) {
            int64_t ns = runs->ns[run][i];
            if (ns == FAILED) {
                series_add_errors(series, "EIO", 1);
                continue;
            }
            iolat_hist_record(all, ns);
            iolat_hist_record(part, ns);
            series->elapsed_ns += ns;
        }
        if (runs->intervals)
            APPEND(series->intervals,
                   (struct interval){start_ns, series->elapsed_ns - start_ns, 0, hist_pack(part)});
        iolat_hist_free(part);
    }
    series->hist = hist_pack(all);
    iolat_hist_free(all);
    return result;
}

static struct side side_of(const struct runs *runs)
{
    struct side side = side_new("runs", &gates, &everything);
    for (size_t run = 0; run < runs->count; run++) {
        struct result *result = result_of(runs, run);
        assert_null(side_add(&side, result));
        result_free(result);
    }
    side_finish(&side, 0);
    return side;
}

static enum decision verdict_of(const struct side *before, const struct runs *runs)
{
    struct side after = side_of(runs);
    struct comparison comparison = compare_sides(before, &after);
    enum decision verdict = verdict_decision(&comparison.notes->verdict);
    comparison_free(&comparison);
    side_free(&after);
    return verdict;
}

/* Picks a whole run, a stretch of it or a sprinkling. A factor of 0 makes them fail. */
static void worsen(uint64_t *seed, struct runs *runs, double factor)
{
    int64_t *ns = runs->ns[draw(seed) % runs->count];
    size_t first = draw(seed) % 2 ? 0 : draw(seed) % runs->operations;
    size_t end = first ? first + 1 + draw(seed) % (runs->operations - first) : runs->operations;
    size_t every = draw(seed) % 2 ? 1 : (size_t)1 << draw(seed) % 11;
    for (size_t i = first; i < end; i += every)
        if (ns[i] < 10 * SECOND)
            ns[i] = factor > 0 ? (int64_t)((double)ns[i] * factor) : FAILED;
}

TEST(slower_operations_never_lighten_the_verdict_and_failed_ones_never_pass)
{
    static const double factors[] = {1.02, 1.1, 1.3, 2, 20, 500};
    struct runs *runs = must(malloc(sizeof *runs));
    size_t seen[DECISIONS] = {0};
    uint64_t seed = 1;
    for (int trial = 0; trial < TRIALS; trial++) {
        double typical_ns = between(&seed, 1, 4) * (trial % 2 ? 20e3 : 500e3);
        draw_runs(&seed, runs, typical_ns);
        struct side before = side_of(runs);
        draw_runs(&seed, runs, typical_ns * between(&seed, 0.7, 1.3));
        enum decision last = DECISION_PASS;
        for (int step = 0; step < STEPS; step++) {
            enum decision verdict = verdict_of(&before, runs);
            assert_in_range(verdict, last, DECISION_FAIL);
            seen[last = verdict]++;
            worsen(&seed, runs, factors[draw(&seed) % LENGTH(factors)]);
        }
        runs->ns[0][0] = FAILED;
        worsen(&seed, runs, 0);
        assert_int_not_equal(verdict_of(&before, runs), DECISION_PASS);
        side_free(&before);
    }
    /* The property says little unless the trials reach every verdict. */
    for (size_t i = 0; i < LENGTH(seen); i++)
        assert_true(seen[i] > TRIALS * STEPS / 20);
    free(runs);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(slower_operations_never_lighten_the_verdict_and_failed_ones_never_pass),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
