#include "cli/selection.h"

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

static void hint_keys(const char *introduction, const json_t *object)
{
    char *list = format("%s", introduction);
    const char *comma = "";
    const char *key;
    json_t *value;
    json_object_foreach((json_t *)object, key, value) {
        char *longer = format("%.600s%s '%.60s'", list, comma, key);
        free(list);
        list = longer;
        comma = ",";
    }
    hint("%s", list);
    free(list);
}

static const char *unknown_label(const struct selection *selection, const json_t *seen)
{
    size_t index;
    const char *name;
    json_t *value;
    json_array_foreach(selection->group_by, index, value)
        if (!json_object_get(seen, json_string_value(value)))
            return json_string_value(value);
    json_t *const filters[] = {selection->wanted, selection->unwanted};
    for (size_t i = 0; i < LENGTH(filters); i++)
        json_object_foreach(filters[i], name, value)
            if (!json_object_get(seen, name))
                return name;
    return NULL;
}

int check_selection(const struct selection *selection, const struct merger *merger)
{
    const json_t *seen = merger_labels_seen(merger);
    const char *name = unknown_label(selection, seen);
    if (json_object_size(seen) == 0 || (!name && !merger_is_empty(merger)))
        return EXIT_DONE;
    if (name) {
        fail(EXIT_REFUSED, "no input has the label '%s'", name);
        hint_keys("the labels are", seen);
        return EXIT_REFUSED;
    }
    fail(EXIT_REFUSED, "no series passes the filters");
    json_t *values;
    json_object_foreach(selection->wanted, name, values) {
        char *introduction = format("values of %s include", name);
        hint_keys(introduction, json_object_get(seen, name));
        free(introduction);
    }
    return EXIT_REFUSED;
}
