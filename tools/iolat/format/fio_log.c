/*
 * A line of a latency log is: milliseconds, latency, direction, bytes, and up to three more that
 * say nothing of latency. One of a histogram log is: milliseconds, direction, bytes, and the bins
 * gained since that direction's last line.
 */
#include "format/fio_log.h"

#include "format/buckets.h"
#include "format/fio_bins.h"
#include "format/fio_job.h"
#include "format/log.h"
#include "util/terminal.h"
#include "util/units.h"

#include <stdlib.h>

/* No run lasts ten years, so a later time counts from 1970. */
#define EARLIEST_DATE_MS (10 * (YEAR / MS))

enum {
    DIRECTIONS = 3,
    MOST_LATENCY_COLUMNS = 8,
    MOST_COLUMNS = 3 + FIO_BINS,
    FIO_2_BINS = 19 << FIO_SUB_BITS,
    STRETCHES = 256 /* a stretch is at most this part of the time before it */
};

/* One direction's latest operations. */
struct stretch {
    iolat_hist *hist;
    int64_t start_ms;
    int64_t end_ms;
    uint64_t bytes;
};

struct reader {
    struct log log;
    int64_t columns[MOST_COLUMNS];
    size_t width; /* of every line */
    int64_t origin_ms;
    int64_t last_ms;
    int64_t block_size; /* 0 if it varies */
    bool restarts;      /* as it does where several jobs or runs share a file */
    struct stretch stretches[DIRECTIONS];
};

/* Returns how many there are, or 0 if the line holds anything else. strtoll would take most of the
 * time. */
static size_t read_columns(const char *at, int64_t *columns, size_t most)
{
    for (size_t count = 0; count < most;) {
        const char *start = at;
        uint64_t value = 0;
        for (unsigned digit; (digit = (unsigned)(*at - '0')) < 10; at++)
            value = value * 10 + digit;
        if (at == start || at - start > 18)
            return 0;
        columns[count++] = (int64_t)value;
        if (at[0] == ',' && at[1] == ' ' && at[2] > ' ') {
            at += 2;
            continue;
        }
        if (*at == 'x' && count > 4) /* a priority */
            at += 1 + strspn(at + 1, "0123456789abcdefABCDEF");
        while (*at == ' ' || *at == '\t')
            at++;
        if (*at++ != ',')
            return at[-1] ? 0 : count;
        while (*at == ' ' || *at == '\t')
            at++;
    }
    return most + 1;
}

bool is_fio_log_line(const char *line)
{
    int64_t columns[3];
    return read_columns(line + strspn(line, " \t"), columns, LENGTH(columns)) > LENGTH(columns);
}

static void end_stretch(struct reader *reader, size_t direction)
{
    struct stretch *stretch = &reader->stretches[direction];
    if (iolat_hist_count(stretch->hist)) {
        struct series *series =
            log_add(&reader->log, LABELS("io_type", fio_directions[direction]), stretch->hist,
                    stretch->start_ms * MS, (stretch->end_ms - stretch->start_ms) * MS);
        if (series)
            series->bytes =
                (uint64_t)min64((int64_t)(series->bytes + stretch->bytes), INT64_MAX / 4);
    }
    iolat_hist_reset(stretch->hist);
    stretch->bytes = 0;
}

static bool take_latency(struct reader *reader, int64_t ms)
{
    int64_t direction = reader->columns[2];
    int64_t bytes = reader->columns[3];
    if (direction >= DIRECTIONS || !bytes || bytes > UINT32_MAX) {
        log_refuse(&reader->log, "it is not one operation, but an average or a maximum of many");
        hint("run fio without log_avg_msec, or with write_hist_log");
        return false;
    }
    struct stretch *stretch = &reader->stretches[direction];
    if (ms < stretch->start_ms || ms >= stretch->end_ms) {
        end_stretch(reader, (size_t)direction);
        int64_t length_ms = max64(16, ms / STRETCHES);
        stretch->start_ms =
            ms < stretch->end_ms + length_ms && ms >= stretch->end_ms ? stretch->end_ms : ms;
        stretch->end_ms = stretch->start_ms + length_ms;
    }
    iolat_hist_record(stretch->hist, reader->columns[1]);
    stretch->bytes += (uint64_t)bytes;
    return true;
}

/* log_hist_coarseness joins bins, two by two, up to six times. -1 if it cannot give so many. */
static int coarseness_of(size_t bins, size_t of_all)
{
    for (int coarseness = 0; coarseness <= FIO_SUB_BITS; coarseness++)
        if (bins << coarseness == of_all)
            return coarseness;
    return -1;
}

static bool take_bins(struct reader *reader, int64_t ms)
{
    size_t bins = reader->width - 3;
    bool is_fio_3 = coarseness_of(bins, FIO_BINS) >= 0;
    int coarseness = coarseness_of(bins, is_fio_3 ? FIO_BINS : FIO_2_BINS);
    int64_t unit_ns = is_fio_3 ? 1 : US;
    if (coarseness < 0 || reader->columns[1] >= DIRECTIONS)
        return log_refuse(&reader->log, "it fits neither a latency log nor a histogram log");
    struct stretch *stretch = &reader->stretches[reader->columns[1]];
    iolat_hist_free(stretch->hist);
    stretch->hist =
        dense_new(iolat_layout_make(FIO_SUB_BITS - coarseness, 1, FIO_LAYOUT.ceiling_ns));
    struct bucket_filler filler = {.hist = stretch->hist};
    for (size_t bin = 0; bin < bins; bin++) {
        int64_t low_ns = iolat_layout_low_ns(FIO_LAYOUT, bin << coarseness) * unit_ns;
        int64_t next_ns = iolat_layout_low_ns(FIO_LAYOUT, (bin + 1) << coarseness) * unit_ns;
        if (reader->columns[3 + bin] && bin == bins - 1)
            return log_refuse(&reader->log,
                              "an operation is in fio's last bin, which has no upper edge");
        if (!fill_bucket(&filler, low_ns, next_ns - unit_ns, reader->columns[3 + bin]))
            return log_refuse(&reader->log, "the total passes 2^63");
    }
    finish_buckets(&filler);
    /* Without per_job_logs, each job's lines follow those of the last. */
    stretch->start_ms = ms >= stretch->end_ms ? stretch->end_ms : 0;
    stretch->end_ms = ms;
    end_stretch(reader, (size_t)reader->columns[1]);
    return true;
}

/* Logs of bandwidth and of IOPS look just like those of latency, so only the name can tell. */
static const char *latency_named_by(const char *path)
{
    static const char *const kinds[] = {"clat", "slat", "lat", "bw", "iops"};
    const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
    const char *named = NULL;
    for (const char *word = name; *word; word += strcspn(word, "._-"), word += *word != '\0')
        for (size_t i = 0; i < LENGTH(kinds); i++)
            if (strcspn(word, "._-") == strlen(kinds[i]) &&
                !strncasecmp(word, kinds[i], strlen(kinds[i])))
                named = i < 3 ? kinds[i] : NULL;
    return named;
}

static bool begin(struct reader *reader, size_t width)
{
    struct result *result = reader->log.result;
    bool has_bins = width > MOST_LATENCY_COLUMNS;
    reader->width = width;
    reader->block_size = reader->columns[has_bins ? 2 : 3];
    if (reader->columns[0] >= EARLIEST_DATE_MS)
        reader->origin_ms =
            reader->columns[0] - (has_bins ? 0 : min64(reader->columns[1], YEAR) / MS);
    result->workload.latency =
        copy_text(has_bins ? "clat_hist" : latency_named_by(reader->log.from.name));
    if (has_bins)
        result_warn(result, "fio-histogram-log",
                    "fio leaves the last part of a run out of its histogram log, and the mean is "
                    "worked out from the bins.");
    if (result->workload.latency)
        return true;
    log_refuse(&reader->log, "fio's logs of latency, bandwidth and IOPS look alike, and this one's "
                             "name does not say latency");
    hint("give it by the name that fio gave it, such as job_clat.1.log");
    return false;
}

static bool take_line(struct reader *reader, const char *line)
{
    if (!reader->width && !is_fio_log_line(line))
        return true;
    size_t width = read_columns(line, reader->columns, MOST_COLUMNS);
    if (width < 4 || width > MOST_COLUMNS || (reader->width && width != reader->width))
        return log_refuse(&reader->log, "it is not a whole line of fio's log");
    if (reader->columns[0] > FIO_LONGEST_MS)
        return log_refuse(&reader->log, "its time is out of range");
    if (!reader->width && !begin(reader, width))
        return false;
    int64_t ms = max64(0, reader->columns[0] - reader->origin_ms);
    if (reader->block_size != reader->columns[width > MOST_LATENCY_COLUMNS ? 2 : 3])
        reader->block_size = 0;
    reader->restarts |= ms < reader->last_ms;
    reader->last_ms = max64(reader->last_ms, ms);
    return (width > MOST_LATENCY_COLUMNS ? take_bins : take_latency)(reader, ms);
}

/* fio 2 logged microseconds, in four columns as fio 3 did at first. */
static bool may_be_microseconds(const struct reader *reader)
{
    double count = 0;
    double sum_ns = 0;
    EACH(series, reader->log.result->series) {
        count += (double)(*series)->hist->summary.count;
        sum_ns += (double)(*series)->hist->summary.sum_ns;
    }
    return reader->width == 4 && sum_ns < count * 1e5 && sum_ns < (double)reader->last_ms * MS / 4;
}

static void describe(const struct reader *reader, struct result *result)
{
    bool has_bins = reader->width > MOST_LATENCY_COLUMNS;
    /* A dated histogram log does not say when its first line's operations began. */
    bool has_rate = reader->origin_ms ? !has_bins : !reader->restarts;
    result->started_unix_ns = reader->origin_ms * MS;
    result->workload.block_size = (struct whole){reader->block_size > 0, reader->block_size};
    EACH(item, result->series) {
        struct series *series = *item;
        if (reader->block_size)
            APPEND(series->description, copy_text(size_words(reader->block_size).text));
        APPEND(series->description, format("fio %s log", result->workload.latency));
        /* In a latency log, a stall has no lines, and is part of the run. */
        series->elapsed_ns = !has_rate ? 0 : has_bins ? series->elapsed_ns : reader->last_ms * MS;
    }
    if (reader->restarts && !reader->origin_ms)
        result_warn(result, "undated-logs",
                    "The log holds several jobs or runs, and does not say whether they ran side by "
                    "side or in turn, so it has no rate.");
    if (result->workload.latency[0] == 'c')
        result_warn(result, "fio-clat-log",
                    "A clat log leaves out the wait in submission, which with libaio or io_uring "
                    "can be most of it. The _lat log has both.");
}

bool is_empty_fio_log(struct incoming incoming)
{
    return !incoming.first_size && same_text(latency_named_by(incoming.name), "slat");
}

struct result *read_fio_log(struct incoming incoming)
{
    struct reader reader = {.log = log_open(incoming, "fio")};
    for (size_t i = 0; i < DIRECTIONS; i++)
        reader.stretches[i].hist = dense_new(IOLAT_LAYOUT_PRECISE);
    for (const char *line; (line = log_next_line(&reader.log));)
        take_line(&reader, line);
    for (size_t i = 0; i < DIRECTIONS; i++) {
        reader.stretches[i].end_ms = min64(reader.stretches[i].end_ms, reader.last_ms);
        end_stretch(&reader, i);
        iolat_hist_free(reader.stretches[i].hist);
    }
    if (!reader.log.failed && may_be_microseconds(&reader)) {
        reader.log.line = 0;
        log_refuse(&reader.log, "it may hold fio 2's microseconds or fio 3's nanoseconds");
        hint("for fio 3, add a column: sed 's/$/, 0/'. For fio 2, also sed 's/,/000,/2'");
    }
    struct result *result = log_finish(&reader.log);
    if (result)
        describe(&reader, result);
    return result;
}
