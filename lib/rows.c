/* Folding a histogram's buckets into the ranges that people read. */
#include <iolat/table.h>

#include <string.h>

enum {
    MICROSECOND_EDGE_BITS = 6,
    PG_FIRST_DOUBLING = 3,
    PG_LAST_DOUBLING = 17,
    FINE_PARTS = 4
};

struct row_builder {
    iolat_layout layout;
    iolat_range *rows;
    size_t count;
};

/* Starts a row at the bucket edge at or under ns, unless one starts there already. */
static void add_edge(struct row_builder *builder, int64_t ns)
{
    int64_t edge_ns = iolat_layout_low_ns(builder->layout, iolat_layout_index(builder->layout, ns));
    iolat_range *last = &builder->rows[builder->count - 1];
    if (edge_ns > last->low_ns) {
        last->high_ns = edge_ns;
        builder->rows[builder->count++] = (iolat_range){edge_ns, IOLAT_OPEN_END, 0};
    }
}

static size_t make_empty_rows(iolat_layout layout, iolat_ranges ranges, iolat_range *rows)
{
    struct row_builder builder = {layout, rows, 1};
    int64_t unit_ns = layout.sub_bits >= MICROSECOND_EDGE_BITS ? 1000 : 1024;
    int64_t first_ns = ranges == IOLAT_RANGES_NS ? 1 : unit_ns;
    int64_t last_ns = INT64_C(1) << 62;
    if (ranges == IOLAT_RANGES_PG) {
        first_ns = unit_ns << PG_FIRST_DOUBLING;
        last_ns = unit_ns << PG_LAST_DOUBLING;
    }

    int parts = ranges == IOLAT_RANGES_FINE ? FINE_PARTS : 1;
    rows[0] = (iolat_range){0, IOLAT_OPEN_END, 0};
    for (int64_t low_ns = 0, high_ns = first_ns;; low_ns = high_ns, high_ns *= 2) {
        for (int part = 1; part <= parts; part++)
            add_edge(&builder, low_ns + (high_ns - low_ns) / parts * part);
        if (high_ns > last_ns / 2 || high_ns >= layout.ceiling_ns)
            return builder.count;
    }
}

size_t iolat_hist_rows(const iolat_hist *hist, iolat_ranges ranges,
                       iolat_range rows[IOLAT_MAX_ROWS])
{
    size_t count = make_empty_rows(hist->layout, ranges, rows);
    size_t first = count;
    size_t row = 0;
    iolat_range bucket;
    for (size_t cursor = 0; iolat_hist_next(hist, &cursor, &bucket);) {
        while (bucket.low_ns >= rows[row].high_ns)
            row++;
        rows[row].count += bucket.count;
        first = row < first ? row : first;
    }
    if (ranges == IOLAT_RANGES_PG)
        return count;
    if (first == count)
        return 0;
    memmove(rows, rows + first, (row + 1 - first) * sizeof *rows);
    return row + 1 - first;
}
