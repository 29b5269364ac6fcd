/*
 * library FILE CASE...: times cases of the library beside their peers, interleaved. It prints a
 * line a round, with the nanoseconds that one operation of each case took.
 */
#include "../measure.h"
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
    FILE_PAGES = 256,
    IN_FLIGHT = 1024,
    PERCENTS = 5,
    INTERVAL_NS = 100000
};

static int fd;
static _Alignas(PAGE_BYTES) char page[PAGE_BYTES];
static int64_t values[VALUES];
static int64_t same[VALUES];
static uint16_t series_of[VALUES];
static iolat_hist *hists[SERIES];
static iolat_hist *merged;
static iolat_registry *registry;
static int reads;
static iolat_async asyncs[IN_FLIGHT];
static uint8_t encoded[PRECISE_BUCKETS * 12];
static size_t encoded_size;
static const double percents[] = {50, 90, 99, 99.9, 99.99};

/* The peers. They have external linkage so that the compiler keeps every store to them. */
uint64_t proposal_counts[SERIES][PROPOSAL_BUCKETS];
uint64_t array[PRECISE_BUCKETS];
uint64_t merged_array[PRECISE_BUCKETS];
int64_t answer;
int64_t answers[PERCENTS];
struct {
    int64_t sum_ns, min_ns, max_ns;
    uint64_t counts[PRECISE_BUCKETS];
} plain;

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

/* The least code that keeps what iolat does. It is not safe beside a reader, or for large values.
 */
static inline void plain_record(int64_t ns)
{
    plain.counts[iolat_private_log_linear((uint64_t)ns, IOLAT_PRECISE_SUB_BITS)]++;
    plain.sum_ns += ns;
    plain.min_ns = ns < plain.min_ns ? ns : plain.min_ns;
    plain.max_ns = ns > plain.max_ns ? ns : plain.max_ns;
}

static inline void array_percentiles(const double *wanted, size_t count)
{
    size_t index = 0;
    uint64_t seen = array[0];
    for (size_t i = 0; i < count; i++) {
        for (uint64_t rank = (uint64_t)(VALUES * wanted[i] / 100); seen < rank;)
            seen += array[++index];
        answers[i] = (int64_t)index;
    }
}

/* As HdrHistogram corrects for a stall: one latency at a time. */
static inline void record_each_expected(int64_t ns)
{
    for (; ns >= INTERVAL_NS; ns -= INTERVAL_NS)
        iolat_hist_record(merged, ns);
}

static inline void read_async(long i, long in_flight)
{
    iolat_async_begin(registry, reads, &asyncs[i % in_flight]);
    read_page(i);
    iolat_async_end(&asyncs[(i + 1) % in_flight], PAGE_BYTES);
}

/* No timing can cost less. */
#define COUNTER_TIMES(work)                       \
    int64_t start = iolat_private_counter(false); \
    work;                                         \
    answer += iolat_private_counter(false) - start

#define PROPOSAL_TIMES(work)              \
    int64_t start_ns = proposal_now_ns(); \
    work;                                 \
    proposal_record(0, proposal_now_ns() - start_ns)

#define IOLAT_TIMES(work)           \
    iolat_time start = iolat_now(); \
    work;                           \
    iolat_hist_record(hists[0], iolat_elapsed_ns(start))

/* Each case's name, its operations in a turn, and one operation, which is number i. */
#define CASES(X)                                                                                   \
    X(pread_untimed, 1024, read_page(i))                                                           \
    X(pread_proposal, 1024, PROPOSAL_TIMES(read_page(i)))                                          \
    X(pread_iolat, 1024, IOLAT_TIMES(read_page(i)))                                                \
    X(event_proposal, 4096, PROPOSAL_TIMES())                                                      \
    X(event_iolat, 4096, IOLAT_TIMES())                                                            \
    X(one_proposal, VALUES, proposal_record(0, values[i]))                                         \
    X(one_iolat, VALUES, iolat_hist_record(hists[0], values[i]))                                   \
    X(many_proposal, VALUES, proposal_record(series_of[i], values[i]))                             \
    X(many_iolat, VALUES, iolat_hist_record(hists[series_of[i]], values[i]))                       \
    X(merge_array, 64, merge_array())                                                              \
    X(merge_iolat, 64, iolat_hist_merge(merged, hists[0]))                                         \
    X(pread_counter, 1024, COUNTER_TIMES(read_page(i)))                                            \
    X(event_counter, 4096, COUNTER_TIMES())                                                        \
    X(pread_async, 1024, read_async(i, 1))                                                         \
    X(pread_asyncs, 1024, read_async(i, IN_FLIGHT))                                                \
    X(same_proposal, VALUES, proposal_record(0, same[i]))                                          \
    X(same_plain, VALUES, plain_record(same[i]))                                                   \
    X(same_iolat, VALUES, iolat_hist_record(hists[0], same[i]))                                    \
    X(five_array, 64, array_percentiles(percents, PERCENTS))                                       \
    X(five_iolat, 64, iolat_hist_percentiles(hists[0], percents, PERCENTS, answers))               \
    X(short_stall_each, 64, record_each_expected(10L * INTERVAL_NS))                               \
    X(short_stall_iolat, 64, iolat_hist_record_expected(merged, 10L * INTERVAL_NS, INTERVAL_NS))   \
    X(long_stall_each, 1, record_each_expected(100000L * INTERVAL_NS))                             \
    X(long_stall_iolat, 1, iolat_hist_record_expected(merged, 100000L * INTERVAL_NS, INTERVAL_NS)) \
    X(encode_iolat, 8, iolat_hist_encode(hists[0], encoded, sizeof encoded))                       \
    X(decode_iolat, 8, iolat_hist_free(iolat_hist_decode(encoded, encoded_size)))                  \
    X(p99_array, 64, array_percentiles(&percents[2], 1))                                           \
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
        same[i] = values[0];
    }
    encoded_size = iolat_hist_encode(hists[0], encoded, sizeof encoded);
    registry = iolat_registry_create(NULL, 0);
    reads = iolat_registry_series(registry, &(iolat_label){"io_type", IOLAT_IO_READ}, 1);
}

static void print_round(const struct bench_case **chosen, int count)
{
    double turn_ns[MAX_CASES][TURNS];
    for (int turn = 0; turn < TURNS; turn++) {
        int first = (int)(lrand48() % count);
        for (int i = first; i < first + count; i++) {
            double start_ns = now_ns();
            chosen[i % count]->run();
            turn_ns[i % count][turn] = now_ns() - start_ns;
        }
    }
    for (int i = 0; i < count; i++)
        printf("%f ", median(turn_ns[i], TURNS) / (double)chosen[i]->operations);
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
