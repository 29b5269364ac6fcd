/* iolat: storage latency as histograms. This file picks the subcommand. */
#include "cmd/commands.h"
#include "cmd/options.h"
#include "util/interrupt.h"
#include "util/terminal.h"

#include <fcntl.h>
#include <locale.h>
#include <string.h>
#include <unistd.h>

static const struct {
    const char *name;
    int (*run)(int argc, char **argv);
} commands[] = {
    {"read", cmd_read},     {"write", cmd_write},     {"mix", cmd_mix},       {"wal", cmd_wal},
    {"clock", cmd_clock},   {"bench", cmd_bench},     {"record", cmd_record}, {"top", cmd_top},
    {"report", cmd_report}, {"compare", cmd_compare}, {"trace", cmd_trace},   {"sweep", cmd_sweep},
};

/*
 * Started with a standard stream closed, iolat would open its target in that place, and print into
 * it. These stand-ins refuse writes, and are closed again for the command under iolat record.
 */
static void reserve_standard_streams(void)
{
    for (int fd = 0; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0)
            open("/dev/null", O_RDONLY | O_CLOEXEC);
}

static int run_command(int argc, char **argv)
{
    const char *word = argc > 1 ? argv[1] : ".";
    const char *names[LENGTH(commands)];
    for (size_t i = 0; i < LENGTH(commands); i++) {
        names[i] = commands[i].name;
        if (strcmp(word, names[i]) == 0)
            return commands[i].run(argc - 1, argv + 1);
    }

    bool is_path = word[0] == '-' || strchr(word, '/') || access(word, F_OK) == 0;
    if (!is_path && strcmp(word, "help") == 0)
        return cmd_survey(2, (char *[]){"iolat", "--help", NULL});
    const char *closest = closest_name(word, names, LENGTH(names));
    if (closest && !is_path) {
        fail(EXIT_REFUSED, "'%s' is neither a command nor a file", word);
        hint("did you mean 'iolat %s'?", closest);
        return EXIT_REFUSED;
    }
    return cmd_survey(argc, argv);
}

int main(int argc, char **argv)
{
    reserve_standard_streams();
    /* The character set only: a decimal comma would break JSON, and change what options mean. */
    setlocale(LC_CTYPE, "");
    int status = run_command(argc, argv);
    die_if_signalled(status);
    return status;
}
