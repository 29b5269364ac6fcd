/* The section of a result that came from a registry. */
#include "util/units.h"
#include "view/text.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A path, to free, as a shell would take it. */
static char *shell_word(const char *path)
{
    char *text = printable(path);
    if (!strpbrk(text, " !\"#$&'()*;<>?[\\]`{|}~"))
        return text;
    char *quoted = must(malloc(strlen(text) * 4 + 3));
    char *end = stpcpy(quoted, "'");
    for (const char *c = text; *c; c++)
        end += sprintf(end, *c == '\'' ? "'\\'%c" : "%c", *c);
    stpcpy(end, "'");
    free(text);
    return quoted;
}

void print_registry_section(FILE *out, const struct result *result)
{
    const struct registry_facts *registry = &result->registry;
    if (!registry->stats_reset)
        return;
    int64_t writers = registry->writers.value;
    fputc('\n', out);
    struct line line = line_begin(out, 0);
    line_add(&line, "counted since %.19sZ", registry->stats_reset);
    if (writers)
        line_add(&line, "%" PRId64 " writer%s running", writers, writers == 1 ? "" : "s");
    if (registry->live.known && !registry->live.value && registry->timing.known)
        line_add(&line, "nothing records into it now");
    if (result->series.count && result->coverage.read.known && result->coverage.write.known)
        line_add(&line, "saw %d%% of reads and %d%% of writes",
                 (int)(fmin(fabs(result->coverage.read.value), 1) * 100),
                 (int)(fmin(fabs(result->coverage.write.value), 1) * 100));
    if (registry->timing.known && !registry->timing.value)
        line_add(&line, "timing is off");
    if (registry->size_bytes.value > 0)
        line_add(&line, "registry %.0f%% of %s",
                 100 * (double)registry->used_bytes.value / (double)registry->size_bytes.value,
                 size_words(registry->size_bytes.value).text);
    line_end(&line);

    if (registry->still_recording) {
        char *path = shell_word(registry->still_recording);
        fprintf(out,
                "\nThe command left processes running, and the recording goes on. To watch it:\n"
                "  iolat top %s\n  iolat report %s\n",
                path, path);
        free(path);
    }
}
