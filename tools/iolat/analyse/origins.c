#include "analyse/origins.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* It leaves out the process, so that a snapshot by process has the origins of one that is not. */
static uint64_t id_of(const struct result *result, const struct series *series)
{
    /* A tool that holds numbers as doubles rounds the start. */
    char *run =
        format("%.0f %s", (double)result->started_unix_ns, or_empty(result->environment.host));
    /* fio's start is too coarse to tell one run from another, and its host is unknown. */
    if (result->started_unix_ns % MS == 0)
        append_text(&run, " %" PRId64, series_summary(series).sum_ns);
    struct labels key = labels_copy(series->labels);
    labels_remove(&key, "pid");
    labels_remove(&key, "process");
    labels_add(&key, "", run);
    uint64_t id = labels_hash(key);
    labels_clear(&key);
    free(run);
    return id;
}

static int by_id(const void *left, const void *right)
{
    const struct origin *a = left;
    const struct origin *b = right;
    return (a->id > b->id) - (a->id < b->id);
}

/* Makes one of those from first on that have the same id. */
static void join_equal(struct origins *origins, size_t first)
{
    if (origins->count == first)
        return;
    struct origin *items = origins->items;
    size_t kept = first;
    qsort(items + first, origins->count - first, sizeof *items, by_id);
    for (size_t i = first + 1; i < origins->count; i++) {
        if (items[i].id == items[kept].id)
            items[kept].count += items[i].count;
        else
            items[++kept] = items[i];
    }
    origins->count = kept + 1;
}

static void add_listed(struct origins *origins, const char *text)
{
    for (char *end; *text; text = end) {
        struct origin origin = {.id = strtoull(text, &end, 16)};
        if (*end != ':')
            return;
        origin.count = strtoull(end + 1, &end, 10);
        APPEND(*origins, origin);
    }
}

void origins_add(struct origins *origins, const struct result *result,
                 const struct selection *selection)
{
    size_t first = origins->count;
    bool dated = result->started_unix_ns % MS || (result->started_unix_ns && is_imported(result));
    bool whole = true;
    EACH(item, result->series) {
        const struct series *series = *item;
        bool admitted = selection_admits(selection, result, series->labels);
        whole &= admitted;
        if (admitted && dated)
            APPEND(*origins, (struct origin){id_of(result, series),
                                             series_summary(series).count + series->errors});
    }
    /* A sum does not say which of its series each origin went into. */
    if (result->origins && whole) {
        origins->count = first;
        add_listed(origins, result->origins);
    }
    join_equal(origins, first);
}

char *origins_text(struct origins origins)
{
    char *text = NULL;
    size_t size = 0;
    if (!origins.count)
        return NULL;
    FILE *out = must(open_memstream(&text, &size));
    EACH(origin, origins)
        fprintf(out, "%s%" PRIx64 ":%" PRIu64, origin == origins.items ? "" : " ", origin->id,
                origin->count);
    fclose(out);
    return must(text);
}

struct ledger_entry {
    struct origin origin;
    size_t holder; /* the input's number plus 1; 0 in a free entry */
};

struct ledger_input {
    uint32_t origins; /* that it holds, and no later one does */
    bool wanted;
};

static struct ledger_entry *entry_for(const struct ledger *ledger, uint64_t id)
{
    for (size_t i = id;; i++) {
        struct ledger_entry *entry = &ledger->entries[i & (ledger->room - 1)];
        if (!entry->holder || entry->origin.id == id)
            return entry;
    }
}

static void make_room(struct ledger *ledger, size_t more)
{
    struct ledger old = *ledger;
    while ((ledger->count + more) * 4 >= ledger->room * 3)
        ledger->room = ledger->room ? ledger->room * 2 : 8;
    if (ledger->room == old.room)
        return;
    ledger->entries = must(calloc(ledger->room, sizeof *ledger->entries));
    for (size_t i = 0; i < old.room; i++)
        if (old.entries[i].holder)
            *entry_for(ledger, old.entries[i].origin.id) = old.entries[i];
    free(old.entries);
}

/* Gives the origins to the last input. False if that leaves an earlier one with some of its own. */
static bool take_over(struct ledger *ledger, struct origins origins)
{
    struct losers LIST(struct ledger_input *) losers = {0};
    bool clean = true;
    EACH(origin, origins) {
        struct ledger_entry *entry = entry_for(ledger, origin->id);
        if (entry->holder) {
            struct ledger_input *earlier = &ledger->inputs.items[entry->holder - 1];
            earlier->origins--;
            earlier->wanted = false;
            ledger->outdated = true;
            clean &= entry->origin.count <= origin->count;
            APPEND(losers, earlier);
        }
        ledger->count += !entry->holder;
        *entry = (struct ledger_entry){*origin, ledger->inputs.count};
    }
    EACH(loser, losers)
        clean &= !(*loser)->origins;
    free(losers.items);
    return clean;
}

bool ledger_enter(struct ledger *ledger, const struct result *input,
                  const struct selection *selection)
{
    struct origins origins = {0};
    origins_add(&origins, input, selection);
    make_room(ledger, origins.count);
    bool has_news = !origins.count;
    EACH(origin, origins) {
        const struct ledger_entry *entry = entry_for(ledger, origin->id);
        has_news |= !entry->holder || entry->origin.count < origin->count;
    }
    APPEND(ledger->inputs, (struct ledger_input){(uint32_t)origins.count, has_news});
    bool clean = !has_news || take_over(ledger, origins);
    free(origins.items);
    return clean;
}

bool ledger_wants(const struct ledger *ledger, size_t number)
{
    return number < ledger->inputs.count && ledger->inputs.items[number].wanted;
}

void ledger_clear(struct ledger *ledger)
{
    free(ledger->entries);
    free(ledger->inputs.items);
    *ledger = (struct ledger){0};
}

const char *result_add_labels(struct result *result, struct labels labels)
{
    const char *taken = NULL;
    /* A run is known by its series' labels as they were. */
    if (labels.size && !result->origins) {
        struct origins origins = {0};
        origins_add(&origins, result, &(struct selection){0});
        result->origins = origins_text(origins);
        free(origins.items);
    }
    EACH_LABEL(label, labels) {
        EACH(series, result->series) {
            taken = !taken && labels_get((*series)->labels, label.name) ? label.name : taken;
            labels_offer(&(*series)->labels, label.name, label.value);
        }
        labels_offer(&result->identity, label.name, label.value);
    }
    if (labels.size)
        result_reindex(result);
    return taken;
}
