/*
 * Histograms as rows and as text. Ranges are half-open, never overlap, and state their true edges.
 *
 * The functions that write text work as snprintf does: they return the length of the whole text,
 * and write as much of it as fits in size bytes, with a NUL. The locale has no effect on them.
 */
#ifndef IOLAT_TABLE_H
#define IOLAT_TABLE_H

#include <iolat/hist.h>

/* A layout with fewer than 6 sub-bucket bits has no edges at whole microseconds, and shows its own.
 */
typedef enum iolat_ranges {
    IOLAT_RANGES_LOG2, /* doubling microseconds: [0,1), [1,2), [2,4), ... */
    IOLAT_RANGES_PG,   /* the proposal's 16 rows, [0,8) to [131072,), empty ones too */
    IOLAT_RANGES_FINE, /* each doubling in four, split at the nearest bucket edges */
    IOLAT_RANGES_NS,   /* doubling nanoseconds, labelled in nanoseconds */
} iolat_ranges;

enum {
    IOLAT_MAX_ROWS = 224,
    IOLAT_LABEL_SIZE = 48, /* holds any range or duration */
};

/*
 * Folds a histogram into rows, without error, and returns their number. They run from the first
 * non-empty range to the last, gaps included.
 */
IOLAT_API size_t iolat_hist_rows(const iolat_hist *hist, iolat_ranges ranges,
                                 iolat_range rows[IOLAT_MAX_ROWS]);

/* A row's label, such as "[8,16)": in nanoseconds for IOLAT_RANGES_NS, else in microseconds. */
IOLAT_API size_t iolat_format_range(char *text, size_t size, iolat_range range,
                                    iolat_ranges ranges);

enum {
    IOLAT_TEXT_UTF8 = 1,  /* block characters and µ, in place of ASCII */
    IOLAT_TEXT_COLOR = 2, /* ANSI colour on the bars */
};

/* A duration to three digits, such as "2.11 ms". */
IOLAT_API size_t iolat_format_duration(char *text, size_t size, int64_t ns, unsigned flags);

/* The table: a heading, then a line a row with its count, share, running share and bar. */
IOLAT_API size_t iolat_format_table(char *text, size_t size, const iolat_hist *hist,
                                    iolat_ranges ranges, unsigned flags);

#endif
