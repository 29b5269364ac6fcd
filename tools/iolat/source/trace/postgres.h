/* What the shim asks a PostgreSQL, found from outside: in its executable, and by its version. */
#ifndef SOURCE_TRACE_POSTGRES_H
#define SOURCE_TRACE_POSTGRES_H

#include "source/trace/contract.h"

/* Returns NULL, or why the process's I/O cannot have PostgreSQL's labels. */
const char *postgres_examine(uint32_t pid, struct postgres *found);

const char *postgres_backend(uint8_t version, uint8_t backend);

#endif
