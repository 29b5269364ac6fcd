#include "format/read.h"

#include "format/fio_log.h"
#include "format/fio_read.h"
#include "format/fio_totals.h"
#include "format/hdr_read.h"
#include "format/json_read.h"
#include "util/terminal.h"

#include <stdlib.h>

/* NULL after saying what is wrong. */
static struct result *read_document(struct documents *documents, json_t *document,
                                    const struct selection *selection)
{
    struct place root = {.value = document, .name = documents->name};
    if (is_saved_result(document))
        return read_saved_result(&root, documents);
    if (is_fio_output(document))
        return read_fio_output(&root, selection);
    refuse(&root, "its JSON is neither an iolat result nor fio's output");
    return NULL;
}

static int read_documents(struct incoming incoming, const struct selection *selection,
                          result_taker *take, void *context)
{
    struct documents documents = documents_open(incoming);
    json_t *document = documents_next(&documents, true);
    int status = document ? EXIT_DONE : EXIT_REFUSED;
    if (!document && !documents.failed) {
        fail(status, "cannot read %s: %s", incoming.name,
             incoming.first_size
                 ? "it is not an iolat result, a registry, fio's JSON or a log of latencies"
                 : "it is empty");
        hint("save a run with iolat's --output FILE, or with fio's --output-format=json+");
    }
    while (document && !status) {
        /* fio prints running totals, of which only the last counts. */
        bool saved = is_saved_result(document);
        json_t *next = saved ? NULL : documents_next(&documents, true);
        if (!documents.failed && !fio_supersedes(next, document)) {
            struct result *result = read_document(&documents, document, selection);
            status = result ? take(context, incoming.name, result) : EXIT_REFUSED;
        }
        json_decref(document);
        document = saved && !status ? documents_next(&documents, false) : next;
    }
    json_decref(document);
    documents_close(&documents);
    return documents.failed ? EXIT_REFUSED : status;
}

typedef struct result *log_reader(struct incoming incoming);

/* The first line that tells what a stream is decides. NULL for JSON, or if none does. */
static log_reader *reader_of_log(const char *bytes, size_t size)
{
    char *copy = must(strndup(bytes, size));
    char *rest = copy + (strncmp(copy, "\xef\xbb\xbf", 3) == 0 ? 3 : 0);
    log_reader *reader = NULL;
    for (char *line; !reader && (line = strsep(&rest, "\n")) && line[strspn(line, " \t\r")] != '{';)
        reader = is_fio_log_line(line) ? read_fio_log : is_hdr_log_line(line) ? read_hdr_log : NULL;
    free(copy);
    return reader;
}

int read_results(struct incoming incoming, const struct selection *selection, result_taker *take,
                 void *context)
{
    char head[MOST_FIRST_BYTES];
    size_t size = incoming.first_size;
    memcpy(head, incoming.first_bytes, size);
    incoming.first_bytes = head;
    incoming.first_size += fread(head + size, 1, sizeof head - size, incoming.in);
    if (is_empty_fio_log(incoming)) {
        fail(0, "%s is empty, and is left out", incoming.name);
        return EXIT_DONE;
    }
    log_reader *read_log = reader_of_log(head, incoming.first_size);
    if (!read_log)
        return read_documents(incoming, selection, take, context);
    struct result *result = read_log(incoming);
    return result ? take(context, incoming.name, result) : EXIT_REFUSED;
}
