/* What the BPF programs have counted, as series. */
#ifndef SOURCE_TRACE_COUNTS_H
#define SOURCE_TRACE_COUNTS_H

#include "model/result.h"
#include "source/trace/causes.h"
#include "source/trace/naming.h"

/* Adds them to a result that has none: the calls', and then the devices', by the time in them. */
void add_counts(struct result *result, struct naming *naming, struct reasons *reasons);

#endif
