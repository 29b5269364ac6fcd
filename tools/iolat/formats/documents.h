/* The JSON objects in a file, one after another, with other programs' chatter around them. */
#ifndef FORMATS_DOCUMENTS_H
#define FORMATS_DOCUMENTS_H

#include "result/result.h"

struct documents {
    const char *name;
    const char *bytes;
    size_t size;
    size_t offset;
    char *escaped; /* a copy of the bytes, if they were not UTF-8 */
    bool failed;
};

/* False after saying which limit the bytes pass. They must outlive the documents. */
bool documents_open(struct documents *documents, const char *name, const char *bytes, size_t size);

/*
 * The next object that starts a line or follows the last one, as a new reference. NULL at the end,
 * or with failed set after saying what is wrong. Without skip_text, only white space may precede
 * it.
 */
json_t *documents_next(struct documents *documents, bool skip_text);

void documents_close(struct documents *documents);

#endif
