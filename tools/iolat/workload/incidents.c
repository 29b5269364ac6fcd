#include "workload/incidents.h"

#include "util/units.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

/* Even an idle machine keeps a thread from its CPU for a moment now and then. */
#define WORTH_BLAMING_NS (10 * MS)

int64_t incidents_add_slow(struct incidents *incidents, const struct slow_op *op)
{
    struct slow_op *slowest = incidents->slowest;
    pthread_mutex_lock(&incidents->lock);
    for (int i = SLOWEST_KEPT - 1; i >= 0 && op->latency_ns > slowest[i].latency_ns; i--) {
        if (i + 1 < SLOWEST_KEPT)
            slowest[i + 1] = slowest[i];
        slowest[i] = *op;
    }
    int64_t to_beat_ns = slowest[SLOWEST_KEPT - 1].latency_ns;
    pthread_mutex_unlock(&incidents->lock);
    return to_beat_ns;
}

int64_t incidents_longest_ns(struct incidents *incidents)
{
    pthread_mutex_lock(&incidents->lock);
    int64_t longest_ns = incidents->slowest[0].latency_ns;
    pthread_mutex_unlock(&incidents->lock);
    return longest_ns;
}

void incidents_add_error(struct incidents *incidents, enum op_type type, int error)
{
    pthread_mutex_lock(&incidents->lock);
    incidents->errors[type][error < ERRNO_LIMIT ? error : EIO]++;
    pthread_mutex_unlock(&incidents->lock);
}

uint64_t incidents_errors(struct incidents *incidents, enum op_type type)
{
    uint64_t total = 0;
    pthread_mutex_lock(&incidents->lock);
    for (int error = 0; error < ERRNO_LIMIT; error++)
        total += incidents->errors[type][error];
    pthread_mutex_unlock(&incidents->lock);
    return total;
}

/* strerrorname_np is glibc's alone. */
static struct words errno_name(int error)
{
#define NAME(code) [code] = #code
    static const char *const names[ERRNO_LIMIT] = {
        NAME(EPERM),     NAME(EIO),        NAME(ENXIO),    NAME(EBADF),        NAME(EAGAIN),
        NAME(ENOMEM),    NAME(EACCES),     NAME(ENODEV),   NAME(EINVAL),       NAME(EFBIG),
        NAME(ENOSPC),    NAME(EROFS),      NAME(ENODATA),  NAME(ENOLINK),      NAME(EBADMSG),
        NAME(EILSEQ),    NAME(ESTALE),     NAME(EDQUOT),   NAME(EUCLEAN),      NAME(EREMOTEIO),
        NAME(ETIMEDOUT), NAME(EOPNOTSUPP), NAME(ENOTCONN), NAME(ECONNABORTED), NAME(ENOENT),
        NAME(EINTR),
    };
    struct words words;
    if (error < ERRNO_LIMIT && names[error])
        snprintf(words.text, sizeof words.text, "%s", names[error]);
    else
        snprintf(words.text, sizeof words.text, "errno %d", error);
    return words;
}

void incidents_report_errors(struct incidents *incidents, enum op_type type, struct result *result,
                             struct series *series)
{
    pthread_mutex_lock(&incidents->lock);
    for (int error = 0; error < ERRNO_LIMIT; error++) {
        uint64_t count = incidents->errors[type][error];
        if (!count)
            continue;
        series_add_errors(series, errno_name(error).text, count);
        result_warn(result, "io-errors", "%" PRIu64 " %s operation%s failed: %s.", count,
                    op_names[type], count == 1 ? "" : "s",
                    error == ENODATA ? "no data came; was the file truncated?" : strerror(error));
        if (result->status == RESULT_COMPLETE)
            result->status = RESULT_FAILED;
    }
    pthread_mutex_unlock(&incidents->lock);
}

/* Keeps the section sorted and short, also when it has the operations of earlier parts. */
static void insert_slow(struct result *result, json_t *entry)
{
    if (!json_object_get(result->sections, "slowest"))
        result_set(result, "slowest", json_array());
    json_t *list = json_object_get(result->sections, "slowest");
    json_array_insert_new(list, place_by_latency(list, SLOWEST_KEPT, entry), entry);
    json_array_remove(list, SLOWEST_KEPT);
}

static json_t *slow_op_json(const struct workload *workload, const struct slow_op *op,
                            int64_t paused_ns)
{
    json_t *entry =
        operation_json(workload, &op->flight, op->started_unix_ns, op->latency_ns, op->job);
    if (op->cpu_wait_ns >= 0)
        json_object_set_new(entry, "cpu_wait_ns", json_integer(op->cpu_wait_ns));
    if (paused_ns)
        json_object_set_new(entry, "paused_ns", json_integer(paused_ns));
    if (op->error)
        json_object_set_new(entry, "error", json_string(errno_name(op->error).text));
    if (op->in_warmup)
        json_object_set_new(entry, "warmup", json_true());
    return entry;
}

void tail_add(struct tail *tail, const iolat_hist *hist, bool is_response)
{
    if (is_response) {
        tail->longest_response_ns = max64(tail->longest_response_ns, hist_percentile(hist, 100));
        return;
    }
    int64_t median_ns = hist_percentile(hist, 50);
    int64_t from_ns = hist_percentile(hist, 99);
    double excess_ns = 0;
    iolat_range bucket;
    for (size_t cursor = 0; iolat_hist_next(hist, &cursor, &bucket);)
        if (bucket.high_ns > from_ns)
            excess_ns += (double)bucket.count * (double)max64(0, bucket.low_ns - median_ns);
    tail->excess_ns = fmax(tail->excess_ns, excess_ns);
}

void incidents_report_slowest(struct incidents *incidents, struct watchdog *dog, struct tail tail)
{
    int64_t most_lost_ns = 0;
    int64_t total_ns = 0;
    int64_t off_cpu_ns = 0;
    bool stalled = false;
    pthread_mutex_lock(&incidents->lock);
    for (int i = 0; i < SLOWEST_KEPT && incidents->slowest[i].latency_ns; i++) {
        const struct slow_op *op = &incidents->slowest[i];
        int64_t paused_ns = pauses_within(&dog->pauses, op->flight.started, op->latency_ns);
        /* A starved process shows as both, so the two are not added. */
        int64_t lost_ns = max64(op->cpu_wait_ns, paused_ns);
        insert_slow(dog->result, slow_op_json(dog->workload, op, paused_ns));
        total_ns += op->latency_ns;
        off_cpu_ns += lost_ns;
        most_lost_ns = max64(most_lost_ns, lost_ns);
        if (!stalled && op->latency_ns - lost_ns >= dog->workload->stall_ns) {
            stalled = true;
            result_warn(dog->result, "stall", "One %s stalled for %s%s, from %s.",
                        op_names[op->flight.type], time_words(op->latency_ns).text,
                        op->in_warmup ? " during the warm-up" : "",
                        date_words(op->started_unix_ns).text);
        }
    }
    pthread_mutex_unlock(&incidents->lock);
    /* Below the slowest few can lie a tail of the disk's own, or the backlog of a paced run. */
    bool explains_tail = (double)tail.off_cpu_ns > tail.excess_ns / 2 &&
                         most_lost_ns >= tail.longest_response_ns / 2;
    if (off_cpu_ns > total_ns / 2 && off_cpu_ns > WORTH_BLAMING_NS && explains_tail)
        result_warn(dog->result, "scheduler-tail",
                    "The tail is the scheduler's, not the disk's: for most of the time that the "
                    "slowest operations took, iolat was waiting for a CPU or was stopped.");
}
