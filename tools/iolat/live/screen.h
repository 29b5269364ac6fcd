/* Taking over the terminal, and giving it back as it was. */
#ifndef LIVE_SCREEN_H
#define LIVE_SCREEN_H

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

void screen_enter(void);
void screen_leave(void);

int screen_wait(int64_t timeout_ns);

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
