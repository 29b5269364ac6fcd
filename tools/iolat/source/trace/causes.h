/* Why a thread slept, from its kernel stack. A cause is named only on evidence. */
#ifndef SOURCE_TRACE_CAUSES_H
#define SOURCE_TRACE_CAUSES_H

#include "model/facts.h"
#include "source/trace/probes.h"

struct reason {
    uint64_t stack;
    enum cause cause;
    char *function; /* the innermost; NULL if the stack was empty */
};

/* Those that have been worked out, in the order of their stacks. */
struct reasons LIST(struct reason);

struct reason reason_for(struct reasons *known, const struct probes *probes, uint64_t stack);

/* From the frames of a stack, innermost first, and the flags in its id. */
enum cause cause_of(struct texts frames, uint64_t stack);

void waits_add_spans(struct waits *waits, const uint64_t spans_ns[SPANS]);

/*
 * Makes them add up to a latency, with what is left as the time on a CPU. What a file system with a
 * server calls waiting for I/O is waiting for that.
 */
void waits_settle(struct waits *waits, int64_t latency_ns, bool has_server);

void reasons_clear(struct reasons *known);

#endif
