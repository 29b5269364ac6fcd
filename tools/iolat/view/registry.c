/* The section of a result that came from a registry. */
#include "util/units.h"
#include "view/text.h"

#include <inttypes.h>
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
    const json_t *registry = json_object_get(result->sections, "registry");
    if (!json_is_object(registry))
        return;
    int64_t writers = get_integer(registry, "writers");
    fputs(result->series_count ? "\n" : "", out);
    struct line line = line_begin(out, 0);
    line_add(&line, "counted since %.19sZ", get_text(registry, "stats_reset"));
    if (writers)
        line_add(&line, "%" PRId64 " writer%s running", writers, writers == 1 ? "" : "s");
    if (json_is_false(json_object_get(registry, "timing")))
        line_add(&line, "timing is off");
    if (get_integer(registry, "size_bytes") > 0)
        line_add(&line, "registry %.0f%% of %s",
                 100 * get_number(registry, "used_bytes") / get_number(registry, "size_bytes"),
                 size_words(get_integer(registry, "size_bytes")).text);
    line_end(&line);

    if (get_text(registry, "still_recording")[0]) {
        char *path = shell_word(get_text(registry, "still_recording"));
        fprintf(out,
                "\nThe command left processes running, and they keep recording. To watch them:\n"
                "  iolat top %s\n  iolat report %s\n",
                path, path);
        free(path);
    }
}
