#include "cmd/output.h"

#include "analyse/findings.h"
#include "analyse/merge.h"
#include "analyse/origins.h"
#include "format/write.h"
#include "source/registry/reader.h"
#include "view/html.h"
#include "view/text.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static void write_page(FILE *out, const struct result *result, iolat_ranges ranges)
{
    write_page_start(out);
    write_page_data(out, result, ranges);
    write_page_end(out);
}

/* In the order of FORMAT_NAMES. */
static const struct format {
    const char *extensions; /* each followed by a space */
    result_writer *write;
    result_writer *write_rows;
    iolat_ranges ranges;
    bool is_whole; /* it shows all of a result, warnings included */
} formats[] = {
    {".txt ", print_result, print_rows, IOLAT_RANGES_LOG2, true},
    {".json ", write_result_json, write_rows_json, IOLAT_RANGES_LOG2, true},
    {".csv ", write_rows_csv, write_rows_csv, IOLAT_RANGES_PG, false},
    {".prom ", write_prometheus, NULL, IOLAT_RANGES_LOG2, false},
    {".hdr .hlog ", write_hdr_log, NULL, IOLAT_RANGES_LOG2, false},
    {".html .htm ", write_page, NULL, IOLAT_RANGES_FINE, true},
};

void add_ranges_option(struct option_table *table, struct output *output)
{
    option_add(table, (struct cli_option){
                          "ranges", "log2|pg|fine|ns",
                          "histogram rows: doubling microseconds, the 16 of pg_stat_io_histogram, "
                          "each doubling in four, or doubling nanoseconds",
                          OPTION_CHOICE, &output->ranges, .given = &output->ranges_given});
}

void add_unfolding_option(struct option_table *table, struct output *output)
{
    option_add(table, (struct cli_option){"all-series", NULL,
                                          "print a histogram of every series, minor ones too",
                                          OPTION_FLAG, .value = &output->all_series});
}

void add_output_options(struct option_table *table, struct output *output)
{
    add_ranges_option(table, output);
    add_unfolding_option(table, output);
    option_add(table, (struct cli_option){"json", NULL, "print the result as JSON", OPTION_FLAG,
                                          .value = &output->json});
    option_add(table,
               (struct cli_option){"output", "FILE",
                                   "keep the result in FILE: as JSON, or as a name that ends "
                                   "in .html, .csv, .prom, .hdr or .txt asks",
                                   OPTION_TEXT, &output->path, .letter = 'o'});
}

static int format_named_by(const char *path, int otherwise)
{
    const char *extension = strrchr(path, '.');
    for (size_t i = 0; extension && i < LENGTH(formats); i++) {
        const char *found = strcasestr(formats[i].extensions, extension);
        if (found && found[strlen(extension)] == ' ')
            return (int)i;
    }
    return otherwise;
}

static const char *objection(struct output *output, const char *target)
{
    struct stat saved;
    struct stat measured;
    bool exists = stat(output->path, &saved) == 0;
    if (exists && target && stat(target, &measured) == 0 && saved.st_dev == measured.st_dev &&
        saved.st_ino == measured.st_ino)
        return "it is the target itself";
    if (is_registry_file(output->path))
        return "it is a registry";
    /* "--format html --output *.json" takes the first result for the output. */
    if (exists && output->format != FORMAT_JSON && format_named_by(output->path, -1) == FORMAT_JSON)
        return "it would replace JSON with another format";
    output->place = check_save(output->path);
    return output->place.problem;
}

int parse_labels(const struct text_list *texts, struct labels *labels)
{
    for (size_t i = 0; i < texts->count; i++) {
        const char *text = texts->items[i];
        size_t length = strcspn(text, "=");
        if (length == 0 || !text[length])
            return fail(EXIT_REFUSED, "invalid --label '%s': it is not LABEL=VALUE", text);
        char *name = format("%.*s", (int)length, text);
        labels_add(labels, name, text + length + 1);
        free(name);
    }
    return EXIT_DONE;
}

int refuse_label(struct labels labels, const char *name)
{
    return fail(EXIT_REFUSED, "invalid --label '%s=%s': a series has that label", name,
                labels_get(labels, name));
}

/* A run has no series yet, so they are held against all that a source can give one. */
static int check_labels(const struct output *output)
{
    struct labels own =
        LABELS("io_type", "", "measure", "", "layer", "", "device", "", "file", "", "pid", "",
               "process", "", "backend_type", "", "object", "", "context", "", "part", "", "phase",
               "", "stream", "", "rate", "", "depth", "", "jobs", "", "block_size", "");
    struct labels labels = {0};
    int status = parse_labels(&output->labels, &labels);
    if (labels.size && !output->path)
        status = fail(EXIT_REFUSED, "--label needs --output, the file that is to have it");
    EACH_LABEL(label, labels) {
        if (!status && labels_get(own, label.name))
            status = refuse_label(labels, label.name);
        labels_add(&own, label.name, "");
    }
    labels_clear(&labels);
    labels_clear(&own);
    return status;
}

int output_check(struct output *output, const char *target)
{
    if (check_labels(output))
        return EXIT_REFUSED;
    if (output->path && !output->format_given)
        output->format = format_named_by(output->path, FORMAT_JSON);
    if (output->rows && !formats[output->format].write_rows)
        return fail(EXIT_REFUSED, "--rows goes with --format text, json or csv");
    const char *problem = output->path ? objection(output, target) : NULL;
    return problem ? fail(EXIT_REFUSED, "cannot save to %s: %s", output->path, problem) : EXIT_DONE;
}

iolat_ranges output_ranges(const struct output *output, int format, const struct result *result)
{
    if (output->ranges_given)
        return output->ranges;
    if (output->rows)
        return IOLAT_RANGES_PG;
    /* A clock's steps all fit in the first microsecond. */
    bool of_clock = formats[format].is_whole && same_text(result->command, "clock");
    return of_clock ? IOLAT_RANGES_NS : formats[format].ranges;
}

bool output_is_whole(const struct output *output)
{
    return formats[output->format].is_whole && !output->rows;
}

struct printing {
    const struct output *output;
    int format;
    const struct result *result;
};

static void print(FILE *out, const void *data)
{
    const struct printing *job = data;
    const struct format *format = &formats[job->format];
    iolat_ranges ranges = output_ranges(job->output, job->format, job->result);
    result_writer *write = job->output->rows ? format->write_rows : format->write;
    /* PostgreSQL's view has calls alone, and no column for the device. */
    struct result *calls = write == format->write_rows && !job->output->by_device
                               ? result_over_devices(job->result)
                               : NULL;
    /* It borrows all but its findings. */
    struct result shown = calls ? *calls : *job->result;
    shown.findings = format->is_whole ? findings_of(&shown) : (struct warnings){0};
    if (write == print_result && job->output->all_series)
        write = print_unfolded_result;
    write(out, &shown, ranges);
    shape_clear(&warnings_shape, &shown.findings);
    result_free(calls);
}

int output_print(const struct output *output, int format, const struct result *result, FILE *out)
{
    progress_clear();
    print(out, &(struct printing){output, format, result});
    return flush_output(out);
}

int flush_output(FILE *out)
{
    /* A reader that has seen enough, such as head, is no failure. */
    if ((fflush(out) == 0 && !ferror(out)) || errno == EPIPE)
        return EXIT_DONE;
    return fail(EXIT_ERROR, "cannot print the result: %s", strerror(errno));
}

const char *output_replace(const struct output *output, const struct result *result, bool durably)
{
    struct labels labels = {0};
    parse_labels(&output->labels, &labels);
    struct result *labelled = labels.size ? result_copy(result) : NULL;
    if (labelled)
        result_add_labels(labelled, labels);
    const char *problem =
        save_file(output->path, durably, print,
                  &(struct printing){output, output->format, labelled ? labelled : result});
    result_free(labelled);
    labels_clear(&labels);
    return problem;
}

int fail_to_save(const struct output *output, const char *problem)
{
    return fail(EXIT_ERROR, "cannot save to %s: %s", output->path, problem);
}
