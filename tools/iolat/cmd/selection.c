#include "cmd/selection.h"

#include "source/record/recording.h"
#include "util/terminal.h"

#include <stdlib.h>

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

static void add_word(char **list, const char *word)
{
    if (!*list || strlen(*list) < 600)
        append_text(list, "%s'%.60s'", *list ? ", " : "", word);
}

static int check_names(const struct selection *selection, const struct sightings *seen)
{
    const char *lacking = seen->any_series ? sightings_lack(seen, selection) : NULL;
    if (!lacking)
        return EXIT_DONE;
    char *own = NULL;
    char *facts = NULL;
    EACH_LABEL(label, seen->own)
        add_word(&own, label.name);
    EACH_LABEL(fact, seen->facts)
        if (!labels_get(seen->own, fact.name))
            add_word(&facts, fact.name);
    fail(EXIT_REFUSED, "no input has the label '%s'", lacking);
    hint("the labels are %s", own ? own : "none");
    if (facts)
        hint("these can stand for one: %s", facts);
    free(own);
    free(facts);
    return EXIT_REFUSED;
}

int check_selection(const struct selection *selection, const struct sightings *seen)
{
    int status = check_names(selection, seen);
    if (status || seen->any_admitted || !seen->any_series)
        return status;
    fail(EXIT_REFUSED, "no series passes the filters");
    EACH_LABEL(filter, selection->wanted) {
        char *values = NULL;
        EACH_LABEL(value, seen->values)
            if (same_text(value.name, filter.name))
                add_word(&values, value.value);
        if (values && labels_get(selection->wanted, filter.name) == filter.value)
            hint("values of %s include %s", filter.name, values);
        free(values);
    }
    return EXIT_REFUSED;
}

int check_live_selection(const struct selection *selection, struct sightings *seen)
{
    struct result *specimen = recording_specimen();
    sightings_add(seen, selection, specimen);
    result_free(specimen);
    return check_names(selection, seen);
}

bool names_devices(const struct selection *selection)
{
    return selection_mentions(selection, "device") || selection_mentions(selection, "layer");
}
