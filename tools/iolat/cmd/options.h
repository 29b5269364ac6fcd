/* Command lines. One table of options a command drives getopt_long, the checks and --help. */
#ifndef CMD_OPTIONS_H
#define CMD_OPTIONS_H

#include "util/names.h"

/* Each kind names the type that an option's value points to. */
enum option_kind {
    OPTION_FLAG,    /* bool */
    OPTION_TEXT,    /* const char * */
    OPTION_LIST,    /* struct text_list; the option may be repeated */
    OPTION_CHOICE,  /* int or an enum: the index in placeholder, which is then "a|b|c" */
    OPTION_SIZE,    /* int64_t, bytes */
    OPTION_TIME,    /* int64_t, nanoseconds; "forever" is FOREVER where max is */
    OPTION_INTEGER, /* int64_t */
    OPTION_REAL,    /* double */
};

struct text_list {
    const char *items[64];
    size_t count;
};

struct cli_option {
    const char *name;
    const char *placeholder;
    const char *help; /* with the default in parentheses at its end */
    enum option_kind kind;
    void *value;
    long double min; /* the inclusive limits of a number, in its stored unit */
    long double max;
    bool *given; /* optional: set if the user gave the option */
    char letter; /* optional: a short form */
};

/* The options of one command, gathered from its own and from shared groups. */
struct option_table {
    struct cli_option options[40];
    size_t count;
};

void option_add(struct option_table *table, struct cli_option option);

/* Stores one value, as if it had been given to the option. Returns an exit status. */
int option_store(const struct cli_option *option, const char *text);

/* Splits "p99=REST", where the p may be left out. Returns the rest, or NULL if it is no such text.
 */
const char *parse_percentile(const char *text, double *percent);

struct command_help {
    const char *name;     /* "iolat read" */
    const char *operands; /* "TARGET" */
    const char *about;    /* printed as it is, like examples */
    const char *examples;
    int min_operands;
    int max_operands;           /* -1: any number */
    bool stop_at_first_operand; /* the rest belongs to another program */
};

struct operands {
    char **items;
    int count;
};

/*
 * Stores the options, and returns the operands; argv[0] is the command's name. Exits after --help
 * (-h, -?) and --version (-V), and, with a message and EXIT_REFUSED, on wrong usage.
 */
struct operands parse_options(int argc, char **argv, const struct command_help *help,
                              const struct option_table *table);

#endif
