#include "format/fio_read.h"

#include "analyse/merge.h"
#include "format/fio_bins.h"
#include "format/fio_digest.h"
#include "format/fio_options.h"
#include "format/fio_totals.h"
#include "util/terminal.h"
#include "util/units.h"

#include <stdlib.h>
#include <string.h>

/* Shares of the latency in submission, from which clat is no fair account of it, and no account. */
#define NOTABLE_SUBMISSION 0.25
#define MOST_SUBMISSION 0.5

struct import {
    const struct place *document;
    struct place jobs;
    bool label_jobs;
    bool label_hosts;
    bool has_latency[2]; /* of reads or writes: from submission, and from issue */
};

static struct labels labels_of(const struct import *import, const json_t *job, const char *io_type)
{
    const char *host = get_text(job, "hostname");
    return LABELS("io_type", io_type, "job", import->label_jobs ? get_text(job, "jobname") : NULL,
                  "host", import->label_hosts && host[0] ? host : NULL);
}

/* Returns the name of the figures that it took, or NULL after saying what is wrong. */
static const char *read_latency(const struct place *direction, struct series *series,
                                struct result *result)
{
    double submission = fio_submission_share(direction);
    struct place figures = fio_distribution(direction);
    bool misleads = submission > MOST_SUBMISSION && !same_text(figures.name, "lat_ns") &&
                    !same_text(fio_figures(direction, true).name, figures.name);
    if (!figures.value || misleads) {
        figures = fio_figures(direction, submission > MOST_SUBMISSION);
        if (!(series->digest = fio_read_digest(&figures)))
            return NULL;
        if (submission > MOST_SUBMISSION && !json_object_get(figures.value, "percentile"))
            result_warn(result, "fio-total-latency",
                        "Most of the wait was in submission, which fio's percentiles leave out. "
                        "These figures include it. For whole ones, use --lat_percentiles=1.");
    } else {
        struct hist *hist = fio_read_bins(&figures);
        if (!hist)
            return NULL;
        free(series->hist);
        series->hist = hist;
        if (fio_in_microseconds(&figures) && hist->summary.count)
            result_warn(result, "fio-microseconds",
                        "This fio counted whole microseconds; each bin is placed at its middle.");
    }
    if (figures.name[0] == 'c' && submission > NOTABLE_SUBMISSION)
        result_warn(result, "fio-submission",
                    "Over a quarter of the wait was in submission, which these figures leave out. "
                    "With --lat_percentiles=1, fio includes it.");
    return figures.name;
}

/* Before io_kbytes came, with fio 2.21, io_bytes was in KiB. */
static uint64_t bytes_of(const json_t *direction)
{
    int64_t bytes = max64(0, get_integer(direction, "io_bytes"));
    bool in_kib = json_object_get(direction, "clat") && !json_object_get(direction, "io_kbytes");
    return (uint64_t)(in_kib ? min64(bytes, INT64_MAX / KIB) * KIB : bytes);
}

static bool read_direction(struct import *import, const struct place *direction,
                           const json_t *options, struct result *result)
{
    const json_t *job = direction->parent->value;
    bool is_sync = strcmp(direction->name, "sync") == 0;
    bool is_timed = fio_distribution(direction).value || fio_figures(direction, false).value;
    /* A job whose first operation failed has counted it, but has no latency to show. */
    bool failed = get_integer(job, "error") && !is_sync && !bytes_of(direction->value);
    if (!is_timed && !fio_had_operations(direction->value))
        return true;
    if (!is_timed && !failed) {
        result_warn(result, "fio-untimed",
                    "fio did not time the %ss of its job %s; they are left out.", direction->name,
                    get_text(job, "jobname"));
        return true;
    }
    const char *io_type = is_sync ? fio_sync_type(options) : direction->name;
    struct series *series =
        result_add_series(result, labels_of(import, job, io_type), hist_empty(FIO_LAYOUT));
    series->elapsed_ns =
        (is_sync ? fio_runtime_ms(job) : fio_milliseconds(direction->value, "runtime")) * MS;
    series->bytes = bytes_of(direction->value);
    fio_describe(options, &series->description);
    if (!is_sync && fio_missed_the_disk(
                        options, get_number(json_object_get(direction->value, "lat_ns"), "mean")))
        result_warn(result, "served-from-cache",
                    "fio's job %s did not measure a disk: its %ss cannot have reached a device.",
                    get_text(job, "jobname"), direction->name);
    const char *latency = is_timed ? read_latency(direction, series, result) : "";
    if (latency && is_timed && !is_sync)
        import->has_latency[latency[0] == 'c'] = true;
    return latency;
}

/* fio counts errors for a whole job, and names only the first. */
static void read_failure(const json_t *job, struct result *result)
{
    int64_t error = get_integer(job, "error");
    int64_t skipped = max64(0, get_integer(job, "total_err"));
    int64_t first = error ? error : get_integer(job, "first_error");
    bool is_placed = result->series.count == 1 && first && (error || skipped);
    if (is_placed) {
        series_add_errors(result->series.items[0], errno_words((int)first).text, 1);
        result->series.items[0]->errors = (uint64_t)max64(1, skipped);
    }
    if (error) {
        result->status = RESULT_FAILED;
        result_warn(result, "fio-error", "fio's job %s ended with error %lld, %s (%s).",
                    get_text(job, "jobname"), (long long)error, errno_words((int)error).text,
                    strerror((int)error));
    }
    if (skipped)
        result_warn(result, "fio-errors-skipped", "fio's job %s went on after %lld errors%s.",
                    get_text(job, "jobname"), (long long)skipped,
                    is_placed ? "" : ", which are not counted here");
}

static bool read_job(struct import *import, const struct place *job, struct result *result)
{
    bool is_group;
    json_t *options = fio_options(import->document->value, job->value, &is_group);
    if (is_group)
        result_warn(result, "fio-group",
                    "The workload of %s is not known. Its operations do not fit its options, as "
                    "happens where fio prints only the last job's for a group.",
                    get_text(job->value, "jobname"));
    bool good = require_type(job, JSON_OBJECT);
    if (good && json_object_get(job->value, "mixed") && !json_object_get(job->value, "read")) {
        good = refuse(job, "its reads and writes are mixed in one histogram");
        hint("run fio with unified_rw_reporting=none or both");
    }
    for (size_t i = 0; good && i < LENGTH(fio_directions); i++) {
        struct place direction = member_of(job, fio_directions[i]);
        good = read_direction(import, &direction, options, result);
    }
    read_failure(job->value, result);
    json_decref(options);
    return good;
}

/*
 * A new group waits for the one before it, unless new_group alone made it. fio does not always
 * print that option, but then the run may have been too short for a wait.
 */
static bool waits_for_earlier(const json_t *jobs, size_t index, int64_t earlier_end_ms)
{
    const json_t *job = json_array_get(jobs, index);
    const json_t *before = json_array_get(jobs, index - 1);
    const json_t *options = json_object_get(job, "job options");
    int64_t whole_run_ms = fio_milliseconds(job, "elapsed") * 1000;
    if (whole_run_ms && earlier_end_ms + fio_runtime_ms(job) > whole_run_ms &&
        !json_object_get(options, "stonewall"))
        return false;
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
        phase_ms = waits_for_earlier(jobs, i, end_ms) ? end_ms : phase_ms;
        starts_ms[i] = phase_ms;
        end_ms = min64(max64(end_ms, phase_ms + fio_runtime_ms(json_array_get(jobs, i))),
                       FIO_LONGEST_MS);
    }
    int64_t first_ms = max64(1, fio_printed_ms(import->document->value) - end_ms);
    for (size_t i = 0; i < json_array_size(jobs); i++) {
        int64_t stated_ms = fio_milliseconds(json_array_get(jobs, i), "job_start");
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
        if (fio_is_no_job(job.value))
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
    if (good && (result->series.count || result->status == RESULT_FAILED))
        return result;
    if (good)
        refuse(import->document, "fio timed nothing");
    if (good && result->warnings.count)
        hint("run fio without gtod_reduce and disable_lat");
    result_free(result);
    return NULL;
}

/* One workload if all jobs have the same options, and else {"parts": one for each name}. */
static json_t *describe_workload(const struct import *import)
{
    const json_t *document = import->document->value;
    json_t *first = fio_options(document, json_array_get(import->jobs.value, 0), NULL);
    json_t *parts = must(json_object());
    bool alike = true;
    size_t index;
    json_t *job;
    json_array_foreach(import->jobs.value, index, job) {
        if (fio_is_no_job(job))
            continue;
        json_t *options = fio_options(document, job, NULL);
        alike = alike && (options == first || json_equal(options, first));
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

static struct result *read_jobs(struct import *import, const struct selection *selection)
{
    json_t *workload = describe_workload(import);
    import->label_jobs = json_object_get(workload, "parts") || selection_mentions(selection, "job");
    struct result *result = add_up_jobs(import);
    if (result) {
        /* The jobs were parts of one run, and no sum of runs. */
        shape_clear(&merged_shape, &result->merged);
        shape_from_json(&workload_shape, &result->workload, workload);
        if (import->has_latency[0] != import->has_latency[1])
            result->workload.latency = copy_text(import->has_latency[0] ? "lat" : "clat");
        result->command = copy_text("fio");
        result->environment.fio = copy_text(get_text(import->document->value, "fio version"));
        if (!fio_printed_ms(import->document->value))
            result->started_unix_ns = 0;
    }
    json_decref(workload);
    return result;
}

struct result *read_fio_output(const struct place *document, const struct selection *selection)
{
    struct import import = {document, member_of(document, fio_jobs_name(document->value)),
                            .label_hosts = selection_mentions(selection, "host")};
    if (!require_type(&import.jobs, JSON_ARRAY))
        return NULL;
    import.jobs.value = same_text(import.jobs.name, "jobs") ? json_incref(import.jobs.value)
                                                            : fio_last_reports(import.jobs.value);
    struct result *result = check_size(&import.jobs) ? read_jobs(&import, selection) : NULL;
    json_decref(import.jobs.value);
    return result;
}
