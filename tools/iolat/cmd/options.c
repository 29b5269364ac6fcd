#include "cmd/options.h"

#include "util/terminal.h"
#include "util/units.h"

#include <assert.h>
#include <ctype.h>
#include <getopt.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    FIRST_LONG_CODE = 256,
    HELP_COLUMN = 26
};

void option_add(struct option_table *table, struct cli_option option)
{
    assert(table->count < LENGTH(table->options));
    table->options[table->count++] = option;
}

/* Letter case, spaces, hyphens and underscores make no difference: IO-uring is io_uring. */
static bool same_name(const char *a, const char *b)
{
    const char *ignored = " \t\r\n-_";
    for (;; a++, b++) {
        a += strspn(a, ignored);
        b += strspn(b, ignored);
        if (!*a || tolower(*a & 0xff) != tolower(*b & 0xff))
            return !*a && !*b;
    }
}

static int store_choice(const struct cli_option *option, const char *text)
{
    char *name;
    for (int i = 0; (name = choice_name(option->placeholder, i)); i++) {
        bool matches = same_name(name, text);
        free(name);
        if (matches) {
            *(int *)option->value = i;
            return EXIT_DONE;
        }
    }
    return fail(EXIT_REFUSED, "invalid --%s '%s': it must be one of %s", option->name, text,
                option->placeholder);
}

static struct words limit_words(const struct cli_option *option, long double limit)
{
    struct words words;
    if (option->kind == OPTION_SIZE)
        return size_words((int64_t)limit);
    if (option->kind == OPTION_TIME)
        return time_words((int64_t)limit);
    snprintf(words.text, sizeof words.text, option->kind == OPTION_REAL ? "%.12Lg" : "%.0Lf",
             limit);
    return words;
}

static int store_number(const struct cli_option *option, const char *text)
{
    enum quantity quantity = option->kind == OPTION_SIZE   ? QUANTITY_SIZE
                             : option->kind == OPTION_TIME ? QUANTITY_TIME
                                                           : QUANTITY_NUMBER;
    long double value = FOREVER;
    bool endless = quantity == QUANTITY_TIME && same_name(text, "forever");
    const char *problem = endless ? NULL : parse_quantity(text, quantity, &value);
    if (!problem && option->kind == OPTION_INTEGER && fabsl(value - roundl(value)) > 1e-6L)
        problem = "it is not a whole number";
    if (problem)
        return fail(EXIT_REFUSED, "invalid --%s '%s': %s", option->name, text, problem);

    value = option->kind == OPTION_REAL ? (double)value : roundl(value);
    if (value < option->min)
        return fail(EXIT_REFUSED, "invalid --%s '%s': it must be at least %s", option->name, text,
                    limit_words(option, option->min).text);
    if (value > option->max)
        return fail(EXIT_REFUSED, "invalid --%s '%s': it is too large; the most is %s",
                    option->name, text, limit_words(option, option->max).text);
    if (option->kind == OPTION_REAL)
        *(double *)option->value = (double)value;
    else
        *(int64_t *)option->value = (int64_t)value;
    return EXIT_DONE;
}

int option_store(const struct cli_option *option, const char *text)
{
    struct text_list *list = option->value;
    if (option->given)
        *option->given = true;
    switch (option->kind) {
    case OPTION_FLAG:
        *(bool *)option->value = true;
        return EXIT_DONE;
    case OPTION_TEXT:
        *(const char **)option->value = text;
        return EXIT_DONE;
    case OPTION_LIST:
        if (list->count == LENGTH(list->items))
            return fail(EXIT_REFUSED, "--%s may be given %zu times at most", option->name,
                        list->count);
        list->items[list->count++] = text;
        return EXIT_DONE;
    case OPTION_CHOICE:
        return store_choice(option, text);
    default:
        return store_number(option, text);
    }
}

const char *parse_percentile(const char *text, double *percent)
{
    char *end;
    text += strspn(text, " \tpP");
    *percent = strtod(text, &end);
    bool is_percent = end != text && *percent > 0 && *percent < 100;
    end += strspn(end, " \t");
    size_t signs = strspn(end, "=:<");
    return is_percent && (signs == 1 || strncmp(end, "<=", signs + !signs) == 0) ? end + signs
                                                                                 : NULL;
}

static void print_help(const struct command_help *help, const struct option_table *table)
{
    printf("Usage: %s [OPTION]...%s%s\n\n%s\nOptions:\n", help->name, help->operands[0] ? " " : "",
           help->operands, help->about);
    for (size_t i = 0; i < table->count; i++) {
        const struct cli_option *option = &table->options[i];
        bool flag = option->kind == OPTION_FLAG;
        char letter[] = {'-', option->letter, ',', '\0'};
        char *usage = format("  %3s --%s%s%s", option->letter ? letter : "", option->name,
                             flag ? "" : " ", flag ? "" : option->placeholder);
        bool own_line = strlen(usage) > HELP_COLUMN - 2;
        char *prefix = format("%-*s", HELP_COLUMN, own_line ? "" : usage);
        if (own_line)
            puts(usage);
        print_paragraph(stdout, prefix, "%s", option->help);
        free(prefix);
        free(usage);
    }
    printf("\nExamples:\n%s", help->examples);
}

static void report_unknown(const char *argument, const struct option_table *table)
{
    const char *names[LENGTH(table->options)];
    for (size_t i = 0; i < table->count; i++)
        names[i] = table->options[i].name;
    char *word = must(strndup(argument, strcspn(argument, "=")));
    const char *closest = closest_name(word + strspn(word, "-"), names, table->count);
    fail(EXIT_REFUSED, "unknown or ambiguous option %s", word);
    if (closest)
        hint("did you mean --%s?", closest);
    free(word);
}

static const struct cli_option *find_option(const struct option_table *table, int code)
{
    for (size_t i = 0; i < table->count; i++)
        if (code && (code == table->options[i].letter || code == FIRST_LONG_CODE + (int)i))
            return &table->options[i];
    return NULL;
}

/* Acts on one answer of getopt_long. */
static int take(int code, const char *argument, const struct option_table *table)
{
    bool complaint = code == '?' || code == ':';
    if (code == '?' && optopt == '?')
        return option_store(find_option(table, 'h'), NULL);
    const struct cli_option *option = find_option(table, complaint ? optopt : code);
    if (option && !complaint)
        return option_store(option, optarg);
    if (option)
        return fail(EXIT_REFUSED, "--%s %s value", option->name,
                    code == ':' ? "needs a" : "takes no");
    if (optopt)
        return fail(EXIT_REFUSED, "unknown option -%c", optopt);
    report_unknown(argument, table);
    return EXIT_REFUSED;
}

static int read_options(int argc, char **argv, bool in_order, const struct option_table *table)
{
    struct option long_options[LENGTH(table->options) + 1] = {0};
    char letters[LENGTH(table->options) * 2 + 3] = "";
    char *end = stpcpy(letters, in_order ? "+:" : ":");
    for (size_t i = 0; i < table->count; i++) {
        const struct cli_option *option = &table->options[i];
        int takes_value = option->kind != OPTION_FLAG;
        long_options[i] =
            (struct option){option->name, takes_value, NULL, FIRST_LONG_CODE + (int)i};
        if (option->letter)
            end += sprintf(end, "%c%s", option->letter, takes_value ? ":" : "");
    }
    int status = EXIT_DONE;
    for (int code; !status && (code = getopt_long(argc, argv, letters, long_options, NULL)) != -1;)
        status = take(code, argv[optind - 1], table);
    return status;
}

struct operands parse_options(int argc, char **argv, const struct command_help *help,
                              const struct option_table *table)
{
    bool wants_help = false;
    bool wants_version = false;
    struct option_table all = *table;
    option_add(&all, (struct cli_option){"help", NULL, "show this help", OPTION_FLAG, &wants_help,
                                         .letter = 'h'});
    option_add(&all, (struct cli_option){"version", NULL, "show the version", OPTION_FLAG,
                                         &wants_version, .letter = 'V'});

    int status = read_options(argc, argv, help->stop_at_first_operand, &all);
    if (wants_help)
        print_help(help, &all);
    else if (wants_version)
        puts("iolat " IOLAT_VERSION);
    if (wants_help || wants_version)
        exit(EXIT_DONE);

    struct operands operands = {argv + optind, argc - optind};
    if (!status && operands.count < help->min_operands)
        status = fail(EXIT_REFUSED, "%s needs %s", help->name, help->operands);
    if (!status && help->max_operands >= 0 && operands.count > help->max_operands)
        status = fail(EXIT_REFUSED, "unexpected argument '%s'", operands.items[help->max_operands]);
    if (status) {
        hint("see %s --help", help->name);
        exit(status);
    }
    return operands;
}
