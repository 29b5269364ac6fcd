/* Where a result goes, and in which format. */
#ifndef CMD_OUTPUT_H
#define CMD_OUTPUT_H

#include "cmd/options.h"
#include "model/result.h"
#include "util/save.h"

#define FORMAT_NAMES "text|json|csv|prometheus|hdr|html"

enum {
    FORMAT_TEXT,
    FORMAT_JSON,
    FORMAT_CSV,
    FORMAT_PROMETHEUS,
    FORMAT_HDR,
    FORMAT_HTML
};

struct output {
    struct text_list labels; /* each LABEL=VALUE, for every series in the file */
    const char *path;
    bool json; /* is what is printed */
    bool rows;
    bool all_series; /* text folds none away */
    bool by_device;  /* rows keep the devices, and their own layer */
    int format;      /* of the file */
    bool format_given;
    iolat_ranges ranges;
    bool ranges_given;
    struct save_check place; /* after output_check */
};

/* Adds --ranges alone. */
void add_ranges_option(struct option_table *table, struct output *output);

/* Adds --all-series alone. */
void add_unfolding_option(struct option_table *table, struct output *output);

/* Adds those, --json and --output. */
void add_output_options(struct option_table *table, struct output *output);

/*
 * Settles the file's format, by its name unless one was given. Refuses, before any work, a file
 * that cannot be written, or that is a registry or the target (or NULL).
 */
int output_check(struct output *output, const char *target);

iolat_ranges output_ranges(const struct output *output, int format, const struct result *result);

/* Whether the format has a place for all of a result, and not only for its buckets. */
bool output_is_whole(const struct output *output);

/* Prints a result in some format, and returns as flush_output does. */
int output_print(const struct output *output, int format, const struct result *result, FILE *out);

/* Returns EXIT_DONE, or says why what was printed did not arrive and returns EXIT_ERROR. */
int flush_output(FILE *out);

/* Replaces the file, and prints nothing. Returns NULL, or why it failed. */
const char *output_replace(const struct output *output, const struct result *result, bool durably);

/* Says that, and returns EXIT_ERROR. */
int fail_to_save(const struct output *output, const char *problem);

/* Each LABEL=VALUE as a label. Returns EXIT_DONE, or says what is wrong: EXIT_REFUSED. */
int parse_labels(const struct text_list *texts, struct labels *labels);

/* Says that a series already has one of the user's labels. Returns EXIT_REFUSED. */
int refuse_label(struct labels labels, const char *name);

#endif
