/* top, of any source: what it shows of each interval, and what its keys do. */
#ifndef CMD_VIEWER_H
#define CMD_VIEWER_H

#include "view/top.h"

struct top {
    /* Set these, and the watch's order and stuck_ns, and the view's ranges and subject. */
    struct selection selection;
    bool on_screen;
    int64_t intervals_left;
    const char *registry; /* the path, if it is one: that has processes, and can be reset */
    bool measures;        /* this process does, and so must not be suspended by the screen */

    struct watch watch;
    struct top_view view;
    int status; /* to exit with */

    const struct result *whole;
    struct result *change;
    int64_t changed_ns;
    struct result *selected; /* of whole; NULL if that is all of it */
    struct labels chosen;    /* the row that the user moved to, which the cursor follows */
    char *failure;
    bool warned;
};

enum top_wish {
    TOP_GO_ON,
    TOP_START_AFRESH, /* the source's next result will not be comparable with its last */
    TOP_QUIT
};

/* A default one, which is on the screen if standard output is a terminal. */
struct top top_new(void);

/* Shows a result, which must last until the next. Takes over what is new in it, or NULL for no
 * news. */
void top_show(struct top *top, const struct result *whole, struct result *change);

/* Waits for a key, for some time at most, and acts on it. */
enum top_wish top_listen(struct top *top, int64_t patience_ns);

void top_close(struct top *top);

#endif
