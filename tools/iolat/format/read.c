#include "format/read.h"

#include "format/fio_read.h"
#include "format/json_read.h"
#include "util/terminal.h"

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

int read_results(struct incoming incoming, const struct selection *selection, result_taker *take,
                 void *context)
{
    struct documents documents = documents_open(incoming);
    json_t *document = documents_next(&documents, true);
    int status = document ? EXIT_DONE : EXIT_REFUSED;
    if (!document && !documents.failed) {
        fail(status, "cannot read %s: %s", incoming.name,
             incoming.first_size ? "it is not an iolat result, a registry or fio's JSON"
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
