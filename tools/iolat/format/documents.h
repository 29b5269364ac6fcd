/*
 * The JSON objects in a stream, one after another, with other programs' chatter around them.
 *
 * Jansson takes up to 230 bytes for a value that is 3 in the file. So the series of a saved result,
 * of which there can be any number, are given to it one at a time.
 */
#ifndef FORMAT_DOCUMENTS_H
#define FORMAT_DOCUMENTS_H

#include "format/json.h"
#include "format/read.h"

struct documents {
    const char *name;
    FILE *in;
    char *bytes; /* a window on the stream */
    size_t room;
    size_t size;
    size_t offset; /* of the first byte that is not used up */
    size_t line;   /* where that is */
    size_t column;
    bool in_series; /* the last object stopped at its series, which are still to come */
    bool past_first;
    bool failed;
};

struct documents documents_open(struct incoming incoming);
void documents_close(struct documents *documents);

/*
 * The next object that starts a line or follows the last one, as a new reference. NULL at the end,
 * or with failed set after saying what is wrong. Without skip_text, only white space may precede
 * it.
 */
json_t *documents_next(struct documents *documents, bool skip_text);

/* While in_series: the next of them. After the last it adds what follows to object, and gives NULL.
 */
json_t *documents_next_series(struct documents *documents, json_t *object);

bool is_saved_result(const json_t *document);

#endif
