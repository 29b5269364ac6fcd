/*
 * Gives its bytes to the readers, as iolat report does, and what they accept to every writer, to a
 * merge with itself and to a comparison. Besides crashes, it looks for a saved result that does not
 * read back the same.
 */
#include "formats/hdr.h"
#include "formats/input.h"
#include "formats/prometheus.h"
#include "formats/rows.h"
#include "result/json_write.h"
#include "view/comparison.h"
#include "view/html.h"
#include "view/text.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static const struct gates gates = {{{50, 10}, {99, 50}}, 2};

static const char *add_run(void *side, const struct result *run)
{
    return side_add(side, run);
}

static bool read_into(struct side *side, const char *bytes, size_t size)
{
    struct consumer consumer = {side->selection, add_run, .context = side};
    return read_input_bytes("input", bytes, size, &consumer) == EXIT_DONE;
}

static char *as_json(const struct result *result)
{
    char *text;
    size_t size;
    FILE *out = must(open_memstream(&text, &size));
    result_write_json(out, result);
    fclose(out);
    return text;
}

static void check_reading_back(const struct result *result)
{
    static const struct selection everything;
    struct side again = side_new("again", &gates, &everything);
    char *saved = as_json(result);
    if (!read_into(&again, saved, strlen(saved)))
        abort();
    side_finish(&again);
    char *resaved = as_json(again.sum);
    if (strcmp(saved, resaved) != 0)
        abort();
    free(resaved);
    free(saved);
    side_free(&again);
}

static void write_everything(const struct side *once, const struct side *twice, iolat_ranges ranges)
{
    static void (*const writers[])(FILE *, const struct result *, iolat_ranges) = {
        print_result,     write_rows_text, write_rows_csv, write_rows_json,
        write_prometheus, write_hdr_log,   write_html};
    FILE *out = must(fopen("/dev/null", "we"));
    for (size_t i = 0; i < LENGTH(writers); i++)
        writers[i](out, once->sum, ranges);
    struct comparison comparison = compare_sides(once, twice);
    print_comparison(out, &comparison, ranges);
    write_comparison_json(out, &comparison, ranges);
    comparison_free(&comparison);
    fclose(out);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct selection selection = {0};
    if (size % 3 == 0)
        selection_group_by(&selection, "host,pid,job");
    struct side once = side_new("once", &gates, &selection);
    struct side twice = side_new("twice", &gates, &selection);
    if (read_into(&once, (const char *)bytes, size)) {
        side_finish(&once);
        check_reading_back(once.sum);
        bool added = !side_add(&twice, once.sum);
        if (added && read_into(&twice, (const char *)bytes, size)) {
            side_finish(&twice);
            check_reading_back(twice.sum);
            write_everything(&once, &twice, (iolat_ranges)(size % 4));
        }
    }
    side_free(&once);
    side_free(&twice);
    selection_clear(&selection);
    return 0;
}
