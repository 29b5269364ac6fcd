/* Counting an operation that has ended, and telling of the slowest. */
#ifndef BPF_COUNT_H
#define BPF_COUNT_H

#include "files.h"

enum {
    SHARDS = 4,
    EINTR = 4
};

/* Races can only leave the floor too low, and so tell of too many. */
uint64_t slowest_ns[SLOWEST_KEPT];
static uint64_t slow_floor_ns;

static const struct bucket_row blank_row = {.min_ns = UINT64_MAX};

INLINE void widen(uint64_t *extreme, uint64_t ns, bool upward)
{
    for (int tries = 0; tries < 3; tries++) {
        uint64_t now = *(volatile uint64_t *)extreme;
        if (upward ? ns <= now : ns >= now)
            return;
        __sync_val_compare_and_swap(extreme, now, ns);
    }
}

/* Returns the row; NULL if the operation failed, or there was no room. */
OUTLINE struct bucket_row *count(struct begun *begun, uint64_t ns, int64_t result)
{
    struct key *key = &begun->key;
    if (!gate_is_open)
        return NULL;
    size_t index = result < 0 ? 0 : iolat_layout_index(TRACE_LAYOUT, (int64_t)ns);
    bool shared = key->layer == LAYER_CALL && !options.by_pid && !options.by_file && result >= 0;
    /* From 512 up are the kernel's own reasons to start a call again. */
    key->error = result <= -512 ? EINTR : result < 0 ? -result : 0;
    key->doubling = index >> ROW_BITS;
    key->shard = shared ? bpf_get_smp_processor_id() % SHARDS : 0;
    struct bucket_row *row = bpf_map_lookup_elem(&rows, key);
    if (!row) {
        note_file_system(begun->file, key->device);
        row = find_or_add(&rows, key, &blank_row);
    }
    if (!row) {
        lose(LOST_ROWS);
        return NULL;
    }
    if (ns < row->min_ns || ns > row->max_ns) {
        widen(&row->min_ns, ns, false);
        widen(&row->max_ns, ns, true);
    }
    __sync_fetch_and_add(&row->sum_ns, ns);
    if (result > 0)
        __sync_fetch_and_add(&row->bytes, result);
    __sync_fetch_and_add(&row->counts[index % ROW_BUCKETS], 1);
    return result < 0 ? NULL : row;
}

OUTLINE void count_sleep(struct bucket_row *row, const struct key *key, const struct sleep *sleep)
{
    struct sleep_key place = {sleep->stack, *key};
    uint64_t zero = 0;
    place.key.doubling = place.key.shard = 0;
    uint64_t *total = find_or_add(&sleeps, &place, &zero);
    if (total) {
        __sync_fetch_and_add(total, sleep->ns);
    } else {
        lose(LOST_CAUSES);
        __sync_fetch_and_add(&row->spans_ns[SPAN_OTHER], sleep->ns);
    }
}

OUTLINE void count_waits(struct bucket_row *row, const struct key *key,
                         const struct account *account)
{
    for (int span = 0; span < SPANS; span++)
        if (account->spans_ns[span])
            __sync_fetch_and_add(&row->spans_ns[span], account->spans_ns[span]);
    for (int i = 0; i < MOST_SLEEPS && account->sleeps[i].ns; i++)
        count_sleep(row, key, &account->sleeps[i]);
}

/* Puts a latency among the slowest, which are in order. Not static, so that it is verified once. */
__noinline int raise_floor(uint64_t ns);
__noinline int raise_floor(uint64_t ns)
{
    for (int i = 0; i < SLOWEST_KEPT; i++) {
        uint64_t kept = slowest_ns[i];
        if (kept < ns) {
            slowest_ns[i] = ns;
            ns = kept;
        }
    }
    slow_floor_ns = slowest_ns[SLOWEST_KEPT - 1];
    return 0;
}

OUTLINE void describe(struct notice *notice, const struct begun *begun, uint64_t ns,
                      enum notice_kind kind)
{
    notice->kind = kind;
    notice->key = begun->key;
    notice->began_ns = begun->began_ns;
    notice->latency_ns = ns;
    notice->offset = begun->offset;
    notice->size = begun->size;
    copy_path(notice, begun->file);
    note_file_system(begun->file, begun->key.device);
}

INLINE void describe_thread(struct notice *notice, struct task_struct *task,
                            const struct thread *thread)
{
    notice->account = thread->account;
    notice->pid = pid_of(task);
    notice->tid = visible_id(BPF_CORE_READ(task, thread_pid));
    BPF_CORE_READ_STR_INTO(&notice->process, task, group_leader, comm);
}

INLINE void describe_flight(struct notice *notice, const struct flight *flight)
{
    __builtin_memset(&notice->account, 0, sizeof notice->account);
    notice->account.spans_ns[SPAN_OTHER] = notice->latency_ns;
    notice->pid = flight->pid;
    notice->tid = flight->tid;
    __builtin_memcpy(notice->process, flight->process, NAME_SIZE);
}

/* A notice to finish and submit; NULL if there is no room. */
INLINE struct notice *tell_of_slow(const struct begun *begun, uint64_t ns)
{
    raise_floor(ns);
    struct notice *notice = bpf_ringbuf_reserve(&notices, sizeof *notice, 0);
    if (notice)
        describe(notice, begun, ns, NOTICE_SLOW);
    else
        lose(LOST_NOTICES);
    return notice;
}

/* Ends the current thread's call, or its fault. */
INLINE void finish(struct task_struct *task, struct thread *thread, uint64_t now_ns, int64_t result)
{
    struct begun *call = &thread->call;
    uint64_t ns = now_ns - call->began_ns;
    struct bucket_row *row = count(call, ns, result);
    if (row && thread->has_waited)
        count_waits(row, &call->key, &thread->account);
    if (ns > slow_floor_ns && gate_is_open) {
        struct file *file = call->file;
        if (result > 0)
            call->size = result;
        if (call->offset == AT_POSITION)
            call->offset = BPF_CORE_READ(file, f_pos) - (result > 0 ? result : 0);
        struct notice *notice = tell_of_slow(call, ns);
        if (notice) {
            describe_thread(notice, task, thread);
            bpf_ringbuf_submit(notice, BPF_RB_NO_WAKEUP);
        }
    }
    call->began_ns = 0;
}

/* Nothing is known of why such an operation took its time. */
OUTLINE void land(struct flight *flight, int64_t result)
{
    struct begun *begun = &flight->begun;
    uint64_t ns = bpf_ktime_get_ns() - begun->began_ns;
    struct bucket_row *row = count(begun, ns, result);
    if (row && begun->key.layer == LAYER_CALL)
        __sync_fetch_and_add(&row->spans_ns[SPAN_OTHER], ns);
    if (ns <= slow_floor_ns || !gate_is_open ||
        (begun->key.layer != LAYER_CALL && options.who != WHO_DEVICE))
        return;
    if (result > 0)
        begun->size = result;
    struct notice *notice = tell_of_slow(begun, ns);
    if (notice) {
        describe_flight(notice, flight);
        bpf_ringbuf_submit(notice, BPF_RB_NO_WAKEUP);
    }
}

/* One that is still there has ended unseen. */
OUTLINE void take_off(const struct flight_key *key, struct flight *flight)
{
    flight->begun.began_ns = bpf_ktime_get_ns();
    if (!bpf_map_update_elem(&flights, key, flight, BPF_NOEXIST))
        return;
    struct flight *old = bpf_map_lookup_elem(&flights, key);
    if (!old || old->begun.key.layer == LAYER_CALL)
        lose(old ? LOST_ENDS : LOST_FLIGHTS);
    if (old)
        *old = *flight;
}

#endif
