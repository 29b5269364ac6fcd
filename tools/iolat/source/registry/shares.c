#include "source/registry/shares.h"

#include <stdlib.h>
#include <string.h>

void shares_add(void *shares, const iolat_entry *entry)
{
    APPEND(*(struct shares *)shares,
           (struct share){entry->series, entry->labels, entry->owner, hist_pack(entry->hist),
                          entry->bytes, entry->errors});
}

void shares_clear(struct shares *shares)
{
    EACH(share, *shares)
        free(share->hist);
    free(shares->items);
    *shares = (struct shares){0};
}

static int by_process(const void *left, const void *right)
{
    const struct share *a = left;
    const struct share *b = right;
    if (a->series != b->series)
        return a->series - b->series;
    /* As in a snapshot, pid 0 comes last. */
    uint32_t pids[] = {(uint32_t)a->owner.pid - 1, (uint32_t)b->owner.pid - 1};
    return (pids[0] > pids[1]) - (pids[0] < pids[1]);
}

static int by_thread(const void *left, const void *right)
{
    const iolat_thread *a = &((const struct share *)left)->owner;
    const iolat_thread *b = &((const struct share *)right)->owner;
    int order = by_process(left, right);
    order = order ? order : (a->tid > b->tid) - (a->tid < b->tid);
    return order ? order : strncmp(a->process, b->process, sizeof a->process);
}

static const struct share *find(struct shares shares, const struct share *like,
                                int (*order)(const void *left, const void *right))
{
    return shares.count ? bsearch(like, shares.items, shares.count, sizeof *like, order) : NULL;
}

static void sort(struct shares shares)
{
    if (shares.count)
        qsort(shares.items, shares.count, sizeof *shares.items, by_thread);
}

static void join_equal(struct shares *shares)
{
    size_t kept = 0;
    sort(*shares);
    EACH(share, *shares) {
        struct share *last = kept ? &shares->items[kept - 1] : NULL;
        if (!last || by_thread(last, share) != 0) {
            shares->items[kept++] = *share;
            continue;
        }
        hist_add(&last->hist, share->hist, hist_layout(last->hist));
        last->bytes += share->bytes;
        last->errors += share->errors;
        free(share->hist);
    }
    shares->count = kept;
}

void shares_note_departures(struct shares *departed, struct shares *before, struct shares now,
                            bool forget)
{
    sort(now);
    EACH(share, *before) {
        /* One that has fewer than before is a new thread with the same id. */
        const struct share *same = find(now, share, by_thread);
        if (!share->owner.pid || (same && same->hist->summary.count + same->errors >=
                                              share->hist->summary.count + share->errors))
            continue;
        share->owner.tid = 0;
        APPEND(*departed, *share);
        share->hist = NULL;
    }
    EACH(share, *departed)
        if (forget && !find(now, share, by_process))
            share->owner.pid = 0;
    join_equal(departed);
}
