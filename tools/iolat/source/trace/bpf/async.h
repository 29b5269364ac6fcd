/* io_uring and libaio: from an operation's submission to its completion. */
#ifndef BPF_ASYNC_H
#define BPF_ASYNC_H

#include "count.h"

/* From <linux/aio_abi.h>. */
enum {
    IOCB_CMD_PREAD,
    IOCB_CMD_PWRITE,
    IOCB_CMD_FSYNC,
    IOCB_CMD_FDSYNC,
    IOCB_CMD_PREADV = 7,
    IOCB_CMD_PWRITEV
};

struct iocb {
    uint64_t data, key_and_flags;
    uint16_t opcode, priority;
    uint32_t fd;
    uint64_t buffer, bytes;
    int64_t offset;
};

/* From <linux/io_uring.h>. A request's first flags are those of its submission. */
enum {
    FIXED_FILE = 1 << 0,
    SKIPS_SUCCESS = 1 << 6
};

INLINE int uring_type(uint8_t opcode)
{
    switch (opcode) {
    case 1:  /* READV */
    case 4:  /* READ_FIXED */
    case 22: /* READ */
    case 60: /* READV_FIXED */
        return TYPE_READ;
    case 2:
    case 5:
    case 23:
    case 61:
        return TYPE_WRITE;
    case 3:
        return TYPE_FSYNC;
    case 8: /* SYNC_FILE_RANGE */
        return TYPE_WRITEBACK;
    case 17:
        return TYPE_ALLOCATE;
    default:
        return UNKNOWN;
    }
}

INLINE void label_flight(struct task_struct *task, struct thread *thread, struct flight *flight)
{
    label_thread(task, thread, &flight->begun.key);
    flight->pid = thread->pid;
    flight->tid = thread->tid;
    const uint64_t *name = (uint64_t *)task->group_leader->comm;
    __builtin_memcpy(flight->process, (const uint64_t[]){name[0], name[1]}, NAME_SIZE);
}

/* The command attaches it by the name that the kernel has for it. */
SEC("tp_btf")
int uring_submit(uint64_t *context)
{
    struct io_kiocb *request = (struct io_kiocb *)context[0];
    struct task_struct *task = bpf_get_current_task_btf();
    int type = uring_type(request->opcode);
    struct thread *thread = type == UNKNOWN ? NULL : traced_thread(task);
    if (!thread)
        return 0;
    uint64_t flags = BPF_CORE_READ_BITFIELD_PROBED(request, flags);
    struct flight flight = {{.offset = UNKNOWN, .size = UNKNOWN, .key.type = type},
                            .is_uring = true};
    /* A fixed file is known only once the request has been issued. */
    if (!(flags & FIXED_FILE) && !is_stored(file_of(task, request->cqe.fd), &flight.begun.key))
        return 0;
    if (flags & SKIPS_SUCCESS) {
        lose(LOST_ENDS);
        return 0;
    }
    struct io_rw *transfer = (struct io_rw *)request;
    if (type <= TYPE_WRITE)
        flight.begun.offset = BPF_CORE_READ(transfer, kiocb.ki_pos);
    label_flight(task, thread, &flight);
    take_off(&(struct flight_key){(uint64_t)request}, &flight);
    return 0;
}

INLINE bool find_uring_file(struct begun *begun, struct io_kiocb *request)
{
    begun->file = BPF_CORE_READ(request, file);
    if (!is_stored(begun->file, &begun->key))
        return false;
    label_file(&begun->key, begun->file);
    return true;
}

SEC("raw_tp/io_uring_complete")
int uring_complete(uint64_t *context)
{
    struct io_kiocb *request = (struct io_kiocb *)context[1];
    struct flight_key key = {(uint64_t)request};
    struct flight *flight = bpf_map_lookup_elem(&flights, &key);
    if (!flight)
        return 0;
    if (flight->is_uring && find_uring_file(&flight->begun, request))
        land(flight, BPF_CORE_READ(request, cqe.res));
    bpf_map_delete_elem(&flights, &key);
    return 0;
}

INLINE int aio_type(uint16_t opcode)
{
    if (opcode == IOCB_CMD_PREAD || opcode == IOCB_CMD_PREADV)
        return TYPE_READ;
    if (opcode == IOCB_CMD_PWRITE || opcode == IOCB_CMD_PWRITEV)
        return TYPE_WRITE;
    return opcode == IOCB_CMD_FSYNC || opcode == IOCB_CMD_FDSYNC ? TYPE_FSYNC : UNKNOWN;
}

/* The requests of a call of io_submit, or the events of one of io_getevents. */
struct batch {
    uint64_t items;
    uint64_t space;
    int64_t error;
};

/* A program's handle is the address of a ring, which starts with its place in the kernel's table.
 */
INLINE uint64_t aio_context(struct task_struct *task, uint64_t handle)
{
    uint32_t place = 0;
    uint64_t context = 0;
    char *table = (char *)BPF_CORE_READ(task, mm, ioctx_table) +
                  bpf_core_field_offset(struct kioctx_table, table);
    bpf_probe_read_user(&place, sizeof place, (void *)handle);
    bpf_probe_read_kernel(&context, sizeof context, (uint64_t *)table + place);
    return context;
}

/* A program may use one iocb for several requests at once, and tell them apart by their data. */
INLINE struct flight_key aio_key(uint64_t context, uint64_t address, uint64_t data)
{
    return (struct flight_key){address + data * 0x9e3779b97f4a7c15, context};
}

INLINE struct flight_key request_in(const struct batch *batch, uint32_t index, struct iocb *request)
{
    void *address = NULL;
    bpf_probe_read_user(&address, sizeof address, (uint64_t *)batch->items + index);
    if (bpf_probe_read_user(request, sizeof *request, address))
        request->opcode = UINT16_MAX;
    return aio_key(batch->space, (uint64_t)address, request->data);
}

static long aio_submit(uint32_t index, struct batch *batch)
{
    struct iocb request;
    struct flight_key key = request_in(batch, index, &request);
    struct task_struct *task = bpf_get_current_task_btf();
    struct thread *thread = thread_of(task);
    if (!thread)
        return 1;
    int type = aio_type(request.opcode);
    struct flight flight = {
        {0, file_of(task, request.fd), type == TYPE_FSYNC ? UNKNOWN : request.offset,
         request.opcode <= IOCB_CMD_PWRITE ? (int64_t)request.bytes : UNKNOWN, .key.type = type}};
    if (type == UNKNOWN || !is_stored(flight.begun.file, &flight.begun.key))
        return 0;
    label_flight(task, thread, &flight);
    label_file(&flight.begun.key, flight.begun.file);
    take_off(&key, &flight);
    return 0;
}

/* The kernel took none of these, and refused the first if there is an error. */
static long aio_take_back(uint32_t index, struct batch *batch)
{
    struct iocb request;
    struct flight_key key = request_in(batch, index, &request);
    struct flight *flight =
        index == 0 && batch->error < 0 ? bpf_map_lookup_elem(&flights, &key) : NULL;
    if (flight)
        land(flight, batch->error);
    bpf_map_delete_elem(&flights, &key);
    return 0;
}

INLINE void aio_land(struct flight_key key, int64_t result)
{
    struct flight *flight = bpf_map_lookup_elem(&flights, &key);
    if (flight) {
        land(flight, result);
        bpf_map_delete_elem(&flights, &key);
    }
}

static long aio_reap(uint32_t index, struct batch *batch)
{
    uint64_t event[4]; /* struct io_event: data, obj, res, res2 */
    if (bpf_probe_read_user(event, sizeof event, (char *)batch->items + index * sizeof event))
        return 1;
    aio_land(aio_key(batch->space, event[1], event[0]), (int64_t)event[2]);
    return 0;
}

/* Without this, a completion is seen only when io_getevents returns it. */
SEC("fentry/aio_complete")
int aio_end(uint64_t *context)
{
    struct aio_kiocb *request = (struct aio_kiocb *)context[0];
    aio_land(aio_key((uint64_t)BPF_CORE_READ(request, ki_ctx), request->ki_res.obj,
                     request->ki_res.data),
             request->ki_res.res);
    return 0;
}

#endif
