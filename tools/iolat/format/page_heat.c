/*
 * A heat map, as a string of whole numbers. A character holds five bits of one, the lowest first,
 * and a sixth that says that more follow. A column is its start, length, errors, maximum, whether
 * that is only a bound, its first bucket, how many buckets follow, and their counts.
 */
#include "format/page.h"

#include <stdlib.h>

enum {
    MOST_BUCKETS = 128, /* of INTERVAL_LAYOUT */
    ZERO_DIGIT = '?'
};

static void put_number(FILE *out, uint64_t number)
{
    for (; number >= 32; number >>= 5)
        putc_unlocked(ZERO_DIGIT + 32 + (int)(number & 31), out);
    putc_unlocked(ZERO_DIGIT + (int)number, out);
}

static void put_column(FILE *out, struct intervals joined)
{
    uint64_t counts[MOST_BUCKETS] = {0};
    uint64_t start_ns = UINT64_MAX, end_ns = 0, errors = 0;
    size_t first = MOST_BUCKETS, end = 0;
    iolat_summary slowest = {0};
    EACH(interval, joined) {
        uint64_t from_ns = (uint64_t)max64(interval->start_ns, 0);
        uint64_t to_ns = from_ns + (uint64_t)max64(interval->elapsed_ns, 0);
        start_ns = from_ns < start_ns ? from_ns : start_ns;
        end_ns = to_ns > end_ns ? to_ns : end_ns;
        errors += interval->errors;
        if (interval->hist->summary.count && interval->hist->summary.max_ns >= slowest.max_ns)
            slowest = interval->hist->summary;
        for (struct hist_walk walk = {0}; hist_next(interval->hist, &walk);) {
            size_t bucket = iolat_layout_index(INTERVAL_LAYOUT, walk.bucket.low_ns);
            counts[bucket] += walk.bucket.count;
            first = bucket < first ? bucket : first;
            end = bucket >= end ? bucket + 1 : end;
        }
    }
    first = end ? first : 0;
    const uint64_t head[] = {
        start_ns, end_ns - start_ns, errors, (uint64_t)slowest.max_ns, slowest.extremes_are_bounds,
        first,    end - first};
    for (size_t i = 0; i < LENGTH(head); i++)
        put_number(out, head[i]);
    for (size_t i = first; i < end; i++)
        put_number(out, counts[i]);
}

static json_t *heat_text(struct intervals all, size_t per_column)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = must(open_memstream(&text, &size));
    for (size_t i = 0; i < all.count; i += per_column)
        put_column(out, (struct intervals){all.items + i, all.count - i < per_column ? all.count - i
                                                                                     : per_column});
    fclose(out);
    json_t *heat = must(json_string_nocheck(must(text)));
    free(text);
    return heat;
}

json_t *page_heat(const struct series *series, size_t most_bytes, size_t fewest_columns)
{
    size_t widest = (size_t)max64(1, (int64_t)(series->intervals.count / fewest_columns));
    for (size_t per_column = 1;;) {
        json_t *heat = heat_text(series->intervals, per_column);
        size_t size = json_string_length(heat);
        if (size <= most_bytes || per_column == widest)
            return heat;
        json_decref(heat);
        per_column = per_column * size / (most_bytes ? most_bytes : 1) + 1;
        per_column = per_column < widest ? per_column : widest;
    }
}

json_t *page_heat_edges(void)
{
    json_t *edges = must(json_array());
    for (size_t i = 0; i < iolat_layout_buckets(INTERVAL_LAYOUT); i++)
        json_array_append_new(edges, json_integer(iolat_layout_low_ns(INTERVAL_LAYOUT, i)));
    return edges;
}
