/*
 * Counting each operation once, in however many inputs it comes.
 *
 * An origin is one series of one run, known by the run's host and start and by its own labels. A
 * copy of a result has the same origins, a later snapshot has them with higher counts, and a sum
 * lists those of its parts. Of inputs that share an origin, only the fullest is to be added.
 */
#ifndef ANALYSE_ORIGINS_H
#define ANALYSE_ORIGINS_H

#include "analyse/select.h"

struct origin {
    uint64_t id;
    uint64_t count; /* of operations, failed ones too */
};

struct origins LIST(struct origin);

/* Appends those of the series that the selection admits. A run with no exact start has none. */
void origins_add(struct origins *origins, const struct result *result,
                 const struct selection *selection);

/* As a result's member "origins", to free; NULL for none. */
char *origins_text(struct origins origins);

/* The origins of numbered inputs. All zeros is an empty one. */
struct ledger {
    struct ledger_entry *entries;
    size_t room;
    size_t count;
    struct ledger_inputs LIST(struct ledger_input) inputs;
    bool outdated; /* an input that was to be added has turned out to be part of a later one */
};

/* Enters the next input. False if it and an earlier one overlap, and neither holds the other. */
bool ledger_enter(struct ledger *ledger, const struct result *input,
                  const struct selection *selection);

/* Whether the input with this number is to be added, going by those that were entered so far. */
bool ledger_wants(const struct ledger *ledger, size_t number);

void ledger_clear(struct ledger *ledger);

/*
 * Adds labels to every series, and to the result's identity. Returns NULL; or the name of one that
 * a series has already, and keeps as it is.
 */
const char *result_add_labels(struct result *result, struct labels labels);

#endif
