/* A snapshot's single operations, the slowest and the unfinished, as a result's. */
#ifndef SOURCE_REGISTRY_OPERATIONS_H
#define SOURCE_REGISTRY_OPERATIONS_H

#include "analyse/select.h"

/* pg_stat_io's labels come first, in its order. */
struct labels labels_of(const iolat_labels *stored);

/* Of the slowest, it takes those that the selection admits. */
void add_operations(struct result *result, const iolat_snapshot *snapshot,
                    const struct selection *selection);

#endif
