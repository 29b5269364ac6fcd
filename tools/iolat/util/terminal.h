/* Text for people: safe to print, in the user's locale, and within 80 columns. */
#ifndef UTIL_TERMINAL_H
#define UTIL_TERMINAL_H

#include "util/base.h"

#include <stdio.h>

enum {
    TERMINAL_COLUMNS = 80
};

/* Whether a stream is a terminal that understands escape sequences. */
bool takes_escapes(FILE *out);

/* The IOLAT_TEXT_* flags that suit a stream, from the locale, NO_COLOR and TERM. */
unsigned terminal_flags(FILE *out);

/* Whether printing now would block: a full pipe, or a terminal after Ctrl-S. */
bool would_block(FILE *out);

/* A copy to free, with \xNN for each byte of what the locale cannot show, controls included. */
char *printable(const char *text);

/* The columns that printable text takes. */
int text_columns(const char *text);

/* How many bytes of printable text fit in some columns. */
size_t text_fit(const char *text, int columns);

/* Printable text, to free, cut or padded to some columns. A negative number aligns it left. */
char *fitted(const char *text, int columns);

/* Prints any text as such a cell. */
void print_cell(FILE *out, int columns, const char *text);

/* The dot between the items of a line, with its spaces, as the locale can show it. */
const char *dot_separator(void);

/* A line of items with dots between them, which wraps between items. Items may be users' text. */
struct line {
    FILE *out;
    const char *separator;
    int hanging_indent;
    int column;
    bool empty;
};

struct line line_begin(FILE *out, int indent);
PRINTF(2) void line_add(struct line *line, const char *template, ...);
void line_end(struct line *line);

/* A paragraph, which may hold users' text, wrapped between words and indented under its prefix. */
PRINTF(3) void print_paragraph(FILE *out, const char *prefix, const char *template, ...);

/* Prints "iolat: ..." on standard error and returns status. Name the thing and the cause. */
PRINTF(2) int fail(int status, const char *template, ...);

/* Prints "hint: ..." on standard error: the way out of the failure before it. */
PRINTF(1) void hint(const char *template, ...);

/* Draws a progress bar on standard error, if that is a terminal. A negative share draws no bar. */
void progress_show(const char *activity, double share, const char *detail);

/* Removes the bar. Call it before printing anything else. */
void progress_clear(void);

#endif
