/* A reset raises marks and never lowers a counter, so it can race with anything, or be killed. */
#include "read.h"

#include <errno.h>
#include <stdlib.h>

static void raise_baseline(const iolat_registry *registry, cell *common, const struct tally *total)
{
    for (size_t index = 0; index < CHUNKS; index++) {
        struct chunk *chunk = chunk_of(registry, common, index);
        for (size_t i = 0; chunk && (total->chunks_used >> index & 1) && i < CHUNK_BUCKETS; i++)
            raise_to(&chunk->marks[i], total->counts[index][i]);
    }
    for (size_t i = 0; i < TOTALS; i++)
        raise_to(&common->marks[i], total->totals[i]);
}

static int reset_series(const iolat_registry *registry, const struct cell_list *list,
                        struct tally *total)
{
    size_t next = 0;
    for (size_t series = 0; series < list->series_count; series++) {
        struct stored_series *stored = series_at(registry, series);
        iolat_private_clear_tally(total);
        if (!stored || !iolat_private_add_cell(registry, &stored->common, all_to(total)))
            return EBADMSG;
        for (; next < list->count && list->items[next].series == series; next++)
            if (!iolat_private_add_cell(
                    registry, &list->items[next].cell->cell,
                    (struct destination){total, total, total, .raise_marks = true}))
                return EBADMSG;
        raise_baseline(registry, &stored->common, total);
        iolat_private_reset_errnos(registry, stored);
    }
    return 0;
}

int iolat_registry_reset(iolat_registry *registry)
{
    if (!is_writable(registry))
        return -EACCES;
    struct cell_list list = {0};
    struct tally *total = malloc(sizeof *total);
    int error = iolat_private_list_cells(registry, &list);
    struct header *header = header_of(registry);
    if (!error && total) {
        FETCH_ADD(header->switches.resets, 1);
        error = reset_series(registry, &list, total);
        FETCH_ADD(header->switches.resets, 1);
    }
    error = error || total ? error : ENOMEM;
    free(list.items);
    free(total);
    if (error)
        return -error;

    int64_t now_ns = iolat_private_unix_ns();
    int64_t stopped_ns = IOLAT_LOAD(header->stopped_unix_ns);
    if (stopped_ns)
        SWAP_IF(header->stopped_unix_ns, stopped_ns, now_ns);
    raise_to(&header->lost_mark, IOLAT_LOAD(header->lost));
    IOLAT_STORE(header->stopped_for_ns, 0);
    RELEASE(header->reset_unix_ns, now_ns);
    return 0;
}
