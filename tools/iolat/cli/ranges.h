/* --ranges for the commands that read results, where its default depends on what was read. */
#ifndef CLI_RANGES_H
#define CLI_RANGES_H

#include "cli/options.h"
#include "result/result.h"

struct ranges_option {
    iolat_ranges value;
    bool given;
};

void add_optional_ranges(struct option_table *table, struct ranges_option *option);

/* Those asked for, or else the usual ones if they suit the result. */
iolat_ranges ranges_to_show(const struct ranges_option *option, const struct result *result,
                            iolat_ranges usual);

#endif
