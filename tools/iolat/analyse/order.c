#include "analyse/order.h"

#include "analyse/stalls.h"
#include "analyse/steps.h"

#include <stdlib.h>

enum {
    FEW_SERIES = 3,   /* are no burden, so none is folded */
    MINOR_SHARE = 20, /* one part in this many of the longest wait among its peers */
    MOST_OPEN = 6,    /* among peers, beside those in trouble */
    TURN_LABELS = 2
};

/* Times can be compared only where these are equal. The first few name a turn. */
static const char *const peer_labels[] = {"part", "phase", "layer", "measure",   "stream",
                                          "rate", "depth", "jobs",  "block_size"};

bool is_of_a_program(const struct result *result)
{
    return same_text(result->command, "trace") || same_text(result->command, "record");
}

const char *layer_of(const struct series *series)
{
    return series_is(series, "layer", "device") ? "device" : "call";
}

bool is_in_layer(const struct series *series, const char *layer)
{
    return same_text(layer_of(series), layer) && !labels_get(series->labels, "measure");
}

const char *main_layer(const struct result *result)
{
    EACH(series, result->series)
        if (!series_is(*series, "layer", "device"))
            return "call";
    return "device";
}

int64_t time_in_layer(const struct result *result, const char *layer)
{
    int64_t total_ns = 0;
    EACH(series, result->series)
        if (is_in_layer(*series, layer))
            total_ns += min64(series_summary(*series).sum_ns, INT64_MAX - total_ns);
    return total_ns;
}

static int rank_of(const struct series *series)
{
    return series_is(series, "measure", "rested") + 2 * series_is(series, "layer", "device") +
           2 * series_is(series, "measure", "queued");
}

bool are_of_one_turn(const struct series *a, const struct series *b)
{
    bool same = rank_of(a) == rank_of(b);
    for (size_t i = 0; i < TURN_LABELS; i++)
        same &= same_text(or_empty(labels_get(a->labels, peer_labels[i])),
                          or_empty(labels_get(b->labels, peer_labels[i])));
    return same;
}

/* For each series, to free, the place of the first that shares so many of peer_labels with it. */
static size_t *first_peers(struct series_list list, size_t labels)
{
    size_t *firsts = must(calloc(list.count + 1, sizeof *firsts));
    struct labels *keys = must(calloc(list.count + 1, sizeof *keys));
    struct index index = {0};
    for (size_t i = 0; i < list.count; i++) {
        keys[i] = LABELS("", "");
        for (size_t name = 0; name < labels; name++)
            labels_offer(&keys[i], peer_labels[name],
                         labels_get(list.items[i]->labels, peer_labels[name]));
        index_add(&index, keys[i], i);
        firsts[i] = index_find(&index, keys[i]);
    }
    index_clear(&index);
    for (size_t i = 0; i < list.count; i++)
        labels_clear(&keys[i]);
    free(keys);
    return firsts;
}

struct place {
    int64_t keys[4];
    struct series *series;
};

static int by_keys(const void *left, const void *right)
{
    const struct place *a = left;
    const struct place *b = right;
    size_t i = 0;
    while (i + 1 < LENGTH(a->keys) && a->keys[i] == b->keys[i])
        i++;
    return (a->keys[i] > b->keys[i]) - (a->keys[i] < b->keys[i]);
}

void order_by_time(struct series_list list)
{
    size_t *turns = first_peers(list, TURN_LABELS);
    struct place *places = must(calloc(list.count + 1, sizeof *places));
    for (size_t i = 0; i < list.count; i++) {
        struct series *series = list.items[i];
        places[i] = (struct place){
            {rank_of(series), (int64_t)turns[i], -series_summary(series).sum_ns, (int64_t)i},
            series};
    }
    qsort(places, list.count, sizeof *places, by_keys);
    for (size_t i = 0; i < list.count; i++)
        list.items[i] = places[i].series;
    free(places);
    free(turns);
}

/* A sweep's steps are rows of its curve. */
static bool has_curve(const struct result *result)
{
    struct steps steps = result->sweep.over ? steps_of(result) : (struct steps){0};
    bool found = steps.count > 1;
    steps_clear(&steps);
    return found;
}

static void fold(const struct result *result, struct order *order)
{
    struct series_list all = order->series;
    struct series_list minor = {0};
    bool is_curve = has_curve(result);
    size_t *firsts = first_peers(all, LENGTH(peer_labels));
    size_t *opened = must(calloc(all.count + 1, sizeof *opened));
    order->series = (struct series_list){0};
    for (size_t i = 0; i < all.count; i++) {
        struct series *series = all.items[i];
        int64_t most_ns = series_summary(all.items[firsts[i]]).sum_ns;
        bool is_weighty = series_summary(series).sum_ns >= most_ns / MINOR_SHARE &&
                          !series_is(series, "measure", "queued") && !is_neighbours(result, series);
        bool is_open = (all.count <= FEW_SERIES && !is_of_a_program(result)) ||
                       (is_weighty && opened[firsts[i]]++ < MOST_OPEN) ||
                       holds_a_stall(result, series);
        if (series->errors || (is_open && !is_curve))
            APPEND(order->series, series);
        else
            APPEND(minor, series);
    }
    order->major = order->series.count;
    EACH(series, minor)
        APPEND(order->series, *series);
    free(minor.items);
    free(all.items);
    free(opened);
    free(firsts);
}

struct order order_unfolded(const struct result *result)
{
    struct order order = {.major = result->series.count};
    EACH(series, result->series)
        APPEND(order.series, *series);
    if (!is_of_timing(result))
        order_by_time(order.series);
    return order;
}

struct order order_of(const struct result *result)
{
    struct order order = order_unfolded(result);
    if (!is_of_timing(result))
        fold(result, &order);
    return order;
}

void order_clear(struct order *order)
{
    free(order->series.items);
    *order = (struct order){0};
}
