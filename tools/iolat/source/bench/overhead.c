#include "source/bench/bench.h"

#include "source/bench/proposal.h"
#include "source/bench/rounds.h"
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

static struct read_size describe_size(const struct rounds *rounds, size_t size)
{
    size_t untimed = size * METHODS + UNTIMED;
    int64_t reads = CACHED_FILE_BYTES / block_sizes[size];
    double untimed_ns = rounds_median(rounds, untimed, reads);
    struct read_size facts = {.block_size = WHOLE(block_sizes[size]),
                              .untimed_ns = REAL(untimed_ns)};
    for (size_t method = UNTIMED + 1; method < METHODS; method++) {
        struct estimate added = rounds_difference(rounds, untimed + method, untimed, reads);
        APPEND(facts.methods, (struct timing_method){
                                  .name = copy_text(method_names[method]),
                                  .added_ns = REAL(added.median),
                                  .low_ns = REAL(added.low),
                                  .high_ns = REAL(added.high),
                                  .added_percent = REAL(100 * added.median / untimed_ns),
                                  .lost_in_noise = FLAG(added.low <= 0 && added.high >= 0),
                              });
    }
    return facts;
}

static void add_series(struct result *result, const struct scan *scan, int64_t elapsed_ns)
{
    struct words size = size_words(scan->block_bytes);
    struct series *series = result_add_series(
        result, LABELS("io_type", "read", "block_size", size.text), hist_pack(scan->hist));
    series->elapsed_ns = elapsed_ns;
    series->bytes = series->hist->summary.count * (uint64_t)scan->block_bytes;
    APPEND(series->description, copy_text("sequential"));
    APPEND(series->description, copy_text("pread, warm cache"));
    iolat_hist_free(scan->hist);
}

static void compare_methods(const struct cached_file *file, int64_t duration_ns,
                            struct result *result)
{
    struct scan scans[LENGTH(block_sizes)];
    for (size_t i = 0; i < LENGTH(scans); i++)
        scans[i] = (struct scan){file, block_sizes[i], .hist = dense_new(IOLAT_LAYOUT_PRECISE)};
    struct contest contest = {LENGTH(scans) * METHODS, take_turn, end_warmup, scans};
    struct rounds *rounds = rounds_run(&contest, duration_ns);

    result->bench.name = copy_text("overhead");
    result->bench.rounds = WHOLE(rounds->count);
    for (size_t i = 0; i < LENGTH(scans); i++) {
        if (scans[i].unread_bytes) {
            result->status = RESULT_FAILED;
            result_warn(result, "read-failed", "Some reads failed, so there are no figures.");
            iolat_hist_reset(scans[i].hist);
        } else if (rounds->count >= MIN_ROUNDS) {
            APPEND(result->bench.sizes, describe_size(rounds, i));
        }
        add_series(result, &scans[i], rounds->total_ns[i * METHODS + IOLAT]);
    }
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
