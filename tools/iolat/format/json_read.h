/* A saved result, read back. docs/format.md describes the format. */
#ifndef FORMAT_JSON_READ_H
#define FORMAT_JSON_READ_H

#include "format/documents.h"
#include "format/place.h"

/* It takes the series that are still to come from documents. NULL after saying what is wrong. */
struct result *read_saved_result(const struct place *document, struct documents *documents);

#endif
