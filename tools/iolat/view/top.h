/* What `iolat top` shows: a screen on a terminal, and otherwise lines. */
#ifndef VIEW_TOP_H
#define VIEW_TOP_H

#include "analyse/watch.h"

#include <stdio.h>

struct top_view {
    size_t cursor; /* the selected row */
    bool recent_histogram;
    iolat_ranges ranges;
    const char *message; /* shown in place of the keys, if not NULL */
    const char *subject; /* what is being watched */
    const char *group;
    bool ended;
    bool can_reset;
};

void draw_top(const struct watch *watch, const struct top_view *view);

/* A line of name=value pairs for each row, and for each stuck operation. */
void print_top_lines(FILE *out, const struct watch *watch);

#endif
