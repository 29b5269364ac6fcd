/* What `iolat top` shows: a screen on a terminal, and otherwise lines. */
#ifndef VIEW_TOP_H
#define VIEW_TOP_H

#include "live/watch.h"

#include <stdio.h>

struct top_view {
    size_t cursor; /* the selected row */
    bool recent_histogram;
    iolat_ranges ranges;
    const char *message; /* shown in place of the keys, if not NULL */
};

void draw_top(const struct watch *watch, const struct top_view *view);

/* A line of name=value pairs for each row, and for each stuck operation. */
void print_top_lines(FILE *out, const struct watch *watch);

/* Whether a member of an unfinished operation is one of its series' labels. */
bool is_series_label(const char *name);

#endif
