/* What block devices serve: requests, or the bios of those that make none, such as device-mapper's.
 */
#ifndef BPF_DEVICES_H
#define BPF_DEVICES_H

#include "count.h"

/* From <linux/blk_types.h>. Others have been renumbered between versions. */
enum {
    OP_MASK = 0xff,
    OP_READ = 0,
    OP_WRITE = 1,
    OP_FLUSH = 2,
    OP_DISCARD = 3,
    OP_WRITE_ZEROES = 9,
    EIO = 5
};

/* False for a device or an operation that is not traced. */
INLINE bool describe_io(struct begun *begun, struct gendisk *disk, uint32_t flags, uint64_t sector,
                        uint32_t bytes)
{
    uint32_t op = flags & OP_MASK;
    /* A write of nothing carries a flush. */
    bool flushes = op == OP_FLUSH || (op == OP_WRITE && !bytes);
    begun->key.device = (uint32_t)disk->major << MINOR_BITS | disk->first_minor;
    begun->key.layer = LAYER_DEVICE;
    begun->key.type = flushes            ? TYPE_FLUSH
                      : op == OP_READ    ? TYPE_READ
                      : op == OP_DISCARD ? TYPE_TRIM
                                         : TYPE_WRITE;
    begun->offset = flushes ? UNKNOWN : (int64_t)sector * 512;
    begun->size = bytes;
    return gate_is_open && (op <= OP_DISCARD || op == OP_WRITE_ZEROES) && begun->key.device &&
           (options.who != WHO_DEVICE || bpf_map_lookup_elem(&chosen, &begun->key.device));
}

/*
 * A request that only carries a flush completes without having been issued. If the kernel skipped
 * our hook for the last one at its address, it must not be taken for that one.
 */
INLINE void complete(void *address, uint64_t queued_ns, bool failed)
{
    struct flight_key key = {(uint64_t)address};
    struct flight *flight = bpf_map_lookup_elem(&flights, &key);
    if (!flight)
        return;
    if (flight->queued_ns != queued_ns) {
        bpf_map_delete_elem(&flights, &key);
        return;
    }
    struct begun *begun = &flight->begun;
    land(flight, failed ? -EIO : begun->size);
    if (flight->queued_ns && flight->queued_ns <= begun->began_ns && !failed) {
        begun->key.layer = LAYER_QUEUE;
        count(begun, begun->began_ns - flight->queued_ns, 0);
    }
    bpf_map_delete_elem(&flights, &key);
}

SEC("tp_btf/block_rq_issue")
int request_issue(uint64_t *context)
{
    struct request *request = (struct request *)context[0];
    struct flight flight = {.queued_ns = request->start_time_ns, .is_request = true};
    if (describe_io(&flight.begun, request->q->disk, request->cmd_flags, request->__sector,
                    request->__data_len))
        take_off(&(struct flight_key){(uint64_t)request}, &flight);
    return 0;
}

SEC("tp_btf/block_rq_complete")
int request_complete(uint64_t *context)
{
    struct request *request = (struct request *)context[0];
    if ((uint32_t)context[2] >= request->__data_len)
        complete(request, request->start_time_ns, (uint8_t)context[1]);
    return 0;
}

/* An I/O that a control group's limit has held back is queued by the throttle's own worker. */
INLINE void note_release(struct bio *bio)
{
    struct task_struct *task = bpf_get_current_task_btf();
    struct kthread *thread =
        task->flags & PF_WQ_WORKER ? BPF_CORE_READ(task, worker_private) : NULL;
    struct worker *worker = thread ? BPF_CORE_READ(thread, data) : NULL;
    char queue[NAME_SIZE] = {};
    if (!worker || !bpf_core_field_exists(bio->bi_blkg))
        return;
    BPF_CORE_READ_STR_INTO(&queue, worker, current_pwq, wq, name);
    void *group = BPF_CORE_READ(bio, bi_blkg, blkcg);
    uint64_t now_ns = bpf_ktime_get_ns();
    if (STARTS_WITH(queue, "kthrotld"))
        bpf_map_update_elem(&releases, &group, &now_ns, BPF_ANY);
}

SEC("tp_btf/block_bio_queue")
int bio_queue(uint64_t *context)
{
    struct bio *bio = (struct bio *)context[0];
    struct gendisk *disk = bio->bi_bdev->bd_disk;
    struct flight flight = {};
    if (options.who != WHO_DEVICE)
        note_release(bio);
    if (!disk->queue->mq_ops &&
        describe_io(&flight.begun, disk, bio->bi_opf, bio->bi_iter.bi_sector, bio->bi_iter.bi_size))
        take_off(&(struct flight_key){(uint64_t)bio}, &flight);
    return 0;
}

SEC("tp_btf/block_bio_complete")
int bio_complete(uint64_t *context)
{
    struct bio *bio = (struct bio *)context[1];
    complete(bio, 0, bio->bi_status);
    return 0;
}

#endif
