#include "cli/ranges.h"

#include "cli/output.h"

#include <string.h>

void add_optional_ranges(struct option_table *table, struct ranges_option *option)
{
    add_ranges_option(table, &option->value);
    table->options[table->count - 1].given = &option->given;
}

iolat_ranges ranges_to_show(const struct ranges_option *option, const struct result *result,
                            iolat_ranges usual)
{
    if (option->given)
        return option->value;
    /* A clock's steps all fit in the first microsecond. */
    return strcmp(get_text(result->sections, "command"), "clock") == 0 ? IOLAT_RANGES_NS : usual;
}
