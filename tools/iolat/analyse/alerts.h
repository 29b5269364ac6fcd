/* When to say that an operation is stuck: at some age, and again whenever its age has doubled. */
#ifndef ANALYSE_ALERTS_H
#define ANALYSE_ALERTS_H

#include "model/facts.h"

/* Set stall_ns. Times are on any one clock. */
struct alerts {
    int64_t stall_ns;
    int64_t told_began_ns; /* the start of the last operation that was told of, and its age then */
    int64_t told_age_ns;
};

struct alert {
    const struct operation *oldest; /* NULL unless it is due now */
    int64_t in_flight;
    int64_t next_ns; /* no other can be due for this long */
};

struct alert alerts_check(const struct alerts *alerts, struct operations unfinished,
                          int64_t now_ns);

void alerts_told(struct alerts *alerts, const struct operation *operation, int64_t now_ns);

#endif
