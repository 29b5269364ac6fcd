/*
 * The parts of the page's data, which view/page/ draws. Whatever the terminal also prints is put
 * into words here, by the same functions, and all that rests on a bucket layout is worked out here.
 */
#ifndef FORMAT_PAGE_H
#define FORMAT_PAGE_H

#include "analyse/table.h"
#include "format/json.h"

enum {
    MOST_PAGE_ROWS = 200 /* of a list of facts, operations or hosts */
};

static inline struct words page_time(int64_t ns)
{
    return time_words_in(IOLAT_TEXT_UTF8, ns);
}

/* Its figures, and its histogram and curve in a layout that it folds into. */
json_t *page_series(const struct series *series, iolat_layout layout, iolat_ranges ranges);

/* The percentiles at which every curve is given. */
json_t *page_stops(void);

/* A series' intervals as text. To fit in so many bytes, neighbours are joined. */
json_t *page_heat(const struct series *series, size_t most_bytes, size_t fewest_columns);

/* The low edge of each bucket of an interval. */
json_t *page_heat_edges(void);

/* All that a result has beside its series and findings. */
json_t *page_run(const struct result *result);

/* A sweep's curves; none for any other result, or for a single step. */
json_t *page_sweep(const struct result *result);

/* It takes over the table. */
json_t *page_table(struct table table);

#endif
