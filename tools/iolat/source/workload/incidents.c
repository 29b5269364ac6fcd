#include "source/workload/incidents.h"

#include "util/units.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

/* Even an idle machine keeps a thread from its CPU for a moment now and then. */
#define WORTH_BLAMING_NS (10 * MS)
/* One such wait for the disk is part of the tail, whatever else is. */
#define LONG_WAIT_NS (100 * MS)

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

/* strerrorname_np is glibc's alone. */
void incidents_report_errors(struct incidents *incidents, enum op_type type, struct result *result,
                             struct series *series)
{
    pthread_mutex_lock(&incidents->lock);
    for (int error = 0; error < ERRNO_LIMIT; error++) {
        uint64_t count = incidents->errors[type][error];
        if (!count)
            continue;
        series_add_errors(series, errno_words(error).text, count);
        result_warn(result, "io-errors", "%" PRIu64 " %s operation%s failed: %s.", count,
                    op_names[type], count == 1 ? "" : "s",
                    error == ENODATA ? "no data came; was the file truncated?" : strerror(error));
        if (result->status == RESULT_COMPLETE)
            result->status = RESULT_FAILED;
    }
    pthread_mutex_unlock(&incidents->lock);
}

void tail_add(struct tail *tail, const iolat_hist *hist, bool is_response)
{
    if (is_response) {
        tail->longest_response_ns = max64(tail->longest_response_ns, dense_percentile(hist, 100));
        return;
    }
    int64_t median_ns = dense_percentile(hist, 50);
    int64_t from_ns = dense_percentile(hist, 99);
    double excess_ns = 0;
    iolat_range bucket;
    for (size_t cursor = 0; iolat_hist_next(hist, &cursor, &bucket);)
        if (bucket.high_ns > from_ns)
            excess_ns += (double)bucket.count * (double)max64(0, bucket.low_ns - median_ns);
    tail->excess_ns = fmax(tail->excess_ns, excess_ns);
}

void incidents_report_slowest(struct incidents *incidents, const struct workload *workload,
                              struct watchdog *dog, struct tail tail, struct result *result)
{
    int64_t most_lost_ns = 0;
    int64_t most_own_ns = 0;
    int64_t total_ns = 0;
    int64_t off_cpu_ns = 0;
    bool stalled = false;
    struct slow_op slowest[SLOWEST_KEPT];
    pthread_mutex_lock(&incidents->lock);
    memcpy(slowest, incidents->slowest, sizeof slowest);
    pthread_mutex_unlock(&incidents->lock);
    for (const struct slow_op *op = slowest; op < slowest + SLOWEST_KEPT && op->latency_ns; op++) {
        struct operation entry =
            watchdog_operation(dog, workload, &op->flight, op->latency_ns, op->job);
        entry.cpu_wait_ns = (struct whole){op->cpu_wait_ns >= 0, max64(op->cpu_wait_ns, 0)};
        entry.error = copy_text(op->error ? errno_words(op->error).text : NULL);
        entry.warmup = (struct flag){op->in_warmup, op->in_warmup};
        /* A starved process shows as both, so the two are not added. */
        int64_t lost_ns = max64(op->cpu_wait_ns, entry.paused_ns.value);
        total_ns += op->latency_ns;
        off_cpu_ns += lost_ns;
        most_lost_ns = max64(most_lost_ns, lost_ns);
        most_own_ns = max64(most_own_ns, op->latency_ns - lost_ns);
        if (!stalled && op->latency_ns - lost_ns >= workload->stall_ns) {
            stalled = true;
            result_warn(result, "stall", "A %s stalled for %s%s, from %s.",
                        op_names[op->flight.type], time_words(op->latency_ns).text,
                        op->in_warmup ? " during the warm-up" : "", entry.time);
        }
        operations_rank(&result->slowest, entry, SLOWEST_KEPT);
    }
    /* Below the slowest few can lie a tail of the disk's own, or the backlog of a paced run. */
    bool explains_tail = (double)tail.off_cpu_ns > tail.excess_ns / 2 &&
                         most_lost_ns >= tail.longest_response_ns / 2;
    explains_tail &= most_own_ns < max64(LONG_WAIT_NS, most_lost_ns / 10);
    /* Of the steps that find a sweep's capacity, only the rate is shown. */
    explains_tail &= !workload->swept || workload->step > 0;
    if (off_cpu_ns > total_ns / 2 && off_cpu_ns > WORTH_BLAMING_NS && explains_tail)
        result_warn(result, "scheduler-tail",
                    "The tail is the scheduler's, not the disk's: for most of the time that the "
                    "slowest operations took, iolat was waiting for a CPU or was stopped.");
}
