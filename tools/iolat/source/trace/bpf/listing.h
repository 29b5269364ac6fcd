/* What the command asks for: the operations in flight, and the names of a stack's frames. */
#ifndef BPF_LISTING_H
#define BPF_LISTING_H

#include "calls.h"
#include "waits.h"

enum {
    WORTH_LISTING_NS = 1000000
};

/* Only the command's one thread uses them. */
struct notice listed;
struct begun pending;

/* Whether a thread has slept in a call on storage since before it was first seen. */
INLINE bool has_slept_through(struct task_struct *task, const struct thread *thread)
{
    struct pt_regs *registers = (struct pt_regs *)bpf_task_pt_regs(task);
    enum call call = call_numbered(task, registers->orig_ax);
    if (!thread->first_seen_ns || thread->first_switches != task->nvcsw + task->nivcsw ||
        !task->__state || !call || call >= CALL_SUBMIT ||
        !read_call(task, call, arguments_in(registers), &pending))
        return false;
    pending.began_ns = thread->first_seen_ns;
    return !pending.has_stream || task->__state != TASK_INTERRUPTIBLE;
}

SEC("iter/task")
int list_calls(struct bpf_iter__task *context)
{
    struct task_struct *task = context->task;
    struct thread *thread = task ? thread_of(task) : NULL;
    if (!task || !thread || thread->is_ours || thread->waits_for_stream)
        return 0;
    pending = thread->call;
    bool began_before = !pending.began_ns;
    bool is_fault = !began_before && pending.key.type == TYPE_FAULT;
    bool busy;
    if (began_before && !has_slept_through(task, thread))
        return 0;
    uint64_t now_ns = bpf_ktime_get_ns();
    if (now_ns - pending.began_ns < WORTH_LISTING_NS ||
        (is_fault && (!(task->__state & TASK_UNINTERRUPTIBLE) || !is_in_fault(task) ||
                      !read_fault(task, &pending, &busy))))
        return 0;
    if (began_before || is_fault) {
        label_process(task, thread, &pending.key);
        label_file(&pending.key, pending.file);
    }

    struct file *file = pending.file;
    if (pending.key.type == TYPE_WRITE && BPF_CORE_READ(file, f_flags) & O_APPEND)
        pending.offset = UNKNOWN;
    else if (pending.offset == AT_POSITION)
        pending.offset = BPF_CORE_READ(file, f_pos);
    describe(&listed, &pending, now_ns - pending.began_ns,
             began_before ? NOTICE_ASLEEP : NOTICE_IN_FLIGHT);
    describe_thread(&listed, task, thread);
    if (began_before)
        add_sleep(&listed.account, stack_id(task, thread), listed.latency_ns);
    else if (thread->reclaiming_ns && thread->reclaiming_ns < now_ns)
        listed.account.spans_ns[SPAN_MEMORY] += now_ns - thread->reclaiming_ns;
    else if (thread->left_cpu_ns && thread->left_cpu_ns < now_ns)
        add_absence(&listed.account, task, thread, now_ns);
    /* It may have ended meanwhile. */
    if (began_before || thread->call.began_ns == pending.began_ns)
        bpf_seq_write(context->meta->seq, &listed, sizeof listed);
    return 0;
}

struct listing {
    int64_t oldest_ns;
    uint32_t count;
};

/* A request can end unseen: merged after a requeue, or while the kernel skips our hook. */
INLINE bool has_ended(const struct flight_key *key, const struct flight *flight)
{
    struct request *request = (struct request *)key->address;
    return flight->is_request && (!BPF_CORE_READ(request, ref.counter) ||
                                  BPF_CORE_READ(request, start_time_ns) != flight->queued_ns);
}

/* Past the most, only one that is older than all so far is listed. */
static long list_flight(void *map, const struct flight_key *key, const struct flight *flight,
                        struct listing *listing)
{
    pending = flight->begun;
    int64_t age_ns = (int64_t)(bpf_ktime_get_ns() - pending.began_ns);
    if (age_ns < WORTH_LISTING_NS || has_ended(key, flight) ||
        (listing->count >= MOST_LISTED && age_ns <= listing->oldest_ns) ||
        (flight->is_uring && !find_uring_file(&pending, (struct io_kiocb *)key->address)))
        return 0;
    struct notice *notice = bpf_ringbuf_reserve(&notices, sizeof *notice, 0);
    if (!notice)
        return 1;
    listing->count++;
    listing->oldest_ns = age_ns > listing->oldest_ns ? age_ns : listing->oldest_ns;
    describe(notice, &pending, age_ns, NOTICE_IN_FLIGHT);
    describe_flight(notice, flight);
    bpf_ringbuf_submit(notice, BPF_RB_NO_WAKEUP);
    return 0;
}

SEC("syscall")
int list_flights(void *context)
{
    struct listing listing = {0};
    bpf_for_each_map_elem(&flights, list_flight, &listing, 0);
    return 0;
}

/* It needs no /proc/kallsyms, which hides its addresses from most. */
SEC("syscall")
int name_symbol(struct symbol *symbol)
{
    static const char template[] = "%ps";
    char name[SYMBOL_SIZE] = {};
    __u64 address = symbol->address;
    bpf_snprintf(name, sizeof name, template, &address, sizeof address);
    __builtin_memcpy(symbol->name, name, sizeof name);
    return 0;
}

#endif
