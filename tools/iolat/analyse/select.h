/*
 * Choosing series by their labels.
 *
 * Each fact of a result's workload, target and environment, such as its host, counts as a label of
 * every series that has none of that name. Nothing is ever added across io_type, measure or layer.
 */
#ifndef ANALYSE_SELECT_H
#define ANALYSE_SELECT_H

#include "model/result.h"

/* All zeros selects every series, and keeps every label. */
struct selection {
    bool grouped; /* only the labels in group_by are kept */
    struct texts group_by;
    struct labels wanted;   /* for each name, values of which a series must have one */
    struct labels unwanted; /* values that it must not have */
};

/* Adds names, with commas between them, to the labels to keep. "" keeps io_type and measure. */
void selection_group_by(struct selection *selection, const char *names);

/* Adds "name=value" or "name!=value"; false if the text is neither. A missing label is "". */
bool selection_filter(struct selection *selection, const char *condition);

void selection_clear(struct selection *selection);

/* Whether it groups or filters by this label. */
bool selection_mentions(const struct selection *selection, const char *name);

/* Whether it changes anything. */
bool selection_is_active(const struct selection *selection);

/* Whether a series of the result, with these labels, passes the filters. */
bool selection_admits(const struct selection *selection, const struct result *result,
                      struct labels labels);

/* The same for an operation, which passes each filter on a label that it lacks. */
bool selection_admits_operation(const struct selection *selection, const struct result *result,
                                const struct operation *operation);

/* For each series, the age of its oldest unfinished operation, or 0; to free. */
int64_t *oldest_in_flight(const struct result *result);

/* False for an unfinished operation of a kind of which none has ended yet. */
bool has_series_for(const struct result *result, const struct operation *operation);

/* The labels, to clear, of the group that such a series falls in. */
struct labels selection_group(const struct selection *selection, const struct result *result,
                              struct labels labels);

/* What results had to select from. All zeros is nothing yet. */
struct sightings {
    struct labels own;    /* some names of the series' own labels */
    struct labels values; /* some values of each label that the selection mentions */
    struct labels facts;  /* the names of the first result's facts */
    bool any_series;
    bool any_admitted;
};

void sightings_add(struct sightings *seen, const struct selection *selection,
                   const struct result *result);

/* The first label that the selection mentions and that nothing had; or NULL. */
const char *sightings_lack(const struct sightings *seen, const struct selection *selection);

void sightings_clear(struct sightings *seen);

#endif
