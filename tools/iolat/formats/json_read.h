/* A saved result, read back. docs/format.md describes the format. */
#ifndef FORMATS_JSON_READ_H
#define FORMATS_JSON_READ_H

#include "formats/place.h"

bool is_saved_result(const json_t *document);

/* NULL after saying what is wrong. Two of its series can have equal labels until it is merged. */
struct result *read_saved_result(const struct place *document);

#endif
