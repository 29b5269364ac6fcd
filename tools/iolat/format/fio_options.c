#include "format/fio_options.h"

#include "util/units.h"

#include <stdlib.h>
#include <string.h>

json_t *fio_options(const json_t *document, const json_t *job)
{
    json_t *options = must(json_object());
    json_object_update(options, json_object_get(document, "global options"));
    json_object_update(options, json_object_get(job, "job options"));
    json_object_del(options, "name");
    return options;
}

/* fio gives every option as a string, and one that stands alone as "". */
static bool is_on(const json_t *options, const char *name)
{
    return json_object_get(options, name) && strcmp(get_text(options, name), "0") != 0;
}

static const char *text_or(const json_t *options, const char *name, const char *usual)
{
    return get_text(options, name)[0] ? get_text(options, name) : usual;
}

/* A number where the text is one; a range or a list stays text. */
static json_t *number_or_text(const char *text)
{
    long double value = 0;
    bool is_number = !parse_quantity(text, QUANTITY_SIZE, &value) && value >= 0 && value < 0x1p62L;
    return is_number ? json_integer((json_int_t)value) : json_text(text);
}

static const char *block_size(const json_t *options)
{
    return text_or(options, "bssplit", text_or(options, "bsrange", text_or(options, "bs", "4k")));
}

static const char *pattern(const json_t *options)
{
    return strncmp(get_text(options, "rw"), "rand", 4) == 0 ? "random" : "sequential";
}

static bool is_direct(const json_t *options)
{
    return is_on(options, "direct") || strcmp(get_text(options, "buffered"), "0") == 0;
}

static const char *sync_method(const json_t *options)
{
    if (is_on(options, "fdatasync"))
        return "fdatasync";
    if (is_on(options, "fsync"))
        return "fsync";
    if (!is_on(options, "sync") || strcmp(get_text(options, "sync"), "none") == 0)
        return "none";
    return strcmp(get_text(options, "sync"), "dsync") == 0 ? "dsync" : "osync";
}

const char *fio_sync_type(const json_t *options)
{
    bool flushes = is_on(options, "fsync") || is_on(options, "fdatasync");
    return is_on(options, "sync_file_range") && !flushes ? "writeback" : "fsync";
}

json_t *fio_workload(const json_t *options)
{
    const char *engine = text_or(options, "ioengine", "psync");
    json_t *workload = must(json_pack(
        "{so so so so ss ss ss}", "engine", json_text(strcmp(engine, "psync") ? engine : "sync"),
        "depth", number_or_text(text_or(options, "iodepth", "1")), "jobs",
        number_or_text(text_or(options, "numjobs", "1")), "block_size",
        number_or_text(block_size(options)), "pattern", pattern(options), "cache",
        is_direct(options) ? "direct" : "buffered", "sync", sync_method(options)));
    if (json_object_get(options, "rate_iops"))
        json_object_set_new(workload, "rate", number_or_text(get_text(options, "rate_iops")));
    if (json_object_get(options, "size"))
        json_object_set_new(workload, "size", number_or_text(get_text(options, "size")));
    return workload;
}

/* With group_reporting, fio prints the options of the last job for the operations of them all. */
static bool contradicts(const json_t *direction, int64_t block_bytes)
{
    double expected = get_number(direction, "total_ios") * (double)block_bytes;
    double bytes = get_number(direction, "io_kbytes") * KIB;
    return bytes > 0 && expected > 0 && (bytes < expected * 0.6 || bytes > expected / 0.6);
}

void fio_describe(const json_t *options, const json_t *direction, struct texts *description)
{
    json_t *size = number_or_text(block_size(options));
    struct words bytes = size_words(json_integer_value(size));
    char *parts[] = {
        format("%s %s", json_is_integer(size) ? bytes.text : block_size(options), pattern(options)),
        format("fio %s%s", text_or(options, "ioengine", "psync"),
               is_direct(options) ? ", O_DIRECT" : ""),
    };
    for (size_t i = 0; i < LENGTH(parts); i++) {
        if (!contradicts(direction, json_integer_value(size)))
            APPEND(*description, copy_text(parts[i]));
        free(parts[i]);
    }
    json_decref(size);
}
