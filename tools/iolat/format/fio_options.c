#include "format/fio_options.h"

#include "format/fio_job.h"
#include "util/units.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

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
static json_t *number_or_text(const json_t *options, const char *text)
{
    static const char prefixes[] = "kmgtp";
    char *unit;
    double value = (double)strtoll(text, &unit, strncasecmp(text, "0x", 2) ? 10 : 16);
    const char *prefix = *unit ? strchr(prefixes, tolower(*unit & 0xff)) : NULL;
    const char *rest = unit + (prefix != NULL);
    /* Unless kb_base is 1000, fio has the two kinds of unit the wrong way round. */
    bool is_iec = prefix && strcasecmp(rest, "ib") == 0;
    bool is_binary = is_iec == same_text(get_text(options, "kb_base"), "1000");
    value *= pow(is_binary ? 1024 : 1000, prefix ? (double)(prefix - prefixes + 1) : 0);
    bool is_number = unit > text && (is_iec || !*rest || strcasecmp(rest, "b") == 0);
    return is_number && value >= 0 && value < 0x1p62 ? json_integer((json_int_t)value)
                                                     : json_text(text);
}

static const char *block_size(const json_t *options)
{
    return text_or(options, "bssplit", text_or(options, "bsrange", text_or(options, "bs", "4k")));
}

static const char *pattern(const json_t *options)
{
    return strstr(get_text(options, "rw"), "rand") ? "random" : "sequential";
}

/* The two options set one flag, so the later one holds. */
static bool is_direct(const json_t *options)
{
    bool direct = false;
    const char *name;
    json_t *value;
    json_object_foreach((json_t *)options, name, value)
        if (same_text(name, "direct") || same_text(name, "buffered"))
            direct = is_on(options, name) == same_text(name, "direct");
    return direct;
}

/* These have one operation in flight, unless other threads submit for them. */
static const char *depth(const json_t *options)
{
    static const char *const engines[] = {"sync", "psync", "pvsync", "pvsync2", "mmap"};
    for (size_t i = 0; i < LENGTH(engines); i++)
        if (same_text(text_or(options, "ioengine", "psync"), engines[i]) &&
            !same_text(get_text(options, "io_submit_mode"), "offload"))
            return "1";
    return text_or(options, "iodepth", "1");
}

bool fio_missed_the_disk(const json_t *options, double mean_ns)
{
    return same_text(get_text(options, "ioengine"), "null") ||
           (is_direct(options) && mean_ns > 0 && mean_ns < INSTANT_NS);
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

static void add_refinements(json_t *workload, const json_t *options)
{
    const char *mode = get_text(options, "rw");
    const char *method = sync_method(options);
    const char *spread = text_or(options, "random_distribution", "random");
    if (same_text(method, "fsync") || same_text(method, "fdatasync"))
        json_object_set_new(workload, "sync_every",
                            number_or_text(options, text_or(options, method, "1")));
    if (strstr(mode, "rw") || strstr(mode, "readwrite")) {
        long writes = strtol(text_or(options, "rwmixwrite", "50"), NULL, 10);
        json_object_set_new(workload, "read_percent",
                            json_object_get(options, "rwmixread")
                                ? number_or_text(options, get_text(options, "rwmixread"))
                                : json_integer(100 - writes % 101));
    }
    if (same_text(pattern(options), "random") && !same_text(spread, "random"))
        json_object_set_new(workload, "pattern", json_text(spread));
}

json_t *fio_workload(const json_t *options)
{
    if (!options)
        return must(json_object());
    const char *engine = text_or(options, "ioengine", "psync");
    json_t *workload = must(json_pack(
        "{so so so so ss ss ss}", "engine", json_text(strcmp(engine, "psync") ? engine : "sync"),
        "depth", number_or_text(options, depth(options)), "jobs",
        number_or_text(options, text_or(options, "numjobs", "1")), "block_size",
        number_or_text(options, block_size(options)), "pattern", pattern(options), "cache",
        is_direct(options) ? "direct" : "buffered", "sync", sync_method(options)));
    if (json_object_get(options, "rate_iops"))
        json_object_set_new(workload, "rate",
                            number_or_text(options, get_text(options, "rate_iops")));
    add_refinements(workload, options);
    if (json_object_get(options, "size"))
        json_object_set_new(workload, "size", number_or_text(options, get_text(options, "size")));
    return workload;
}

static bool fits_direction(const json_t *options, const json_t *job, const char *name)
{
    const json_t *direction = json_object_get(job, name);
    const char *mode = text_or(options, "rw", "read");
    bool is_mode = strstr(mode, name) || (strstr(mode, "rw") && !same_text(name, "trim")) ||
                   (same_text(name, "read") && json_object_get(options, "verify"));
    json_t *size = number_or_text(options, block_size(options));
    double expected = get_number(direction, "total_ios") * (double)json_integer_value(size);
    double bytes = get_number(direction, "io_kbytes") * KIB;
    json_decref(size);
    return (is_mode || !fio_had_operations(direction)) &&
           !(bytes > 0 && expected > 0 && (bytes < expected * 0.6 || bytes > expected / 0.6));
}

/* With group_reporting, fio prints the options of the last job for the operations of them all. */
static bool fits_job(const json_t *options, const json_t *job)
{
    double clones = fmax(1, strtod(get_text(options, "numjobs"), NULL));
    double runtime_ms = (double)fio_runtime_ms(job);
    const char *name = get_text(job, "jobname");
    bool has_others =
        (runtime_ms >= 100 && get_number(job, "job_runtime") > (clones + 0.25) * runtime_ms) ||
        !same_text(text_or(options, "name", name), name);
    /* That option is not always printed. Without it, only verifying adds time to a job's own. */
    bool may_be_group = is_on(options, "group_reporting") || !json_object_get(options, "verify");
    return !(has_others && may_be_group) && fits_direction(options, job, "read") &&
           fits_direction(options, job, "write") && fits_direction(options, job, "trim");
}

static json_t *stated_options(const json_t *document, const json_t *job)
{
    json_t *options = must(json_object());
    json_t *own = json_object_get(job, "job options");
    json_object_update(options, json_object_get(document, "global options"));
    json_object_del(options, "name");
    /* So that the job's own come last. */
    if (json_object_get(own, "direct") || json_object_get(own, "buffered")) {
        json_object_del(options, "direct");
        json_object_del(options, "buffered");
    }
    json_object_update(options, own);
    return options;
}

json_t *fio_options(const json_t *document, const json_t *job, bool *is_group)
{
    json_t *options = stated_options(document, job);
    bool fits = fits_job(options, job);
    bool is_stated = json_object_size(options);
    if (is_group)
        *is_group = is_stated && !fits;
    json_object_del(options, "name");
    if (is_stated && fits)
        return options;
    json_decref(options);
    return NULL;
}

void fio_describe(const json_t *options, struct texts *description)
{
    if (!options)
        return;
    json_t *size = number_or_text(options, block_size(options));
    struct words bytes = size_words(json_integer_value(size));
    APPEND(*description, format("%s %s", json_is_integer(size) ? bytes.text : block_size(options),
                                pattern(options)));
    APPEND(*description, format("fio %s%s", text_or(options, "ioengine", "psync"),
                                is_direct(options) ? ", O_DIRECT" : ""));
    json_decref(size);
}
