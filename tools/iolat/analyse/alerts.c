#include "analyse/alerts.h"

#include <stdlib.h>

#define LONGEST_SILENCE_NS (60 * SECOND)

/* An operation is known by its start, which is worked out anew from its age each time. */
#define SAME_START_NS (50 * MS)

struct alert alerts_check(const struct alerts *alerts, struct operations unfinished, int64_t now_ns)
{
    struct alert alert = {.next_ns = min64(alerts->stall_ns, LONGEST_SILENCE_NS)};
    const struct operation *oldest = NULL;
    EACH(operation, unfinished) {
        alert.in_flight += max64(operation->count.value, 1);
        if (!oldest || operation->latency_ns.value > oldest->latency_ns.value)
            oldest = operation;
    }
    if (!oldest)
        return alert;

    int64_t age_ns = oldest->latency_ns.value;
    int64_t due_ns = alerts->stall_ns;
    if (alerts->told_age_ns && age_ns >= alerts->told_age_ns &&
        llabs(now_ns - age_ns - alerts->told_began_ns) < SAME_START_NS)
        due_ns = alerts->told_age_ns + min64(alerts->told_age_ns, LONGEST_SILENCE_NS);
    /* Just after a pause, its thread may not yet have had its turn to see a completion. */
    int64_t left_ns = due_ns - (age_ns - oldest->paused_ns.value);
    if (left_ns <= 0)
        alert.oldest = oldest;
    else
        alert.next_ns = min64(left_ns, alert.next_ns);
    return alert;
}

void alerts_told(struct alerts *alerts, const struct operation *operation, int64_t now_ns)
{
    alerts->told_age_ns = operation->latency_ns.value - operation->paused_ns.value;
    alerts->told_began_ns = now_ns - operation->latency_ns.value;
}
