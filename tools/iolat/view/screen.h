/* Taking over the terminal, and giving it back as it was. */
#ifndef VIEW_SCREEN_H
#define VIEW_SCREEN_H

#include "util/base.h"

#include <stdio.h>

/* An event is a key's byte, or one of these. */
enum screen_event {
    EVENT_TIMEOUT = 256,
    EVENT_REDRAW, /* after a resize or a suspension */
    EVENT_UP,
    EVENT_DOWN,
    EVENT_PAGE_UP,
    EVENT_PAGE_DOWN,
    EVENT_SIGNAL, /* plus the number of a signal that asks for an end */
};

/* It may be called again, and must be after EVENT_REDRAW. */
void screen_enter(void);
void screen_leave(void);

/* Ctrl-Z does nothing unless may_suspend. */
int screen_wait(int64_t timeout_ns, bool may_suspend);

/* One picture, drawn from the top down. What does not fit is left out. */
struct frame {
    int columns;
    int lines;
    int used;
    FILE *out;
    char *bytes;
    size_t size;
};

void frame_begin(struct frame *frame);

/* Adds a line, which may hold users' text. */
PRINTF(3) void frame_line(struct frame *frame, bool highlight, const char *template, ...);

void frame_show(struct frame *frame);

#endif
