#include "format/fio_read.h"

#include "analyse/merge.h"
#include "format/fio_bins.h"
#include "format/fio_options.h"
#include "util/terminal.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A century: no sum of times in nanoseconds below can overflow. */
#define LONGEST_MS (INT64_C(100) * 365 * 86400 * 1000)

static const char *const directions[] = {"read", "write", "trim", "sync"};

struct import {
    const struct place *document;
    struct place jobs;
    bool label_jobs;
    bool label_hosts;
    const char *latency; /* the name of the last distribution of reads or writes */
};

bool is_fio_output(const json_t *document)
{
    return json_object_get(document, "fio version");
}

static const char *jobs_name(const json_t *document)
{
    return json_object_get(document, "client_stats") ? "client_stats" : "jobs";
}

static int64_t milliseconds(const json_t *object, const char *name)
{
    return (int64_t)fmax(0, fmin(get_number(object, name), (double)LONGEST_MS));
}

static int64_t printed_ms(const json_t *document)
{
    int64_t exact_ms = milliseconds(document, "timestamp_ms");
    return exact_ms ? exact_ms : min64(milliseconds(document, "timestamp") * 1000, LONGEST_MS);
}

static json_t *bins_of(json_t *job, const char *direction)
{
    struct place place = {.value = json_object_get(job, direction)};
    return json_object_get(fio_distribution(&place).value, "bins");
}

static bool job_contains(json_t *later, json_t *earlier)
{
    for (size_t i = 0; i < LENGTH(directions); i++) {
        json_t *later_bins = bins_of(later, directions[i]);
        json_t *earlier_bins = bins_of(earlier, directions[i]);
        const char *key;
        json_t *count;
        json_object_foreach(earlier_bins, key, count)
            if (get_integer(later_bins, key) < json_integer_value(count))
                return false;
    }
    return json_equal(json_object_get(later, "jobname"), json_object_get(earlier, "jobname"));
}

bool fio_supersedes(const json_t *later, const json_t *earlier)
{
    json_t *jobs = json_object_get(later, jobs_name(later));
    json_t *earlier_jobs = json_object_get(earlier, jobs_name(earlier));
    /* "elapsed" is in whole seconds since fio began. */
    int64_t passed_ms = printed_ms(later) - printed_ms(earlier);
    int64_t aged_s = milliseconds(json_array_get(jobs, 0), "elapsed") -
                     milliseconds(json_array_get(earlier_jobs, 0), "elapsed");
    bool same_run = is_fio_output(later) && is_fio_output(earlier) && passed_ms >= 0 &&
                    llabs(passed_ms - aged_s * 1000) < 2000 &&
                    json_array_size(jobs) == json_array_size(earlier_jobs);
    for (size_t i = 0; same_run && i < json_array_size(jobs); i++)
        same_run = job_contains(json_array_get(jobs, i), json_array_get(earlier_jobs, i));
    return same_run;
}

static int64_t runtime_ms(const json_t *job)
{
    int64_t longest_ms = 0;
    for (size_t i = 0; i < LENGTH(directions); i++)
        longest_ms =
            max64(longest_ms, milliseconds(json_object_get(job, directions[i]), "runtime"));
    return longest_ms;
}

/* A client prints its servers' total as one more job, and group_reporting can leave a blank one. */
static bool is_no_job(const json_t *job)
{
    const char *name = get_text(job, "jobname");
    return strcmp(name, "All clients") == 0 ||
           (json_is_object(job) && !name[0] && !runtime_ms(job) && !get_integer(job, "error"));
}

static bool had_operations(const json_t *direction)
{
    return get_integer(direction, "total_ios") > 0 || get_integer(direction, "io_bytes") > 0 ||
           get_integer(json_object_get(direction, "lat_ns"), "max") > 0;
}

static bool refuse_without_bins(const struct place *direction)
{
    refuse(direction, "it has no latency bins");
    hint("run fio with --output-format=json+, and without gtod_reduce or disable_clat");
    return false;
}

static struct labels labels_of(const struct import *import, const json_t *job, const char *io_type)
{
    const char *host = get_text(job, "hostname");
    return LABELS("io_type", io_type, "job", import->label_jobs ? get_text(job, "jobname") : NULL,
                  "host", import->label_hosts && host[0] ? host : NULL);
}

static bool read_direction(struct import *import, const struct place *direction,
                           const json_t *options, struct result *result)
{
    const json_t *job = direction->parent->value;
    bool is_sync = strcmp(direction->name, "sync") == 0;
    struct place distribution = fio_distribution(direction);
    if (!distribution.value && !had_operations(direction->value))
        return true;
    if (!distribution.value && is_sync && result->series.count) {
        result_warn(result, "fio-no-sync-bins", "fio kept no bins for syncs; they are left out.");
        return true;
    }
    /* A job whose first operation failed has counted it, but has no latency to show. */
    if (!distribution.value)
        return (get_integer(job, "error") && !get_integer(direction->value, "io_bytes")) ||
               refuse_without_bins(direction);

    struct hist *hist = fio_read_bins(&distribution);
    if (!hist)
        return false;
    const char *io_type = is_sync ? fio_sync_type(options) : direction->name;
    struct series *series = result_add_series(result, labels_of(import, job, io_type), hist);
    series->elapsed_ns =
        (is_sync ? runtime_ms(job) : milliseconds(direction->value, "runtime")) * MS;
    fio_describe(options, direction->value, &series->description);
    if (!is_sync)
        import->latency = distribution.name;
    /* Before io_kbytes came, with fio 2.21, io_bytes was in KiB. */
    int64_t bytes = max64(0, get_integer(direction->value, "io_bytes"));
    bool in_kib =
        fio_in_microseconds(&distribution) && !json_object_get(direction->value, "io_kbytes");
    series->bytes = (uint64_t)(in_kib ? min64(bytes, INT64_MAX / KIB) * KIB : bytes);
    if (fio_in_microseconds(&distribution) && hist->summary.count)
        result_warn(result, "fio-microseconds",
                    "This fio counted whole microseconds; each bin is placed at its middle.");
    return true;
}

static void read_failure(const json_t *job, struct result *result)
{
    int64_t error = get_integer(job, "error");
    int64_t skipped = get_integer(job, "total_err");
    if (error) {
        result->status = RESULT_FAILED;
        result_warn(result, "fio-error", "fio's job %s ended with error %lld (%s).",
                    get_text(job, "jobname"), (long long)error, strerror((int)error));
    }
    if (skipped > 0)
        result_warn(result, "fio-errors-skipped",
                    "fio's job %s went on after %lld errors, which are not counted here.",
                    get_text(job, "jobname"), (long long)skipped);
}

static bool read_job(struct import *import, const struct place *job, struct result *result)
{
    json_t *options = fio_options(import->document->value, job->value);
    bool good = require_type(job, JSON_OBJECT);
    if (good && json_object_get(job->value, "mixed") && !json_object_get(job->value, "read")) {
        good = refuse(job, "its reads and writes are mixed in one histogram");
        hint("run fio with unified_rw_reporting=none or both");
    }
    for (size_t i = 0; good && i < LENGTH(directions); i++) {
        struct place direction = member_of(job, directions[i]);
        good = read_direction(import, &direction, options, result);
    }
    read_failure(job->value, result);
    json_decref(options);
    return good;
}

/* A new group waits for the one before it, unless new_group alone made it. */
static bool waits_for_earlier(const json_t *jobs, size_t index)
{
    const json_t *job = json_array_get(jobs, index);
    const json_t *before = json_array_get(jobs, index - 1);
    const json_t *options = json_object_get(job, "job options");
    return index && get_integer(job, "groupid") > get_integer(before, "groupid") &&
           !json_object_get(job, "hostname") &&
           (!json_object_get(options, "new_group") || json_object_get(options, "stonewall"));
}

/* When each job started, to free. Before job_start came, with fio 3.36, it has to be worked out. */
static int64_t *start_times_ms(const struct import *import)
{
    const json_t *jobs = import->jobs.value;
    int64_t *starts_ms = must(calloc(json_array_size(jobs) + 1, sizeof *starts_ms));
    int64_t phase_ms = 0;
    int64_t end_ms = 0;
    for (size_t i = 0; i < json_array_size(jobs); i++) {
        phase_ms = waits_for_earlier(jobs, i) ? end_ms : phase_ms;
        starts_ms[i] = phase_ms;
        end_ms = min64(max64(end_ms, phase_ms + runtime_ms(json_array_get(jobs, i))), LONGEST_MS);
    }
    int64_t first_ms = max64(1, printed_ms(import->document->value) - end_ms);
    for (size_t i = 0; i < json_array_size(jobs); i++) {
        int64_t stated_ms = milliseconds(json_array_get(jobs, i), "job_start");
        starts_ms[i] = stated_ms ? stated_ms : first_ms + starts_ms[i];
    }
    return starts_ms;
}

static struct result *add_up_jobs(struct import *import)
{
    static const struct selection everything;
    struct merger *merger = merger_new(&everything, 0);
    int64_t *starts_ms = start_times_ms(import);
    bool good = true;
    for (size_t i = 0; good && i < json_array_size(import->jobs.value); i++) {
        struct place job = item_of(&import->jobs, i);
        if (is_no_job(job.value))
            continue;
        struct result *one = result_new();
        one->started_unix_ns = starts_ms[i] * MS;
        good = read_job(import, &job, one);
        const char *problem = good ? merger_add(merger, one) : NULL;
        good = problem ? refuse(&job, "%s", problem) : good;
        result_free(one);
    }
    free(starts_ms);
    struct result *result = merger_finish(merger, 0);
    if (good && (result->series.count || refuse(import->document, "fio measured nothing")))
        return result;
    result_free(result);
    return NULL;
}

/* One workload if all jobs have the same options, and else {"parts": one for each name}. */
static json_t *describe_workload(const struct import *import)
{
    const json_t *document = import->document->value;
    json_t *first = fio_options(document, json_array_get(import->jobs.value, 0));
    json_t *parts = must(json_object());
    bool alike = true;
    size_t index;
    json_t *job;
    json_array_foreach(import->jobs.value, index, job) {
        if (is_no_job(job))
            continue;
        json_t *options = fio_options(document, job);
        alike = alike && json_equal(options, first);
        json_object_set_new(parts, get_text(job, "jobname"), fio_workload(options));
        json_decref(options);
    }
    json_t *workload = alike || json_object_size(parts) < 2 ? fio_workload(first)
                                                            : json_pack("{sO}", "parts", parts);
    json_decref(parts);
    json_decref(first);
    return must(workload);
}

static bool check_size(const struct place *jobs)
{
    enum {
        MAX_JOBS = 4096, /* fio's own limit */
        MAX_GLOBAL_OPTIONS = 1000
    };
    struct place options = member_of(jobs->parent, "global options");
    if (json_object_size(options.value) > MAX_GLOBAL_OPTIONS)
        return refuse(&options, "there are more than %d", MAX_GLOBAL_OPTIONS);
    return json_array_size(jobs->value) <= MAX_JOBS ||
           refuse(jobs, "there are more than %d", MAX_JOBS);
}

struct result *read_fio_output(const struct place *document, const struct selection *selection)
{
    struct import import = {document, member_of(document, jobs_name(document->value)),
                            .label_hosts = selection_mentions(selection, "host"), .latency = ""};
    if (!require_type(&import.jobs, JSON_ARRAY) || !check_size(&import.jobs))
        return NULL;
    json_t *workload = describe_workload(&import);
    import.label_jobs = json_object_get(workload, "parts") || selection_mentions(selection, "job");
    struct result *result = add_up_jobs(&import);
    if (result) {
        /* The jobs were parts of one run, and no sum of runs. */
        shape_clear(&merged_shape, &result->merged);
        shape_from_json(&workload_shape, &result->workload, workload);
        result->workload.latency = copy_text(import.latency[0] == 'c' ? "clat" : "lat");
        result->command = copy_text("fio");
        result->environment.fio = copy_text(get_text(document->value, "fio version"));
        if (!printed_ms(document->value))
            result->started_unix_ns = 0;
    }
    json_decref(workload);
    return result;
}
