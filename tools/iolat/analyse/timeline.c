#include "analyse/timeline.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_SPANS = 8192 /* at twice this, the earliest are added up and forgotten */
};

struct span {
    int64_t start_ns;
    int64_t end_ns;
    int64_t counted_ns; /* less than its length if it has gaps */
};

/* The intervals whose middles fall in one step of a grid. */
struct cell {
    int64_t middle_ns;
    struct span span;
    uint64_t errors;
    struct hist *hist;
};

struct cells {
    struct cell *items;
    size_t count;
    unsigned step_bits; /* the grid's step is 2^step_bits ns */
};

struct timeline {
    struct span *spans;
    size_t span_count;
    size_t span_room;
    int64_t settled_ns;       /* of the spans that were forgotten */
    int64_t settled_until_ns; /* when the last of them ended */
    bool unsure;              /* a span came later that could overlap with them */
    struct span undated; /* of the last input with no start time, which overlaps with no other */
    size_t undated_input;
    struct cells cells;
    size_t parts;           /* with intervals; those of a lone part are kept as they are */
    int64_t cell_origin_ns; /* the first such part's start time */
};

static int64_t add_capped(int64_t a, int64_t b)
{
    int64_t sum;
    return __builtin_add_overflow(a, b, &sum) ? INT64_MAX : sum;
}

static void join(struct span *into, struct span other)
{
    into->start_ns = min64(into->start_ns, other.start_ns);
    into->end_ns = max64(into->end_ns, other.end_ns);
    into->counted_ns =
        min64(add_capped(into->counted_ns, other.counted_ns), into->end_ns - into->start_ns);
}

static int by_start(const void *left, const void *right)
{
    const struct span *a = left;
    const struct span *b = right;
    return (a->start_ns > b->start_ns) - (a->start_ns < b->start_ns);
}

static void join_overlapping(struct timeline *timeline)
{
    struct span *spans = timeline->spans;
    size_t kept = 0;
    qsort(spans, timeline->span_count, sizeof *spans, by_start);
    for (size_t i = 0; i < timeline->span_count; i++) {
        if (kept && spans[i].start_ns < spans[kept - 1].end_ns)
            join(&spans[kept - 1], spans[i]);
        else
            spans[kept++] = spans[i];
    }
    timeline->span_count = kept;
}

static void settle(struct timeline *timeline, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const struct span *span = &timeline->spans[i];
        timeline->settled_ns = add_capped(timeline->settled_ns, span->counted_ns);
        timeline->settled_until_ns = max64(timeline->settled_until_ns, span->end_ns);
    }
    timeline->span_count -= count;
    memmove(timeline->spans, timeline->spans + count, timeline->span_count * sizeof(struct span));
}

static void add_span(struct timeline *timeline, struct span span)
{
    if (timeline->span_count == timeline->span_room) {
        join_overlapping(timeline);
        if (timeline->span_count > MAX_SPANS)
            settle(timeline, timeline->span_count - MAX_SPANS);
        if (timeline->span_count > timeline->span_room / 2) {
            timeline->span_room *= 2;
            timeline->spans = must(reallocarray(timeline->spans, timeline->span_room, sizeof span));
        }
    }
    timeline->unsure |= span.start_ns < timeline->settled_until_ns;
    timeline->spans[timeline->span_count++] = span;
}

static void add_undated_span(struct timeline *timeline, struct span span, size_t input)
{
    if (timeline->undated.counted_ns && timeline->undated_input == input) {
        join(&timeline->undated, span);
        return;
    }
    timeline->settled_ns = add_capped(timeline->settled_ns, timeline->undated.counted_ns);
    timeline->undated = span;
    timeline->undated_input = input;
}

struct timeline *timeline_new(void)
{
    struct timeline *timeline = must(calloc(1, sizeof *timeline));
    timeline->span_room = 2;
    timeline->spans = must(calloc(timeline->span_room, sizeof(struct span)));
    return timeline;
}

/* The cell's histogram stays the caller's. */
static struct cell cell_of(const struct interval *interval, int64_t origin_ns)
{
    int64_t start_ns = add_capped(origin_ns, interval->start_ns);
    int64_t end_ns = add_capped(start_ns, interval->elapsed_ns);
    return (struct cell){start_ns + (end_ns - start_ns) / 2,
                         {start_ns, end_ns, interval->elapsed_ns},
                         interval->errors,
                         interval->hist};
}

static void absorb(struct cell *into, const struct cell *other)
{
    join(&into->span, other->span);
    into->errors += other->errors;
    hist_add(&into->hist, other->hist, INTERVAL_LAYOUT);
}

/* Cells are in order of time, so those that share a step are neighbours. */
static void set_step(struct cells *cells, unsigned bits)
{
    struct cell *items = cells->items;
    size_t kept = 0;
    for (size_t i = 0; i < cells->count; i++) {
        if (kept && items[kept - 1].middle_ns >> bits == items[i].middle_ns >> bits) {
            absorb(&items[kept - 1], &items[i]);
            free(items[i].hist);
        } else {
            items[kept++] = items[i];
        }
    }
    cells->count = kept;
    cells->step_bits = bits;
}

/* Only occupied steps have a cell, so runs that are days apart keep their detail. */
static void add_to_grid(struct cells *cells, struct cell cell)
{
    while (cell.span.counted_ns >> cells->step_bits > 1)
        set_step(cells, cells->step_bits + 1);
    int64_t step = cell.middle_ns >> cells->step_bits;
    size_t low = 0;
    for (size_t high = cells->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (cells->items[middle].middle_ns >> cells->step_bits < step)
            low = middle + 1;
        else
            high = middle;
    }
    if (low < cells->count && cells->items[low].middle_ns >> cells->step_bits == step) {
        absorb(&cells->items[low], &cell);
        return;
    }
    cells->items = grown(cells->items, cells->count, sizeof cell);
    struct cell *place = cells->items + low;
    memmove(place + 1, place, (cells->count++ - low) * sizeof cell);
    cell.hist = hist_copy(cell.hist);
    *place = cell;
    while (cells->count > MOST_INTERVALS)
        set_step(cells, cells->step_bits + 1);
}

static void keep_as_they_are(struct cells *cells, const struct series *series, int64_t origin_ns)
{
    cells->items = must(calloc(series->intervals.count, sizeof(struct cell)));
    for (; cells->count < series->intervals.count; cells->count++) {
        struct cell *cell = &cells->items[cells->count];
        *cell = cell_of(&series->intervals.items[cells->count], origin_ns);
        cell->hist = hist_copy(cell->hist);
    }
}

static void move_to_grid(struct cells *cells, int64_t shift_ns)
{
    struct cells old = *cells;
    *cells = (struct cells){0};
    for (size_t i = 0; i < old.count; i++) {
        struct cell *cell = &old.items[i];
        cell->middle_ns = add_capped(cell->middle_ns, shift_ns);
        cell->span.start_ns = add_capped(cell->span.start_ns, shift_ns);
        cell->span.end_ns = add_capped(cell->span.end_ns, shift_ns);
        add_to_grid(cells, *cell);
        free(cell->hist);
    }
    free(old.items);
}

static void add_intervals(struct timeline *timeline, const struct series *series, int64_t origin_ns)
{
    if (timeline->parts++ == 0) {
        timeline->cell_origin_ns = origin_ns;
        keep_as_they_are(&timeline->cells, series, origin_ns);
        return;
    }
    bool first_dated = origin_ns && !timeline->cell_origin_ns;
    if (first_dated)
        timeline->cell_origin_ns = origin_ns;
    if (timeline->parts == 2 || first_dated)
        move_to_grid(&timeline->cells, first_dated ? origin_ns : 0);
    for (size_t i = 0; i < series->intervals.count; i++)
        add_to_grid(&timeline->cells, cell_of(&series->intervals.items[i],
                                              origin_ns ? origin_ns : timeline->cell_origin_ns));
}

void timeline_add(struct timeline *timeline, const struct series *series, int64_t started_unix_ns,
                  size_t input)
{
    /* Only its intervals say when a series began: a result can hold parts that ran in turn. */
    struct span span = {started_unix_ns, 0, series->elapsed_ns};
    if (series->intervals.count) {
        const struct interval *last = &series->intervals.items[series->intervals.count - 1];
        span.start_ns = cell_of(series->intervals.items, started_unix_ns).span.start_ns;
        span.end_ns = cell_of(last, started_unix_ns).span.end_ns;
        add_intervals(timeline, series, started_unix_ns);
    }
    span.end_ns = max64(span.end_ns, add_capped(span.start_ns, series->elapsed_ns));
    if (started_unix_ns)
        add_span(timeline, span);
    else
        add_undated_span(timeline, span, input);
}

bool timeline_finish(struct timeline *timeline, struct series *merged, int64_t started_unix_ns)
{
    join_overlapping(timeline);
    settle(timeline, timeline->span_count);
    bool sure = !timeline->unsure;
    merged->elapsed_ns = add_capped(timeline->settled_ns, timeline->undated.counted_ns);

    int64_t origin_ns = timeline->cell_origin_ns ? started_unix_ns : 0;
    for (size_t i = 0; i < timeline->cells.count; i++) {
        const struct cell *cell = &timeline->cells.items[i];
        /* Times end in the year 2262. */
        int64_t latest_ns = max64(0, INT64_MAX - started_unix_ns - cell->span.counted_ns);
        int64_t start_ns = min64(cell->span.start_ns - origin_ns, latest_ns);
        APPEND(merged->intervals,
               (struct interval){start_ns, cell->span.counted_ns, cell->errors, cell->hist});
    }
    free(timeline->cells.items);
    free(timeline->spans);
    free(timeline);
    return sure;
}
