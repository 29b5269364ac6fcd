#include "bench/bench.h"

#include "bench/proposal.h"
#include "bench/rounds.h"
#include "util/cached_file.h"
#include "util/units.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum method {
    UNTIMED,
    CONTROL, /* untimed again, to show what the noise looks like */
    TOTALS,
    PROPOSAL,
    IOLAT,
    METHODS
};

static const char *const method_names[METHODS] = {"untimed", "control", "totals", "proposal",
                                                  "iolat"};
static const int64_t block_sizes[] = {8 * KIB, 128 * KIB};

/* A scan of the whole file, with all that any method keeps. */
struct scan {
    const struct cached_file *file;
    int64_t block_bytes;
    int64_t unread_bytes;
    uint64_t count;
    int64_t total_ns;
    uint64_t buckets[PROPOSAL_BUCKETS];
    iolat_hist *hist;
};

/* Inlined with a constant method, so that each has a loop with nothing but its own work. */
static inline __attribute__((always_inline)) void scan_file(struct scan *scan, enum method method)
{
    struct cached_file file = *scan->file;
    int64_t block_bytes = scan->block_bytes;
    int64_t unread_bytes = CACHED_FILE_BYTES;
    for (int64_t offset = 0; offset < CACHED_FILE_BYTES; offset += block_bytes) {
        bool as_postgres = method == TOTALS || method == PROPOSAL;
        int64_t start_ns = as_postgres ? proposal_now_ns() : 0;
        iolat_time start = method == IOLAT ? iolat_now() : (iolat_time){0};
        unread_bytes -= pread(file.fd, file.buffer, (size_t)block_bytes, offset);
        if (method == IOLAT)
            iolat_hist_record(scan->hist, iolat_elapsed_ns(start));
        if (as_postgres) {
            int64_t latency_ns = proposal_now_ns() - start_ns;
            scan->count++;
            scan->total_ns += latency_ns;
            if (method == PROPOSAL)
                scan->buckets[proposal_bucket(latency_ns)]++;
        }
    }
    scan->unread_bytes += unread_bytes;
}

static void take_turn(void *context, size_t contender)
{
    struct scan *scan = (struct scan *)context + contender / METHODS;
    switch (contender % METHODS) {
    case TOTALS:
        scan_file(scan, TOTALS);
        break;
    case PROPOSAL:
        scan_file(scan, PROPOSAL);
        break;
    case IOLAT:
        scan_file(scan, IOLAT);
        break;
    default:
        scan_file(scan, UNTIMED);
    }
}

static void end_warmup(void *context)
{
    for (size_t i = 0; i < LENGTH(block_sizes); i++)
        iolat_hist_reset(((struct scan *)context)[i].hist);
}

static json_t *describe_size(const struct rounds *rounds, size_t size)
{
    size_t untimed = size * METHODS + UNTIMED;
    int64_t reads = CACHED_FILE_BYTES / block_sizes[size];
    double untimed_ns = rounds_median(rounds, untimed, reads);
    json_t *methods = must(json_array());
    for (size_t method = UNTIMED + 1; method < METHODS; method++) {
        struct estimate added = rounds_difference(rounds, untimed + method, untimed, reads);
        json_array_append_new(
            methods, json_pack("{ss sf sf sf sf sb}", "name", method_names[method], "added_ns",
                               added.median, "low_ns", added.low, "high_ns", added.high,
                               "added_percent", 100 * added.median / untimed_ns, "lost_in_noise",
                               added.low <= 0 && added.high >= 0));
    }
    return must(json_pack("{sI sf so}", "block_size", (json_int_t)block_sizes[size], "untimed_ns",
                          untimed_ns, "methods", methods));
}

static void add_series(struct result *result, const struct scan *scan, int64_t elapsed_ns)
{
    json_t *labels = must(
        json_pack("{ss ss}", "io_type", "read", "block_size", size_words(scan->block_bytes).text));
    struct series *series = result_add_series(result, labels, scan->hist);
    series->elapsed_ns = elapsed_ns;
    series->bytes = iolat_hist_count(scan->hist) * (uint64_t)scan->block_bytes;
    json_array_append_new(series->description, json_string("sequential"));
    json_array_append_new(series->description, json_string("pread, warm cache"));
}

static void compare_methods(const struct cached_file *file, int64_t duration_ns,
                            struct result *result)
{
    struct scan scans[LENGTH(block_sizes)];
    for (size_t i = 0; i < LENGTH(scans); i++)
        scans[i] = (struct scan){file, block_sizes[i], .hist = hist_new(IOLAT_LAYOUT_PRECISE)};
    struct contest contest = {LENGTH(scans) * METHODS, take_turn, end_warmup, scans};
    struct rounds *rounds = rounds_run(&contest, duration_ns);

    json_t *sizes = must(json_array());
    for (size_t i = 0; i < LENGTH(scans); i++) {
        if (scans[i].unread_bytes) {
            result->status = RESULT_FAILED;
            result_warn(result, "read-failed", "Some reads failed, so there are no figures.");
            iolat_hist_reset(scans[i].hist);
        } else if (rounds->count >= MIN_ROUNDS) {
            json_array_append_new(sizes, describe_size(rounds, i));
        }
        add_series(result, &scans[i], rounds->total_ns[i * METHODS + IOLAT]);
    }
    result_set(result, "bench",
               must(json_pack("{ss sI so}", "name", "overhead", "rounds", (json_int_t)rounds->count,
                              "sizes", sizes)));
    free(rounds);
}

void bench_overhead(int64_t duration_ns, struct result *result)
{
    struct cached_file file;
    int err = cached_file_open(&file);
    if (err) {
        result->status = RESULT_FAILED;
        result_warn(result, "no-file", "A file in memory could not be made: %s.", strerror(-err));
    } else {
        compare_methods(&file, duration_ns, result);
    }
    cached_file_close(&file);
}
