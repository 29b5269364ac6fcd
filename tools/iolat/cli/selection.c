#include "cli/selection.h"

#include "util/terminal.h"

void add_selection_options(struct option_table *table, struct selection_options *options)
{
    option_add(table, (struct cli_option){"group-by", "LABEL,...",
                                          "keep these labels, io_type and measure, and add up over "
                                          "the others (default: keep them all)",
                                          OPTION_LIST, &options->group_by, .letter = 'g'});
    option_add(table, (struct cli_option){"filter", "LABEL=VALUE",
                                          "take only series with this value, or with != only those "
                                          "without it; may be repeated",
                                          OPTION_LIST, .value = &options->filters});
}

int parse_selection(const struct selection_options *options, struct selection *selection)
{
    *selection = (struct selection){0};
    for (size_t i = 0; i < options->group_by.count; i++)
        selection_group_by(selection, options->group_by.items[i]);
    for (size_t i = 0; i < options->filters.count; i++) {
        if (!selection_filter(selection, options->filters.items[i])) {
            selection_clear(selection);
            return fail(EXIT_REFUSED,
                        "invalid --filter '%s': it is not LABEL=VALUE or LABEL!=VALUE",
                        options->filters.items[i]);
        }
    }
    return EXIT_DONE;
}
