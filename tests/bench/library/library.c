/*
 * library FILE CASE...: times cases of the library beside their peers, interleaved. It prints a
 * line a round, with the nanoseconds that one operation of each case took.
 */
#include "source/bench/proposal.h"

#include <iolat/iolat.h>

#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    ROUNDS = 15,
    TURNS = 51,
    MAX_CASES = 4,
    SERIES = 1000,
    VALUES = 1 << 17,
    PRECISE_BUCKETS = 4481,
    PAGE_BYTES = 4096,
    FILE_PAGES = 256
};

static int fd;
static _Alignas(PAGE_BYTES) char page[PAGE_BYTES];
static int64_t values[VALUES];
static uint16_t series_of[VALUES];
static iolat_hist *hists[SERIES];
static iolat_hist *merged;

/* The peers. They have external linkage so that the compiler keeps every store to them. */
uint64_t proposal_counts[SERIES][PROPOSAL_BUCKETS];
uint64_t array[PRECISE_BUCKETS];
uint64_t merged_array[PRECISE_BUCKETS];
int64_t answer;

static inline void read_page(long i)
{
    if (pread(fd, page, PAGE_BYTES, i * 101 % FILE_PAGES * PAGE_BYTES) != PAGE_BYTES)
        abort();
}

static inline void proposal_record(size_t series, int64_t ns)
{
    proposal_counts[series][proposal_bucket(ns)]++;
}

static inline void merge_array(void)
{
    for (size_t i = 0; i < PRECISE_BUCKETS; i++)
        merged_array[i] += array[i];
}

static inline int64_t array_p99(void)
{
    size_t index = 0;
    for (uint64_t seen = array[0]; seen < (uint64_t)VALUES * 99 / 100;)
        seen += array[++index];
    return (int64_t)index;
}

#define PROPOSAL_TIMES(work)              \
    int64_t start_ns = proposal_now_ns(); \
    work;                                 \
    proposal_record(0, proposal_now_ns() - start_ns)

#define IOLAT_TIMES(work)           \
    iolat_time start = iolat_now(); \
    work;                           \
    iolat_hist_record(hists[0], iolat_elapsed_ns(start))

/* Each case's name, its operations in a turn, and one operation, which is number i. */
#define CASES(X)                                                             \
    X(pread_untimed, 1024, read_page(i))                                     \
    X(pread_proposal, 1024, PROPOSAL_TIMES(read_page(i)))                    \
    X(pread_iolat, 1024, IOLAT_TIMES(read_page(i)))                          \
    X(event_proposal, 4096, PROPOSAL_TIMES())                                \
    X(event_iolat, 4096, IOLAT_TIMES())                                      \
    X(one_proposal, VALUES, proposal_record(0, values[i]))                   \
    X(one_iolat, VALUES, iolat_hist_record(hists[0], values[i]))             \
    X(many_proposal, VALUES, proposal_record(series_of[i], values[i]))       \
    X(many_iolat, VALUES, iolat_hist_record(hists[series_of[i]], values[i])) \
    X(merge_array, 64, merge_array())                                        \
    X(merge_iolat, 64, iolat_hist_merge(merged, hists[0]))                   \
    X(p99_array, 64, answer = array_p99())                                   \
    X(p99_iolat, 64, iolat_hist_percentile(hists[0], 99, &answer))

#define DEFINE(name, operations, operation)        \
    static void run_##name(void)                   \
    {                                              \
        for (long i = 0; i < (operations); i++) {  \
            operation;                             \
            __asm__ __volatile__("" ::: "memory"); \
        }                                          \
    }
CASES(DEFINE)

#define LIST(name, operations, operation) {#name, operations, run_##name},
static const struct bench_case {
    const char *name;
    long operations;
    void (*run)(void);
} cases[] = {CASES(LIST)};

static const struct bench_case *find_case(const char *name)
{
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        if (strcmp(cases[i].name, name) == 0)
            return &cases[i];
    fprintf(stderr, "there is no case %s\n", name);
    exit(2);
}

/* Latencies like a disk's: 2 to 8 us from the page cache, or 125 to 500 us from the device. */
static void prepare(void)
{
    merged = iolat_hist_new(IOLAT_LAYOUT_PRECISE);
    for (size_t i = 0; i < SERIES; i++)
        hists[i] = iolat_hist_new(IOLAT_LAYOUT_PRECISE);
    for (size_t i = 0; i < VALUES; i++) {
        values[i] = (int64_t)((drand48() < 0.7 ? 2e3 : 125e3) * exp2(drand48() + drand48()));
        series_of[i] = (uint16_t)(lrand48() % SERIES);
        array[iolat_layout_index(IOLAT_LAYOUT_PRECISE, values[i])]++;
        iolat_hist_record(hists[0], values[i]);
    }
}

static int compare(const void *a, const void *b)
{
    int64_t difference = *(const int64_t *)a - *(const int64_t *)b;
    return (difference > 0) - (difference < 0);
}

static void print_round(const struct bench_case **chosen, int count)
{
    int64_t turn_ns[MAX_CASES][TURNS];
    for (int turn = 0; turn < TURNS; turn++) {
        int first = (int)(lrand48() % count);
        for (int i = first; i < first + count; i++) {
            int64_t start_ns = proposal_now_ns();
            chosen[i % count]->run();
            turn_ns[i % count][turn] = proposal_now_ns() - start_ns;
        }
    }
    for (int i = 0; i < count; i++) {
        int64_t *middle_ns = &turn_ns[i][TURNS / 2];
        qsort(turn_ns[i], TURNS, sizeof(int64_t), compare);
        printf("%f ", (double)*middle_ns / (double)chosen[i]->operations);
    }
    putchar('\n');
}

int main(int argc, char **argv)
{
    const struct bench_case *chosen[MAX_CASES];
    int count = argc - 2;
    if (count < 1 || count > MAX_CASES || (fd = open(argv[1], O_RDONLY)) < 0) {
        fputs("usage: library FILE CASE...\n", stderr);
        return 2;
    }
    for (int i = 0; i < count; i++)
        chosen[i] = find_case(argv[i + 2]);
    prepare();
    for (int round = 0; round < ROUNDS; round++)
        print_round(chosen, count);
    return 0;
}
