#include "source/trace/causes.h"

#include <bpf/bpf.h>
#include <fnmatch.h>
#include <stdlib.h>

/* The first row that any frame matches decides. */
static const struct {
    enum cause cause;
    uint64_t flag;
    const char *frames[10];
} signs[] = {
    {CAUSE_FROZEN, 0, {"percpu_rwsem_wait", "__percpu_down_read"}},
    {CAUSE_THROTTLE,
     0,
     {"balance_dirty_pages*", "ioc_rqos_throttle", "blkcg_iolatency_throttle",
      "blkcg_maybe_throttle*"}},
    {CAUSE_MEMORY,
     0,
     {"*try_to_free_*pages", "reclaim_throttle", "*mem_cgroup_handle_over_high",
      "try_to_compact_pages"}},
    {CAUSE_JOURNAL,
     0,
     {"*jbd2_*", "wait_transaction_*", "xlog_*", "xfs_log_force*", "xfs_log_reserve",
      "btrfs_commit_transaction", "btrfs_sync_log", "wait_current_trans", "wait_log_commit"}},
    {CAUSE_LOCK, SLEPT_FOR_LOCK, {NULL}},
    {CAUSE_SERVER,
     0,
     {"request_wait_answer", "*fuse_*", "rpc_*", "nfs_*", "nfs4_*", "cifs_*", "ceph_*", "p9_*"}},
    {CAUSE_DEVICE,
     SLEPT_FOR_IO,
     {"submit_bio_wait", "wb_wait_for_completion", "btrfs_start_ordered_extent*",
      "btrfs_wait_ordered_*"}},
};

enum cause cause_of(struct texts frames, uint64_t stack)
{
    for (size_t i = 0; i < LENGTH(signs); i++) {
        bool found = stack & signs[i].flag;
        for (const char *const *pattern = signs[i].frames; *pattern && !found; pattern++)
            EACH(frame, frames)
                found |= fnmatch(*pattern, *frame, 0) == 0;
        if (found)
            return signs[i].cause;
    }
    return CAUSE_OTHER;
}

static struct reason work_out(const struct probes *probes, uint64_t id)
{
    struct stack stack = {0};
    struct texts frames = {0};
    bpf_map_lookup_elem(probes_map(probes, "stacks"), &id, &stack);
    /* A frame holds the address after its call, which can be that of the next function. */
    for (size_t i = 0; i < MOST_FRAMES && stack.frames[i]; i++)
        APPEND(frames, copy_text(probes_symbol(probes, stack.frames[i] - 1).name));
    struct reason reason = {id, cause_of(frames, id),
                            frames.count ? copy_text(frames.items[0]) : NULL};
    texts_clear(&frames);
    return reason;
}

static int by_stack(const void *left, const void *right)
{
    const struct reason *a = left;
    const struct reason *b = right;
    return (a->stack > b->stack) - (a->stack < b->stack);
}

struct reason reason_for(struct reasons *known, const struct probes *probes, uint64_t stack)
{
    struct reason reason = {.stack = stack};
    const struct reason *found =
        known->count ? bsearch(&reason, known->items, known->count, sizeof reason, by_stack) : NULL;
    if (found)
        return *found;
    reason = work_out(probes, stack);
    APPEND(*known, reason);
    qsort(known->items, known->count, sizeof reason, by_stack);
    return reason;
}

void waits_add_spans(struct waits *waits, const uint64_t spans_ns[SPANS])
{
    static const enum cause causes[SPANS] = {CAUSE_RUN_QUEUE, CAUSE_DEVICE, CAUSE_THROTTLE,
                                             CAUSE_MEMORY, CAUSE_OTHER};
    for (size_t i = 0; i < SPANS; i++)
        waits->ns[causes[i]].value += (int64_t)spans_ns[i];
}

void waits_settle(struct waits *waits, int64_t latency_ns, bool has_server)
{
    if (has_server) {
        waits->ns[CAUSE_SERVER].value += waits->ns[CAUSE_DEVICE].value;
        waits->ns[CAUSE_DEVICE].value = 0;
    }
    /* Figures that are read while they move can be an operation ahead of one another. */
    for (int cause = CAUSES - 1; cause >= 0; cause--) {
        int64_t ns =
            cause == CAUSE_RUNNING ? latency_ns : min64(waits->ns[cause].value, latency_ns);
        waits->ns[cause] = (struct whole){ns > 0, ns};
        latency_ns -= ns;
    }
}

void reasons_clear(struct reasons *known)
{
    EACH(reason, *known)
        free(reason->function);
    free(known->items);
}
