#include "live/watch.h"

#include "live/load.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* The series of a result by the keys of their labels. */
static json_t *index_series(const struct result *result)
{
    json_t *index = must(json_object());
    for (size_t i = 0; result && i < result->series_count; i++) {
        char *key = labels_key(result->series[i]->labels);
        json_object_set_new(index, key, json_integer((json_int_t)i));
        free(key);
    }
    return index;
}

/* Finds a series, and takes it out of the index. */
static struct series *take_series(const struct result *result, json_t *index, const char *key)
{
    json_t *place = json_object_get(index, key);
    struct series *series = place ? result->series[json_integer_value(place)] : NULL;
    json_object_del(index, key);
    return series;
}

static void take_away(struct series *from, const struct series *earlier)
{
    /* It fails where counts started afresh, as under a reused pid; they are then all new. */
    if (from && earlier && iolat_hist_subtract(from->hist, earlier->hist) == 0)
        from->errors -= from->errors < earlier->errors ? from->errors : earlier->errors;
}

/* An ended process's counts move to pid 0 when its memory is reused, and are no news there. */
static void take_away_moved(struct result *change, const struct result *before, json_t *vanished)
{
    json_t *changed = index_series(change);
    const char *key;
    json_t *place;
    json_object_foreach(vanished, key, place) {
        const struct series *earlier = before->series[json_integer_value(place)];
        json_t *labels = must(json_copy(earlier->labels));
        label_process(labels, &(iolat_thread){0});
        char *heir_key = labels_key(labels);
        json_t *heir = json_object_get(changed, heir_key);
        take_away(heir ? change->series[json_integer_value(heir)] : NULL, earlier);
        free(heir_key);
        json_decref(labels);
    }
    json_decref(changed);
}

/* The series that changed, with what they gained. It uses up before, which may be NULL. */
static struct result *difference(const struct result *now, struct result *before)
{
    struct result *change = result_new();
    json_t *index = index_series(before);
    json_object_set(change->sections, "environment", json_object_get(now->sections, "environment"));
    for (size_t i = 0; i < now->series_count; i++) {
        const struct series *series = now->series[i];
        char *key = labels_key(series->labels);
        struct series *earlier = take_series(before, index, key);
        free(key);
        if (earlier && earlier->errors == series->errors &&
            iolat_hist_count(earlier->hist) == iolat_hist_count(series->hist))
            continue;
        struct series *gained =
            result_add_series(change, json_incref(series->labels), iolat_hist_copy(series->hist));
        gained->errors = series->errors;
        take_away(gained, earlier);
        if (earlier) { /* The next copy can have its memory. */
            iolat_hist_free(earlier->hist);
            earlier->hist = NULL;
        }
    }
    if (before && json_object_size(index))
        take_away_moved(change, before, index);
    json_decref(index);
    return change;
}

static void clear_rows(struct watch *watch)
{
    for (size_t i = 0; i < watch->row_count; i++)
        free(watch->rows[i].key);
    free(watch->rows);
    json_decref(watch->stuck);
    result_free(watch->selected_whole);
    result_free(watch->selected_change);
    watch->rows = NULL;
    watch->row_count = 0;
    watch->stuck = NULL;
    watch->selected_whole = watch->selected_change = NULL;
}

static void fill_figures(struct row *row)
{
    const iolat_hist *hist = row->recent ? row->recent->hist : NULL;
    uint64_t count = hist ? iolat_hist_count(hist) : 0;
    row->figures[SORT_RATE] = (int64_t)count;
    row->figures[SORT_P50] = count ? hist_percentile(hist, 50) : -1;
    row->figures[SORT_P99] = iolat_percentile_supported(count, 99) ? hist_percentile(hist, 99) : -1;
    row->figures[SORT_MAX] = count ? hist_percentile(hist, 100) : -1;
    row->figures[SORT_TOTAL] = (int64_t)iolat_hist_count(row->total->hist);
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
    return strverscmp(a->key, b->key);
}

static json_t *stuck_operations(const struct watch *watch)
{
    const char *host = get_text(json_object_get(watch->whole->sections, "environment"), "host");
    json_t *stuck = must(json_array());
    size_t index;
    json_t *operation;
    json_array_foreach(json_object_get(watch->whole->sections, "unfinished"), index, operation)
        if (get_integer(operation, "latency_ns") >= watch->stuck_ns &&
            selection_admits_operation(&watch->selection, operation, host))
            json_array_append(stuck, operation);
    return stuck;
}

static void make_rows(struct watch *watch)
{
    const struct selection *selection = &watch->selection;
    clear_rows(watch);
    if (selection->group_by || selection->wanted || selection->unwanted) {
        watch->selected_whole = result_select(watch->whole, selection);
        watch->selected_change = result_select(watch->change, selection);
    }
    const struct result *whole = watch->selected_whole ? watch->selected_whole : watch->whole;
    const struct result *change = watch->selected_change ? watch->selected_change : watch->change;

    json_t *changed = index_series(change);
    watch->row_count = whole->series_count;
    watch->rows = must(calloc(watch->row_count + 1, sizeof *watch->rows));
    for (size_t i = 0; i < watch->row_count; i++) {
        struct row *row = &watch->rows[i];
        row->total = whole->series[i];
        row->key = labels_key(row->total->labels);
        row->recent = take_series(change, changed, row->key);
        fill_figures(row);
    }
    json_decref(changed);
    qsort_r(watch->rows, watch->row_count, sizeof *watch->rows, compare_rows, &watch->order);
    watch->stuck = stuck_operations(watch);
}

static int follow_path(struct watch *watch)
{
    struct stat file = {0};
    watch->removed = stat(watch->path, &file) != 0;
    if (watch->registry && (watch->removed || file.st_ino == watch->inode))
        return 0;
    iolat_registry_close(watch->registry);
    watch->registry = iolat_registry_open(watch->path, IOLAT_READ);
    watch->inode = file.st_ino;
    return watch->registry ? 0 : errno;
}

int watch_sample(struct watch *watch)
{
    bool by_process = selects_processes(&watch->selection);
    clear_rows(watch);
    result_free(watch->change);
    watch->change = NULL;
    int error = follow_path(watch);
    int64_t now_ns = monotonic_ns();
    iolat_snapshot *snapshot = error ? NULL : take_snapshot(watch->registry, by_process);
    if (!snapshot)
        return error ? error : errno;
    struct result *before = watch->whole;
    watch->whole = result_new();
    result_add_snapshot(watch->whole, snapshot, by_process);

    bool comparable = before && by_process == watch->by_process;
    bool was_reset = comparable && before->started_unix_ns != watch->whole->started_unix_ns;
    watch->interval_ns = comparable ? now_ns - watch->sampled_ns : 0;
    if (was_reset)
        watch->interval_ns = min64(watch->interval_ns, max64(snapshot->elapsed_ns, 1));
    watch->change = comparable ? difference(watch->whole, was_reset ? NULL : before) : result_new();
    watch->by_process = by_process;
    watch->sampled_ns = now_ns;
    result_free(before);
    iolat_snapshot_free(snapshot);
    make_rows(watch);
    return 0;
}

int watch_arrange(struct watch *watch)
{
    if (selects_processes(&watch->selection) != watch->by_process)
        return watch_sample(watch);
    make_rows(watch);
    return 0;
}

int watch_reset(struct watch *watch)
{
    iolat_registry *registry = iolat_registry_open(watch->path, IOLAT_WRITE);
    int error = registry ? -reset_registry(registry) : errno;
    iolat_registry_close(registry);
    return error;
}

/* The names to group by, in the order that they are offered, as an object's keys. */
static json_t *groupings(const struct result *result)
{
    json_t *names = must(json_object());
    const char *name;
    json_t *value;
    for (size_t i = 0; i < result->series_count; i++)
        json_object_foreach(result->series[i]->labels, name, value)
            json_object_set_new(names, name, json_null());
    json_object_del(names, "io_type");
    json_object_del(names, "process");
    json_object_del(names, "pid");
    json_object_set_new(names, "pid", json_null());
    json_object_set_new(names, "io_type", json_null());
    return names;
}

void watch_next_grouping(struct watch *watch)
{
    json_t *names = groupings(watch->whole);
    const char *present = json_string_value(json_array_get(watch->selection.group_by, 0));
    void *place = present ? json_object_iter_at(names, present) : NULL;
    place = place ? json_object_iter_next(names, place) : json_object_iter(names);
    const char *next = json_object_iter_key(place);
    json_decref(watch->selection.group_by);
    watch->selection.group_by = next ? must(json_pack("[s]", next)) : NULL;
    if (next && strcmp(next, "pid") == 0)
        selection_group_by(&watch->selection, "process");
    json_decref(names);
}

void watch_free(struct watch *watch)
{
    clear_rows(watch);
    result_free(watch->whole);
    result_free(watch->change);
    selection_clear(&watch->selection);
    iolat_registry_close(watch->registry);
}
