#include "analyse/failures.h"

#include "analyse/order.h"
#include "analyse/steps.h"
#include "analyse/wording.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    MOST_ERRNOS_NAMED = 4
};

/* Programs try a call to learn what a file or the kernel can do, and then take another way. */
static bool is_declined(const struct result *result, const char *name)
{
    static const char *const names[] = {"EAGAIN", "EINTR",  "EISDIR", "EXDEV",     "EINVAL",
                                        "ENOSYS", "ESPIPE", "EBADF",  "EOPNOTSUPP"};
    for (size_t i = 0; is_of_a_program(result) && i < LENGTH(names); i++)
        if (same_text(name, names[i]))
            return true;
    return false;
}

struct tally {
    struct series sum; /* only its errors */
    const struct series *worst;
    uint64_t worst_errors;
};

/* A paced run times each operation twice, and a commit fails when its write or its sync does. */
static struct tally tally_of(const struct result *result, const char *layer, bool declined)
{
    struct tally tally = {0};
    EACH(item, result->series) {
        const struct series *series = *item;
        if (!series->errors || !same_text(layer_of(series), layer) || is_echo(result, series) ||
            (series_is(series, "io_type", "commit") && twin_of(result, series, "io_type", "write")))
            continue;
        uint64_t before = tally.sum.errors;
        uint64_t named = 0;
        EACH(error, series->errors_by_errno) {
            named += error->count;
            if (is_declined(result, error->name) == declined)
                series_add_errors(&tally.sum, error->name, error->count);
        }
        if (!declined && named < series->errors)
            tally.sum.errors += series->errors - named;
        if (tally.sum.errors - before > tally.worst_errors) {
            tally.worst = series;
            tally.worst_errors = tally.sum.errors - before;
        }
    }
    return tally;
}

static int most_first(const void *left, const void *right)
{
    const struct errno_count *a = left;
    const struct errno_count *b = right;
    return a->count != b->count ? (a->count < b->count) - (a->count > b->count)
                                : strcmp(a->name, b->name);
}

/* Such as " with EIO (3) and ENOSPC (1), most of them in write". It clears the tally. */
static void add_tally(char **text, struct tally *tally)
{
    struct errno_counts errnos = tally->sum.errors_by_errno;
    if (errnos.count)
        qsort(errnos.items, errnos.count, sizeof *errnos.items, most_first);
    for (size_t i = 0; i < errnos.count; i++) {
        if (i < MOST_ERRNOS_NAMED)
            append_text(text, i ? ", %s" : " with %s", errnos.items[i].name);
        if (i < MOST_ERRNOS_NAMED && errnos.items[i].count < tally->sum.errors)
            append_text(text, " (%" PRIu64 ")", errnos.items[i].count);
        free(errnos.items[i].name);
    }
    free(errnos.items);
    if (tally->worst_errors < tally->sum.errors)
        append_text(text, ", %" PRIu64 " of them", tally->worst_errors);
    append_text(text, " in ");
    add_place(text, tally->worst->labels, NULL);
}

void find_errors(const struct result *result, struct warnings *findings)
{
    static const char *const layers[] = {"call", "device"};
    for (size_t i = 0; i < LENGTH(layers); i++) {
        struct tally tally = tally_of(result, layers[i], false);
        if (!tally.worst)
            continue;
        char *text = format("%" PRIu64 " %s%s failed", tally.sum.errors,
                            i ? "request" : "operation", tally.sum.errors == 1 ? "" : "s");
        add_tally(&text, &tally);
        append_text(&text, ". What failed is in no histogram.");
        add_finding(findings, "errors", text);
    }
}

void find_declined(const struct result *result, struct warnings *findings)
{
    struct tally tally = tally_of(result, "call", true);
    if (!tally.worst)
        return;
    char *text = format("The kernel declined %" PRIu64 " call%s", tally.sum.errors,
                        tally.sum.errors == 1 ? "" : "s");
    add_tally(&text, &tally);
    append_text(&text, ". That happens on a sound disk too.");
    add_finding(findings, "declined", text);
}
