#include "cli/output.h"

#include "result/json_write.h"
#include "util/file.h"
#include "util/interrupt.h"
#include "util/terminal.h"
#include "view/text.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

void add_ranges_option(struct option_table *table, iolat_ranges *ranges)
{
    option_add(table, (struct cli_option){
                          "ranges", "log2|pg|fine|ns",
                          "histogram rows: doubling microseconds, the 16 of pg_stat_io_histogram, "
                          "each doubling in four, or doubling nanoseconds",
                          OPTION_CHOICE, .value = ranges});
}

void add_output_options(struct option_table *table, struct output *output)
{
    add_ranges_option(table, &output->ranges);
    option_add(table, (struct cli_option){"json", NULL, "print the result as JSON", OPTION_FLAG,
                                          .value = &output->json});
    option_add(table, (struct cli_option){"output", "FILE", "save the result, as JSON", OPTION_TEXT,
                                          &output->path, .letter = 'o'});
}

int output_check(const struct output *output, const char *target)
{
    struct stat saved;
    struct stat measured;
    if (!output->path)
        return EXIT_DONE;
    if (target && stat(output->path, &saved) == 0 && stat(target, &measured) == 0 &&
        saved.st_dev == measured.st_dev && saved.st_ino == measured.st_ino)
        return fail(EXIT_REFUSED, "cannot save to %s: it is the target itself", output->path);
    return check_can_save(output->path);
}

int flush_output(FILE *out)
{
    /* A reader that has seen enough, such as head, is no failure. */
    if ((fflush(out) == 0 && !ferror(out)) || errno == EPIPE)
        return EXIT_DONE;
    return fail(EXIT_ERROR, "cannot print the result: %s", strerror(errno));
}

static void write_result(FILE *out, const void *result)
{
    result_write_json(out, result);
}

bool output_save(const struct output *output, const struct result *result)
{
    return !output->path || save_file(output->path, write_result, result) == EXIT_DONE;
}

static bool print(const struct output *output, const struct result *result, FILE *out)
{
    if (output->json)
        result_write_json(out, result);
    else
        print_result(out, result, output->ranges);
    return flush_output(out) == EXIT_DONE;
}

int output_deliver(const struct output *output, const struct result *result, FILE *out, int verdict)
{
    /* Printing goes first, since the disk may be stuck; unless it is the reader who is. */
    bool delivered;
    progress_clear();
    if (would_block(out)) {
        delivered = output_save(output, result);
        interrupt_release();
        delivered &= print(output, result, out);
    } else {
        delivered = print(output, result, out);
        delivered &= output_save(output, result);
    }
    if (result->status == RESULT_INTERRUPTED)
        return EXIT_SIGNAL + interrupt_signal();
    return delivered && result->status != RESULT_FAILED ? verdict : EXIT_ERROR;
}
