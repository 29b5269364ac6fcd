#include "format/fio_totals.h"

#include "format/fio_bins.h"

#include <stdlib.h>

/* Jobs that run side by side end within this of each other. Reports are further apart. */
#define LEAST_PROGRESS_MS 100

static json_t *bins_of(json_t *direction)
{
    return json_object_get(fio_distribution(&(struct place){.value = direction}).value, "bins");
}

static bool direction_contains(json_t *later, json_t *earlier)
{
    json_t *later_bins = bins_of(later);
    json_t *earlier_bins = bins_of(earlier);
    const char *key;
    json_t *count;
    json_object_foreach(earlier_bins, key, count)
        if (get_integer(later_bins, key) < json_integer_value(count))
            return false;
    const json_t *now = json_object_get(later, "lat_ns");
    const json_t *then = json_object_get(earlier, "lat_ns");
    return get_integer(later, "total_ios") >= get_integer(earlier, "total_ios") &&
           get_integer(now, "max") >= get_integer(then, "max") &&
           (get_integer(now, "min") <= get_integer(then, "min") || !get_integer(then, "max"));
}

static bool job_contains(const json_t *later, const json_t *earlier)
{
    for (size_t i = 0; i < LENGTH(fio_directions); i++)
        if (!direction_contains(json_object_get(later, fio_directions[i]),
                                json_object_get(earlier, fio_directions[i])))
            return false;
    return json_equal(json_object_get(later, "jobname"), json_object_get(earlier, "jobname"));
}

/*
 * A short run can contain the one before it by chance, if it has no bins. But then all of its own
 * time passed between the two outputs, and not only what the totals gained.
 */
static bool ran_after(const json_t *jobs, const json_t *earlier_jobs, int64_t passed_ms)
{
    int64_t runtime_ms = 0;
    bool has_bins = false;
    for (size_t i = 0; i < json_array_size(jobs); i++) {
        const json_t *job = json_array_get(jobs, i);
        runtime_ms = max64(runtime_ms, fio_runtime_ms(job));
        for (size_t j = 0; j < LENGTH(fio_directions); j++)
            has_bins |= bins_of(json_object_get(job, fio_directions[j])) != NULL;
    }
    const json_t *first = json_array_get(earlier_jobs, 0);
    bool was_short = fio_milliseconds(first, "elapsed") <= 3 && fio_runtime_ms(first);
    return !has_bins && was_short && (!passed_ms || passed_ms >= runtime_ms);
}

bool fio_supersedes(const json_t *later, const json_t *earlier)
{
    json_t *jobs = json_object_get(later, fio_jobs_name(later));
    json_t *earlier_jobs = json_object_get(earlier, fio_jobs_name(earlier));
    /* "elapsed" is in whole seconds since fio began. */
    int64_t passed_ms = fio_printed_ms(later) - fio_printed_ms(earlier);
    int64_t aged_s = fio_milliseconds(json_array_get(jobs, 0), "elapsed") -
                     fio_milliseconds(json_array_get(earlier_jobs, 0), "elapsed");
    bool same_run = is_fio_output(later) && is_fio_output(earlier) && passed_ms >= 0 &&
                    llabs(passed_ms - aged_s * 1000) < 2000 &&
                    json_array_size(jobs) == json_array_size(earlier_jobs) &&
                    !ran_after(jobs, earlier_jobs, passed_ms);
    for (size_t i = 0; same_run && i < json_array_size(jobs); i++)
        same_run = job_contains(json_array_get(jobs, i), json_array_get(earlier_jobs, i));
    return same_run;
}

/* Whether a server's jobs are reports of so many each, with nothing to mark where one ends. */
static bool are_reports_of(const json_t *jobs, size_t size)
{
    bool progressed = false;
    for (size_t i = size; i < json_array_size(jobs); i++) {
        const json_t *job = json_array_get(jobs, i);
        const json_t *earlier = json_array_get(jobs, i - size);
        if (!job_contains(job, earlier) ||
            get_integer(job, "groupid") != get_integer(earlier, "groupid"))
            return false;
        progressed |= fio_runtime_ms(job) - fio_runtime_ms(json_array_get(jobs, i % size)) >=
                      LEAST_PROGRESS_MS;
    }
    return progressed;
}

json_t *fio_last_reports(const json_t *jobs)
{
    json_t *servers = must(json_object());
    size_t index;
    json_t *job;
    json_array_foreach(jobs, index, job) {
        char *server =
            format("%s:%lld", get_text(job, "hostname"), (long long)get_integer(job, "port"));
        if (!json_object_get(servers, server))
            json_object_set_new(servers, server, json_array());
        if (!fio_is_no_job(job))
            json_array_append(json_object_get(servers, server), job);
        free(server);
    }
    json_t *last = must(json_array());
    const char *server;
    json_t *reported;
    json_object_foreach(servers, server, reported) {
        size_t count = json_array_size(reported);
        size_t size = count > 0;
        while (size < count && (count % size || !are_reports_of(reported, size)))
            size++;
        for (size_t i = count - size; i < count; i++)
            json_array_append(last, json_array_get(reported, i));
    }
    json_decref(servers);
    return last;
}
