#include "analyse/watch.h"

#include <stdlib.h>

static struct row row_of(const struct series *total, const struct series *recent)
{
    struct row row = {total, recent, {0, -1, -1, -1, (int64_t)total->hist->summary.count}};
    uint64_t count = recent ? recent->hist->summary.count : 0;
    if (!count)
        return row;
    iolat_hist *hist = hist_unpack(recent->hist);
    row.figures[SORT_RATE] = (int64_t)count;
    row.figures[SORT_P50] = dense_percentile(hist, 50);
    row.figures[SORT_P99] = iolat_percentile_supported(count, 99) ? dense_percentile(hist, 99) : -1;
    row.figures[SORT_MAX] = recent->hist->summary.max_ns;
    iolat_hist_free(hist);
    return row;
}

double row_rate(const struct row *row)
{
    return row->recent ? (double)row->figures[SORT_RATE] * 1e9 / (double)row->recent->elapsed_ns
                       : 0;
}

static int by_name(struct labels a, struct labels b)
{
    struct label ours = {0};
    struct label theirs = {0};
    for (;;) {
        bool more[] = {labels_next(a, &ours), labels_next(b, &theirs)};
        int order = more[0] && more[1] ? strverscmp(ours.value, theirs.value) : more[0] - more[1];
        if (order || !more[0])
            return order;
    }
}

static int compare_rows(const void *left, const void *right, void *order)
{
    const struct row *a = left;
    const struct row *b = right;
    enum sort_order first = *(enum sort_order *)order;
    enum sort_order keys[] = {first, first == SORT_RATE ? SORT_TOTAL : SORT_MAX};
    for (size_t i = 0; first != SORT_NAME && i < LENGTH(keys); i++)
        if (a->figures[keys[i]] != b->figures[keys[i]])
            return a->figures[keys[i]] > b->figures[keys[i]] ? -1 : 1;
    return by_name(a->total->labels, b->total->labels);
}

void watch_arrange(struct watch *watch)
{
    watch->rows.count = watch->stuck.count = 0;
    EACH(series, watch->result->series)
        APPEND(watch->rows, row_of(*series, result_find(watch->change, (*series)->labels)));
    if (watch->rows.count)
        qsort_r(watch->rows.items, watch->rows.count, sizeof(struct row), compare_rows,
                &watch->order);
    EACH(operation, watch->result->unfinished)
        if (operation->latency_ns.value >= watch->stuck_ns)
            APPEND(watch->stuck, operation);
}

void next_grouping(struct selection *selection, const struct sightings *seen, bool has_processes)
{
    struct labels names = labels_copy(seen->own);
    labels_remove(&names, "io_type");
    labels_remove(&names, "process");
    labels_remove(&names, "pid");
    labels_offer(&names, "pid", has_processes ? "" : NULL);
    labels_add(&names, "io_type", "");

    const char *present = selection->group_by.count ? selection->group_by.items[0] : NULL;
    bool passed = !present || !labels_get(names, present);
    const char *next = NULL;
    EACH_LABEL(label, names) {
        next = passed && !next ? label.name : next;
        passed |= same_text(label.name, present);
    }
    texts_clear(&selection->group_by);
    selection->grouped = next;
    if (next)
        APPEND(selection->group_by, copy_text(next));
    if (same_text(next, "pid"))
        selection_group_by(selection, "process");
    labels_clear(&names);
}

void watch_clear(struct watch *watch)
{
    free(watch->rows.items);
    free(watch->stuck.items);
}
