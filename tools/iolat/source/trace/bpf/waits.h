/* Where the time of a call goes: on a CPU, waiting for one, or asleep, and then with which stack.
 */
#ifndef BPF_WAITS_H
#define BPF_WAITS_H

#include "count.h"

enum {
    /* A shorter wait for I/O is the device's, and not worth the microseconds that a stack takes. */
    WORTH_A_STACK_NS = 500000,
    CONTENDED_SPIN = 1 << 0 /* LCB_F_SPIN */
};

/* A thread that is in a system call, or was interrupted, has left its last fault behind. */
INLINE bool is_in_fault(struct task_struct *task)
{
    struct pt_regs *registers = (struct pt_regs *)bpf_task_pt_regs(task);
    return registers->orig_ax == (unsigned long)-1;
}

INLINE struct thread *busy_thread(struct task_struct *task)
{
    struct thread *thread = thread_of(task);
    return thread && thread->call.began_ns ? thread : NULL;
}

/* Of a task that is not running. 0 if there is no room for it. */
OUTLINE uint64_t stack_id(struct task_struct *task, const struct thread *thread)
{
    struct stack stack = {};
    uint64_t id = 0;
    bpf_get_task_stack(task, &stack, sizeof stack, 0);
    for (int i = 0; i < MOST_FRAMES; i++)
        id = (id ^ id >> 29 ^ stack.frames[i]) * 0x9e3779b97f4a7c15;
    id = (id | 4) & ~(uint64_t)(SLEPT_FOR_IO | SLEPT_FOR_LOCK);
    id |= BPF_CORE_READ_BITFIELD_PROBED(task, in_iowait) * SLEPT_FOR_IO |
          (thread->lock ? SLEPT_FOR_LOCK : 0);
    if (find_or_add(&stacks, &id, &stack))
        return id;
    lose(LOST_CAUSES);
    return 0;
}

/* Past the most kinds of sleep, the shortest loses its stack. */
OUTLINE void add_sleep(struct account *account, uint64_t stack, uint64_t ns)
{
    struct sleep *shortest = account->sleeps;
    for (int i = 0; i < MOST_SLEEPS && stack; i++) {
        struct sleep *sleep = &account->sleeps[i];
        if (sleep->stack == stack || !sleep->ns) {
            *sleep = (struct sleep){stack, sleep->ns + ns};
            return;
        }
        shortest = sleep->ns < shortest->ns ? sleep : shortest;
    }
    if (stack && shortest->ns < ns) {
        account->spans_ns[SPAN_OTHER] += shortest->ns;
        *shortest = (struct sleep){stack, ns};
    } else {
        account->spans_ns[SPAN_OTHER] += ns;
    }
}

INLINE void *io_cgroup_of(struct task_struct *task)
{
    void *group = NULL;
    char *groups =
        (char *)BPF_CORE_READ(task, cgroups) + bpf_core_field_offset(struct css_set, subsys);
    if (bpf_core_enum_value_exists(enum cgroup_subsys_id, io_cgrp_id))
        bpf_probe_read_kernel(&group, sizeof group,
                              (void **)groups +
                                  bpf_core_enum_value(enum cgroup_subsys_id, io_cgrp_id));
    return group;
}

/* Adds the time since the thread left its CPU. */
OUTLINE void add_absence(struct account *account, struct task_struct *task,
                         const struct thread *thread, uint64_t now_ns)
{
    uint64_t from_ns = thread->left_cpu_ns;
    uint64_t woken_ns = thread->woken_ns && thread->woken_ns < now_ns ? thread->woken_ns : now_ns;
    woken_ns = woken_ns < from_ns ? from_ns : woken_ns;
    account->spans_ns[SPAN_RUN_QUEUE] += now_ns - woken_ns;
    bool for_io = BPF_CORE_READ_BITFIELD_PROBED(task, in_iowait);
    if (woken_ns == from_ns || (for_io && woken_ns - from_ns < WORTH_A_STACK_NS)) {
        account->spans_ns[SPAN_DEVICE] += woken_ns - from_ns;
        return;
    }
    /* Until its control group's throttle let go of an I/O, the device did not have it. */
    void *group = for_io ? io_cgroup_of(task) : NULL;
    uint64_t *released = group ? bpf_map_lookup_elem(&releases, &group) : NULL;
    uint64_t released_ns = released ? *released : 0;
    if (released_ns > from_ns && released_ns < woken_ns) {
        account->spans_ns[SPAN_THROTTLE] += released_ns - from_ns;
        from_ns = released_ns;
    }
    add_sleep(account, stack_id(task, thread), woken_ns - from_ns);
}

SEC("tp_btf/sched_switch")
int on_switch(uint64_t *context)
{
    struct task_struct *leaving = (struct task_struct *)context[1];
    struct task_struct *coming = (struct task_struct *)context[2];
    struct thread *out = busy_thread(leaving);
    struct thread *in = busy_thread(coming);
    if (out && out->call.key.type == TYPE_FAULT && !is_in_fault(leaving)) {
        out->call.began_ns = 0;
        out = NULL;
    }
    if (!out && !in)
        return 0;
    uint64_t now_ns = bpf_ktime_get_ns();
    if (out && !out->reclaiming_ns) {
        bool can_run = (uint8_t)context[0] || !(uint32_t)context[3];
        out->left_cpu_ns = now_ns;
        out->waits_for_stream =
            out->call.has_stream && !can_run && (uint32_t)context[3] == TASK_INTERRUPTIBLE;
        out->woken_ns = can_run ? now_ns : 0;
    }
    if (in && in->left_cpu_ns) {
        /* That is no time of storage's. */
        if (in->waits_for_stream)
            in->call.began_ns += now_ns - in->left_cpu_ns;
        else
            add_absence(&in->account, coming, in, now_ns);
        in->waits_for_stream = false;
        in->has_waited = true;
        in->left_cpu_ns = 0;
    }
    return 0;
}

SEC("tp_btf/sched_waking")
int on_waking(uint64_t *context)
{
    struct thread *thread = thread_of((struct task_struct *)context[0]);
    if (thread && thread->left_cpu_ns && !thread->woken_ns)
        thread->woken_ns = bpf_ktime_get_ns();
    return 0;
}

/* A stack leaves out the frames of a lock's own code. */
SEC("tp_btf/contention_begin")
int lock_begin(uint64_t *context)
{
    uint32_t flags = context[1];
    struct thread *thread = flags & CONTENDED_SPIN ? NULL : busy_thread(bpf_get_current_task_btf());
    if (thread)
        thread->lock = context[0];
    return 0;
}

SEC("tp_btf/contention_end")
int lock_end(uint64_t *context)
{
    struct thread *thread = thread_of(bpf_get_current_task_btf());
    if (thread && thread->lock == context[0])
        thread->lock = 0;
    return 0;
}

/* Reclaim is mostly work on a CPU. All of its time is memory's. */
#define HOOK_RECLAIM(name)                                               \
    SEC("tp_btf/mm_vmscan_" #name "_reclaim_begin")                      \
    int name##_begin(void *context)                                      \
    {                                                                    \
        struct thread *thread = busy_thread(bpf_get_current_task_btf()); \
        if (thread)                                                      \
            thread->reclaiming_ns = bpf_ktime_get_ns();                  \
        return 0;                                                        \
    }                                                                    \
    SEC("tp_btf/mm_vmscan_" #name "_reclaim_end")                        \
    int name##_end(void *context)                                        \
    {                                                                    \
        return end_reclaim(thread_of(bpf_get_current_task_btf()));       \
    }

INLINE int end_reclaim(struct thread *thread)
{
    if (thread && thread->reclaiming_ns) {
        thread->account.spans_ns[SPAN_MEMORY] += bpf_ktime_get_ns() - thread->reclaiming_ns;
        thread->has_waited = true;
        thread->reclaiming_ns = 0;
    }
    return 0;
}

HOOK_RECLAIM(direct)
HOOK_RECLAIM(memcg)

#endif
