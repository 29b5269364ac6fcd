/* --group-by and --filter. */
#ifndef CLI_SELECTION_H
#define CLI_SELECTION_H

#include "cli/options.h"
#include "result/merge.h"

struct selection_options {
    struct text_list group_by;
    struct text_list filters;
};

void add_selection_options(struct option_table *table, struct selection_options *options);

/* Fills a selection, to clear later. Returns EXIT_DONE, or says what is wrong: EXIT_REFUSED. */
int parse_selection(const struct selection_options *options, struct selection *selection);

/*
 * After merging: refuses a selection that names a label which no input has, or that matches no
 * series, and says what there is. Inputs with no series at all pass.
 */
int check_selection(const struct selection *selection, const struct merger *merger);

#endif
