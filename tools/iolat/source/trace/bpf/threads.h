/* Who is traced. A thread that is has a struct thread. */
#ifndef BPF_THREADS_H
#define BPF_THREADS_H

#include "maps.h"

/* iolat's own process, and its pid namespace. */
static int own_tgid;
static uint32_t own_level;
static void *own_namespace;

INLINE struct upid *number_at_own_level(struct pid *pid)
{
    return (struct upid *)((char *)pid + bpf_core_field_offset(struct pid, numbers) +
                           own_level * bpf_core_type_size(struct upid));
}

OUTLINE uint32_t visible_id(struct pid *pid)
{
    struct upid *number = number_at_own_level(pid);
    bool visible =
        BPF_CORE_READ(pid, level) >= own_level && BPF_CORE_READ(number, ns) == own_namespace;
    return visible ? BPF_CORE_READ(number, nr) : 0;
}

INLINE uint32_t pid_of(struct task_struct *task)
{
    return visible_id(BPF_CORE_READ(task, group_leader, thread_pid));
}

/* For any task on the machine, so it is quick for those that no BPF program has marked. */
INLINE struct thread *thread_of(struct task_struct *task)
{
    return task->bpf_storage ? bpf_task_storage_get(&threads, task, NULL, 0) : NULL;
}

INLINE struct thread *adopt(struct task_struct *task)
{
    struct thread *thread =
        bpf_task_storage_get(&threads, task, NULL, BPF_LOCAL_STORAGE_GET_F_CREATE);
    if (!thread) {
        lose(LOST_THREADS);
        return NULL;
    }
    thread->is_ours = task->tgid == own_tgid;
    if (options.who == WHO_PROCESSES && !thread->is_counted && !thread->is_ours) {
        thread->is_counted = true;
        __sync_fetch_and_add(&tallies.threads, 1);
    }
    return thread;
}

/* NULL unless the current thread is traced. */
INLINE struct thread *traced_thread(struct task_struct *task)
{
    if (!gate_is_open ||
        (options.who == WHO_CGROUP && bpf_current_task_under_cgroup(&chosen_cgroup, 0) != 1))
        return NULL;
    struct thread *thread = thread_of(task);
    if (!thread && options.who != WHO_PROCESSES)
        thread = adopt(task);
    return thread && !thread->is_ours ? thread : NULL;
}

/* Notes what only an exec changes, and asks the command about an executable named postgres. */
OUTLINE void learn_program(struct task_struct *task, struct thread *thread)
{
    char name[NAME_SIZE] = {};
    struct postgres unknown = {};
    struct inode *executable = BPF_CORE_READ(task, mm, exe_file, f_inode);
    bpf_probe_read_kernel_str(name, sizeof name,
                              BPF_CORE_READ(task, mm, exe_file, f_path.dentry, d_name.name));
    thread->exec_id = task->self_exec_id + 1;
    thread->pid = pid_of(task);
    thread->tid = visible_id(BPF_CORE_READ(task, thread_pid));
    thread->postgres = unknown;
    thread->program = 0;
    if (!STARTS_WITH(name, "postgres\0"))
        return;
    uint64_t id =
        BPF_CORE_READ(executable, i_ino) ^ (uint64_t)BPF_CORE_READ(executable, i_sb, s_dev) << 32;
    thread->program = id;
    if (bpf_map_lookup_elem(&programs, &id))
        return;
    struct notice *notice = bpf_ringbuf_reserve(&notices, sizeof *notice, 0);
    if (!notice)
        return;
    notice->kind = NOTICE_PROGRAM;
    notice->key.file = id;
    notice->pid = thread->pid;
    bpf_map_update_elem(&programs, &id, &unknown, BPF_NOEXIST);
    bpf_ringbuf_submit(notice, BPF_RB_NO_WAKEUP);
}

/* It reads the current process's memory. */
OUTLINE void label_backend(struct task_struct *task, struct thread *thread, struct key *key)
{
    struct postgres *server =
        thread->postgres.version ? NULL : bpf_map_lookup_elem(&programs, &thread->program);
    if (server)
        thread->postgres = *server;
    if (!thread->postgres.version)
        return;
    char *code = (char *)task->mm->start_code;
    uint32_t number = 0;
    bool has_postmaster = true;
    bpf_probe_read_user(&number, sizeof number, code + thread->postgres.backend_type);
    if (!number)
        bpf_probe_read_user(&has_postmaster, 1, code + thread->postgres.has_postmaster);
    key->version = thread->postgres.version;
    key->backend = number ? number : has_postmaster ? BACKEND_POSTMASTER : BACKEND_STANDALONE;
    void *event = NULL;
    if (key->type == TYPE_WRITE && thread->postgres.wait_event &&
        !bpf_probe_read_user(&event, sizeof event, code + thread->postgres.wait_event) &&
        !bpf_probe_read_user(&number, sizeof number, event) &&
        number == thread->postgres.extend_event)
        key->type = TYPE_EXTEND;
}

INLINE void label_process(struct task_struct *task, const struct thread *thread, struct key *key)
{
    if (options.by_pid)
        key->pid = thread->pid ? thread->pid : pid_of(task);
    if (options.by_process)
        BPF_CORE_READ_STR_INTO(&key->process, task, group_leader, comm);
}

/* The labels that come from the current thread. */
INLINE void label_thread(struct task_struct *task, struct thread *thread, struct key *key)
{
    if (thread->exec_id != task->self_exec_id + 1)
        learn_program(task, thread);
    if (thread->program)
        label_backend(task, thread, key);
    label_process(task, thread, key);
}

static long look_at_parent(uint32_t index, struct task_struct **task)
{
    uint32_t pid = pid_of(*task);
    uint32_t *found = bpf_map_lookup_elem(&chosen, &pid);
    if (found)
        *found = 1;
    else
        *task = BPF_CORE_READ(*task, real_parent);
    return found || !pid;
}

/* Marks the chosen processes' threads and descendants. It runs in iolat's own thread. */
SEC("iter/task")
int mark_threads(struct bpf_iter__task *context)
{
    struct task_struct *self = bpf_get_current_task_btf();
    struct pid *own = BPF_CORE_READ(self, thread_pid);
    own_tgid = self->tgid;
    own_level = BPF_CORE_READ(own, level);
    struct upid *number = number_at_own_level(own);
    own_namespace = BPF_CORE_READ(number, ns);

    struct task_struct *task = context->task;
    if (!task || task->flags & (PF_EXITING | PF_KTHREAD))
        return 0;
    struct task_struct *ancestor = BPF_CORE_READ(task, group_leader);
    if (options.has_command && task->tgid != own_tgid)
        return 0;
    if (options.who != WHO_ALL && !options.has_command) {
        bpf_loop(1024, look_at_parent, &ancestor, 0);
        uint32_t pid = pid_of(ancestor);
        if (!bpf_map_lookup_elem(&chosen, &pid))
            return 0;
    }
    struct thread *thread = adopt(task);
    if (thread) {
        thread->first_seen_ns = bpf_ktime_get_ns();
        thread->first_switches = task->nvcsw + task->nivcsw;
        learn_program(task, thread);
    }
    return 0;
}

SEC("tp_btf/task_newtask")
int follow_child(uint64_t *context)
{
    if (thread_of(bpf_get_current_task_btf()))
        adopt((struct task_struct *)context[0]);
    return 0;
}

SEC("tp_btf/sched_process_exit")
int follow_exit(uint64_t *context)
{
    struct thread *thread = thread_of((struct task_struct *)context[0]);
    if (thread && thread->is_counted)
        __sync_fetch_and_add(&tallies.threads, -1);
    return 0;
}

#endif
