/* --group-by and --filter. */
#ifndef CMD_SELECTION_H
#define CMD_SELECTION_H

#include "analyse/select.h"
#include "cmd/options.h"

struct selection_options {
    struct text_list group_by;
    struct text_list filters;
};

void add_selection_options(struct option_table *table, struct selection_options *options);

/* Fills a selection, to clear later. Returns EXIT_DONE, or says what is wrong: EXIT_REFUSED. */
int parse_selection(const struct selection_options *options, struct selection *selection);

/*
 * Refuses a selection that names a label which no input has, or that matches no series, and says
 * what there is. Inputs with no series at all pass.
 */
int check_selection(const struct selection *selection, const struct sightings *seen);

/* The same for a program that still runs, and so can gain any value, and a recording's labels. */
int check_live_selection(const struct selection *selection, struct sightings *seen);

/* Whether it asks for devices, or for their layer. */
bool names_devices(const struct selection *selection);

#endif
