/*
 * Gives its bytes to the readers, as iolat report does, and what they accept to every writer, to a
 * merge with itself and to a comparison. Besides crashes, it looks for a saved result that does not
 * read back the same, and for a copy of a run that would count again.
 */
#include "analyse/findings.h"
#include "analyse/origins.h"
#include "format/read.h"
#include "format/write.h"
#include "source/registry/reader.h"
#include "view/comparison.h"
#include "view/text.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static const struct gates gates = {{{50, 10}, {99, 50}}, 2};

static void check_counting_once(const struct result *run, const struct selection *selection)
{
    struct origins origins = {0};
    struct ledger ledger = {0};
    origins_add(&origins, run, selection);
    for (int copy = 0; copy < 2; copy++)
        if (!ledger_enter(&ledger, run, selection))
            abort();
    if (!ledger_wants(&ledger, 0) || ledger_wants(&ledger, 1) != !origins.count)
        abort();
    ledger_clear(&ledger);
    free(origins.items);
}

static int take_run(void *context, const char *name, struct result *run)
{
    (void)name;
    struct side *side = context;
    check_counting_once(run, side->selection);
    const char *problem = side_add(side, run);
    result_free(run);
    return problem ? EXIT_REFUSED : EXIT_DONE;
}

static int read_registry(struct side *side, void *bytes, size_t size)
{
    struct registry_reader reader = {.registry =
                                         iolat_registry_attach(bytes, size, IOLAT_READ_COPY)};
    struct result *run = result_new();
    bool read = reader.registry && registry_read(&reader, side->selection, run) == 0;
    registry_reader_clear(&reader);
    if (read)
        return take_run(side, "input", run);
    result_free(run);
    return EXIT_REFUSED;
}

static int read_documents(struct side *side, char *bytes, size_t size)
{
    char first[REGISTRY_MAGIC_SIZE];
    FILE *in = must(fmemopen(bytes, size, "r"));
    struct incoming incoming = {"input_clat.log", in, first, fread(first, 1, sizeof first, in)};
    int status = read_results(incoming, side->selection, take_run, side);
    fclose(in);
    return status;
}

static bool read_into(struct side *side, const char *bytes, size_t size)
{
    /* A registry must be aligned, and neither reader takes constant memory. */
    char *copy = memcpy(must(malloc(size ? size : 1)), bytes, size);
    int status = is_registry(copy, size) ? read_registry(side, copy, size)
                                         : read_documents(side, copy, size);
    free(copy);
    return status == EXIT_DONE;
}

static char *as_json(const struct result *result)
{
    char *text;
    size_t size;
    FILE *out = must(open_memstream(&text, &size));
    write_result_json(out, result, (iolat_ranges)0);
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
    side_finish(&again, 0);
    char *resaved = as_json(again.sum);
    if (strcmp(saved, resaved) != 0)
        abort();
    free(resaved);
    free(saved);
    side_free(&again);
}

static void write_everything(const struct side *once, const struct side *twice, iolat_ranges ranges)
{
    static result_writer *const writers[] = {print_result,    print_rows,       write_rows_csv,
                                             write_rows_json, write_prometheus, write_hdr_log,
                                             write_page_data};
    FILE *out = must(fopen("/dev/null", "we"));
    struct result shown = *once->sum;
    shown.findings = findings_of(&shown);
    for (size_t i = 0; i < LENGTH(writers); i++)
        writers[i](out, &shown, ranges);
    shape_clear(&warnings_shape, &shown.findings);
    struct comparison comparison = compare_sides(once, twice);
    print_comparison(out, &comparison, ranges);
    write_comparison_json(out, &comparison, ranges);
    write_comparison_page_data(out, &comparison, ranges);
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
        side_finish(&once, 0);
        check_reading_back(once.sum);
        bool added = !side_add(&twice, once.sum);
        if (added && read_into(&twice, (const char *)bytes, size)) {
            side_finish(&twice, 0);
            check_reading_back(twice.sum);
            write_everything(&once, &twice, (iolat_ranges)(size % 4));
        }
    }
    side_free(&once);
    side_free(&twice);
    selection_clear(&selection);
    return 0;
}
