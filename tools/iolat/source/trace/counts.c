#include "source/trace/counts.h"

#include "analyse/order.h"
#include "util/units.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <stdlib.h>

enum {
    BATCH = 128
};

struct bucket {
    size_t index;
    uint64_t count;
};

/* A series while its rows come in. */
struct gathering {
    struct key key;
    iolat_summary summary;
    struct buckets LIST(struct bucket) buckets;
    struct waits waits;
};

struct reading {
    struct result *result;
    struct naming *naming;
    struct reasons *reasons;
    struct gatherings LIST(struct gathering) all; /* in the order of the result's series */
};

typedef void entry_taker(struct reading *reading, const void *key, const void *value);

static void read_map(struct reading *reading, const char *name, size_t key_size, size_t value_size,
                     entry_taker *take)
{
    const struct probes *probes = reading->naming->probes;
    key_size -= has_long_keys(&probes->options) ? 0 : sizeof(struct key) - SHORT_KEY_SIZE;
    char *keys = must(malloc(BATCH * key_size));
    char *values = must(malloc(BATCH * value_size));
    uint32_t place = 0;
    for (int error = 0, first = true; !error; first = false) {
        uint32_t count = BATCH;
        error = bpf_map_lookup_batch(probes_map(probes, name), first ? NULL : &place, &place, keys,
                                     values, &count, NULL);
        /* A file is announced before anything is counted under it. */
        probes_drain(probes);
        for (size_t i = 0; i < count && (!error || error == -ENOENT); i++) {
            struct sleep_key whole = {0}; /* the longer kind */
            take(reading, memcpy(&whole, keys + i * key_size, key_size), values + i * value_size);
        }
    }
    free(keys);
    free(values);
}

static size_t place_of(struct reading *reading, const struct key *key, bool adds)
{
    struct labels labels = naming_labels(reading->naming, key);
    size_t place = index_find(&reading->result->index, labels);
    if (place != NOWHERE || !adds) {
        labels_clear(&labels);
        return place;
    }
    result_add_series(reading->result, labels, hist_empty(TRACE_LAYOUT));
    return APPEND(reading->all, (struct gathering){*key, .summary.min_ns = INT64_MAX});
}

static void take_row(struct reading *reading, const void *key_bytes, const void *value)
{
    const struct key *key = key_bytes;
    const struct bucket_row *row = value;
    if (key->file)
        naming_settle_file(reading->naming, key->file);
    size_t place = place_of(reading, key, true);
    struct series *series = reading->result->series.items[place];
    struct gathering *gathering = &reading->all.items[place];
    iolat_summary *summary = &gathering->summary;
    if (key->error) {
        if (row->counts[0])
            series_add_errors(series, errno_words((int)key->error).text, row->counts[0]);
        return;
    }
    uint64_t before = summary->count;
    for (size_t i = 0; i < ROW_BUCKETS; i++) {
        if (row->counts[i])
            APPEND(gathering->buckets,
                   (struct bucket){(size_t)key->doubling * ROW_BUCKETS + i, row->counts[i]});
        summary->count += row->counts[i];
    }
    if (summary->count == before)
        return;
    summary->sum_ns += (int64_t)row->sum_ns;
    summary->min_ns = min64(summary->min_ns, (int64_t)row->min_ns);
    summary->max_ns = max64(summary->max_ns, (int64_t)row->max_ns);
    series->bytes += row->bytes;
    waits_add_spans(&gathering->waits, row->spans_ns);
}

static void take_sleep(struct reading *reading, const void *key, const void *value)
{
    const struct sleep_key *sleep = key;
    size_t place = place_of(reading, &sleep->key, false);
    enum cause cause = reason_for(reading->reasons, reading->naming->probes, sleep->stack).cause;
    if (place != NOWHERE)
        reading->all.items[place].waits.ns[cause].value += *(const int64_t *)value;
}

static void conclude(struct naming *naming, struct series *series, struct gathering *gathering)
{
    iolat_hist *dense = dense_new(TRACE_LAYOUT);
    EACH(bucket, gathering->buckets)
        iolat_hist_record_many(dense, iolat_layout_low_ns(TRACE_LAYOUT, bucket->index),
                               bucket->count);
    /* An extreme can be read before the operation that set it is in a bucket. */
    if (gathering->summary.count && iolat_hist_restore(dense, &gathering->summary) != 0) {
        iolat_summary bounds = iolat_hist_summary(dense);
        bounds.max_ns =
            iolat_layout_high_ns(TRACE_LAYOUT, iolat_layout_index(TRACE_LAYOUT, bounds.max_ns)) - 1;
        bounds.sum_ns = gathering->summary.sum_ns;
        bounds.extremes_are_bounds = true;
        iolat_hist_restore(dense, &bounds);
    }
    free(series->hist);
    series->hist = hist_pack(dense);
    iolat_hist_free(dense);
    free(gathering->buckets.items);
    if (gathering->key.layer != LAYER_CALL)
        return;
    waits_settle(&gathering->waits, gathering->summary.sum_ns,
                 naming_device(naming, gathering->key.device)->has_server);
    series_add_waits(series, &gathering->waits);
    /* Reads from the cache, such as of a program's libraries, have no device under them. */
    const struct whole *ns = gathering->waits.ns;
    if (gathering->key.type != TYPE_READ ||
        ns[CAUSE_RUNNING].value + ns[CAUSE_RUN_QUEUE].value < gathering->summary.sum_ns)
        naming_use(naming, gathering->key.device);
}

void add_counts(struct result *result, struct naming *naming, struct reasons *reasons)
{
    struct reading reading = {result, naming, reasons,
                              .all.items = grown(NULL, 0, sizeof(struct gathering))};
    read_map(&reading, "rows", sizeof(struct key), sizeof(struct bucket_row), take_row);
    read_map(&reading, "sleeps", sizeof(struct sleep_key), sizeof(uint64_t), take_sleep);
    for (size_t i = 0; i < reading.all.count; i++)
        conclude(naming, result->series.items[i], &reading.all.items[i]);

    /* Only now is it known which devices lie under the calls. */
    result->series.count = 0;
    for (size_t i = 0; i < reading.all.count; i++) {
        if (naming_admits(naming, &reading.all.items[i].key))
            result->series.items[result->series.count++] = result->series.items[i];
        else
            series_free(result->series.items[i]);
    }
    order_by_time(result->series);
    result_reindex(result);
    free(reading.all.items);
}
