/* What a recording's registry says of how whole it is. */
#ifndef SOURCE_REGISTRY_COVERAGE_H
#define SOURCE_REGISTRY_COVERAGE_H

#include "../../../preload/contract.h"
#include "model/result.h"

/* Makes the result a recording's: its command and program, its coverage, and any warning. */
void add_coverage(struct result *result, const struct logbook *logbook, bool is_live);

#endif
