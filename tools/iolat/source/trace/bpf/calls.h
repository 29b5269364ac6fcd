/* System calls, by either kind of hook, and major faults. */
#ifndef BPF_CALLS_H
#define BPF_CALLS_H

#include "async.h"

enum call {
    CALL_NONE,
    CALL_READ,
    CALL_PREAD,
    CALL_READV,
    CALL_PREADV,
    CALL_WRITE,
    CALL_PWRITE,
    CALL_WRITEV,
    CALL_PWRITEV,
    CALL_FSYNC,
    CALL_SYNC,
    CALL_MSYNC,
    CALL_RANGE,
    CALL_ALLOCATE,
    CALL_COPY,
    CALL_SENDFILE,
    CALL_SUBMIT,
    CALL_REAP
};

enum {
    MOST_NUMBERS = 512,
    MS_SYNC = 4,
    LONG_SLEEP_NS = 1000000,
    MOST_IN_A_BATCH = 1 << 16
};

#define LIST_CALL(name, number, call) [number] = (call),
static const uint8_t calls[MOST_NUMBERS] = {EACH_SYSTEM_CALL(LIST_CALL)};

/* The first four. */
struct arguments {
    uint64_t values[4];
};

INLINE struct arguments arguments_in(const struct pt_regs *registers)
{
    return (struct arguments){{registers->di, registers->si, registers->dx, registers->r10}};
}

/* A 32-bit program has other numbers. */
INLINE enum call call_numbered(struct task_struct *task, uint64_t number)
{
    enum call call = number < MOST_NUMBERS ? calls[number] : CALL_NONE;
    return call && task->thread_info.status & TS_COMPAT ? CALL_NONE : call;
}

INLINE void aim(struct begun *begun, enum traced_type type, int64_t offset, int64_t size)
{
    begun->key.type = type;
    begun->has_stream = false;
    begun->offset = offset;
    begun->size = size;
}

/* Fills in all but the time and the labels. False unless the call is on storage. */
INLINE bool read_call(struct task_struct *task, enum call call, struct arguments given,
                      struct begun *begun)
{
    const int64_t *values = (int64_t *)given.values;
    begun->key = (struct key){0};
    if (call <= CALL_PWRITEV) {
        unsigned form = (call - CALL_READ) % 4; /* in the order of the enum */
        aim(begun, call >= CALL_WRITE ? TYPE_WRITE : TYPE_READ,
            form & 1 && values[3] >= 0 ? values[3] : AT_POSITION, form & 2 ? UNKNOWN : values[2]);
    } else if (call == CALL_RANGE) {
        aim(begun, TYPE_WRITEBACK, values[1], values[2]);
    } else if (call == CALL_ALLOCATE) {
        aim(begun, TYPE_ALLOCATE, values[2], values[3]);
    } else {
        aim(begun, call >= CALL_COPY ? TYPE_COPY : TYPE_FSYNC, UNKNOWN, UNKNOWN);
    }

    begun->file = NULL;
    if (call == CALL_SYNC)
        return true;
    if (call == CALL_MSYNC) {
        begun->size = values[1];
        /* If its file cannot be found just now, it is still a sync. */
        return values[2] & MS_SYNC &&
               (!find_mapping(task, values[0], begun) || is_stored(begun->file, &begun->key));
    }
    /* A copy is of the file that it writes to, or else of the one that it reads. */
    begun->file = file_of(task, values[call == CALL_COPY ? 2 : 0]);
    bool stored = is_stored(begun->file, &begun->key);
    if (call < CALL_COPY)
        return stored;
    struct key of_source = begun->key;
    struct file *source = file_of(task, values[call == CALL_COPY ? 0 : 1]);
    begun->has_stream = !is_stored(source, &of_source) || !stored;
    begun->file = stored ? begun->file : source;
    return stored || is_stored(source, &begun->key);
}

INLINE void begin(struct thread *thread)
{
    if (thread->has_waited) {
        thread->account = (struct account){0};
        thread->has_waited = false;
    }
    thread->lock = 0;
    thread->call.began_ns = bpf_ktime_get_ns();
}

INLINE void enter(struct task_struct *task, enum call call, const struct pt_regs *registers)
{
    struct thread *thread = traced_thread(task);
    if (!thread)
        return;
    struct arguments given = arguments_in(registers);
    thread->call.began_ns = 0;
    if (call == CALL_SUBMIT && given.values[1] <= MOST_IN_A_BATCH) {
        struct batch batch = {given.values[2], aio_context(task, given.values[0])};
        bpf_loop(given.values[1], aio_submit, &batch, 0);
    } else if (call < CALL_SUBMIT && read_call(task, call, given, &thread->call)) {
        label_thread(task, thread, &thread->call.key);
        label_file(&thread->call.key, thread->call.file);
        begin(thread);
    }
}

INLINE void leave(struct task_struct *task, enum call call, const struct pt_regs *registers,
                  int64_t result)
{
    struct thread *thread = thread_of(task);
    if (!thread)
        return;
    struct batch batch = {registers->r10, 0, result};
    if (call < CALL_SUBMIT) {
        if (thread->call.began_ns && thread->call.key.type != TYPE_FAULT)
            finish(task, thread, bpf_ktime_get_ns(), result);
        return;
    }
    batch.space = aio_context(task, registers->di);
    int64_t taken = result > 0 ? result : 0;
    if (call == CALL_REAP && !options.sees_aio_end) {
        bpf_loop(taken, aio_reap, &batch, 0);
    } else if (call == CALL_SUBMIT && taken < (int64_t)registers->si &&
               registers->si <= MOST_IN_A_BATCH) {
        batch.items = registers->dx + taken * sizeof(uint64_t);
        bpf_loop(registers->si - taken, aio_take_back, &batch, 0);
    }
}

SEC("tp_btf/sys_enter")
int any_enter(uint64_t *context)
{
    uint64_t number = context[1];
    if (number >= MOST_NUMBERS || !calls[number])
        return 0;
    struct task_struct *task = bpf_get_current_task_btf();
    enum call call = call_numbered(task, number);
    if (call)
        enter(task, call, (struct pt_regs *)context[0]);
    return 0;
}

SEC("tp_btf/sys_exit")
int any_leave(uint64_t *context)
{
    const struct pt_regs *registers = (struct pt_regs *)context[0];
    uint64_t number = registers->orig_ax;
    if (number >= MOST_NUMBERS || !calls[number])
        return 0;
    struct task_struct *task = bpf_get_current_task_btf();
    enum call call = call_numbered(task, number);
    if (call)
        leave(task, call, registers, (int64_t)context[1]);
    return 0;
}

/* Where the kernel has fentry, these take their place, and other calls pay nothing. */
#define HOOK_CALL(name, number, call)                                          \
    SEC("fentry/__x64_sys_" #name)                                             \
    int enter_##name(uint64_t *context)                                        \
    {                                                                          \
        enter(bpf_get_current_task_btf(), call, (struct pt_regs *)context[0]); \
        return 0;                                                              \
    }                                                                          \
    SEC("fexit/__x64_sys_" #name)                                              \
    int leave_##name(uint64_t *context)                                        \
    {                                                                          \
        leave(bpf_get_current_task_btf(), call, (struct pt_regs *)context[0],  \
              (int64_t)context[1]);                                            \
        return 0;                                                              \
    }
EACH_SYSTEM_CALL(HOOK_CALL)

/* One that fails has no end, and stays begun until the next call or fault. */
SEC("tp_btf/page_fault_user")
int fault_begin(uint64_t *context)
{
    struct thread *thread = traced_thread(bpf_get_current_task_btf());
    if (thread) {
        aim(&thread->call, TYPE_FAULT, (int64_t)context[0], UNKNOWN);
        begin(thread);
    }
    return 0;
}

/* Finds the file of a fault, whose offset is still its address. False if it has none. */
INLINE bool read_fault(struct task_struct *task, struct begun *fault, bool *busy)
{
    fault->key = (struct key){.type = TYPE_FAULT};
    *busy = !find_mapping(task, fault->offset & ~4095, fault);
    return is_stored(fault->file, &fault->key);
}

INLINE bool has_slept(const struct account *account)
{
    uint64_t ns = account->spans_ns[SPAN_THROTTLE];
    for (int i = 0; i < MOST_SLEEPS; i++)
        ns += account->sleeps[i].ns;
    return ns >= LONG_SLEEP_NS;
}

/* A minor one counts if it slept for long, as a store does to a file system that is frozen. */
INLINE int end_fault(bool is_major)
{
    struct task_struct *task = bpf_get_current_task_btf();
    struct thread *thread = thread_of(task);
    bool busy;
    if (!thread || !thread->call.began_ns || thread->call.key.type != TYPE_FAULT)
        return 0;
    if (!is_major && !(thread->has_waited && has_slept(&thread->account))) {
        thread->call.began_ns = 0;
        return 0;
    }
    uint64_t now_ns = bpf_ktime_get_ns();
    if (read_fault(task, &thread->call, &busy)) {
        label_thread(task, thread, &thread->call.key);
        label_file(&thread->call.key, thread->call.file);
        finish(task, thread, now_ns, 0);
    } else if (busy && is_major) {
        lose(LOST_MAPPINGS);
    }
    thread->call.began_ns = 0;
    return 0;
}

/* The kernel counts a fault when it has been served. */
SEC("perf_event")
int fault_end_major(void *context)
{
    return end_fault(true);
}

SEC("perf_event")
int fault_end_minor(void *context)
{
    return end_fault(false);
}

#endif
