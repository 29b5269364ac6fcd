/* The few members of the kernel's structs that are read. libbpf finds where each one lies. */
#ifndef BPF_KERNEL_H
#define BPF_KERNEL_H

#include <linux/bpf.h>
#include <stdint.h>

#include <bpf/bpf_core_read.h>
#include <bpf/bpf_helpers.h>

/* BPF has no such instruction, and clang 14 has no stand-in for the library's bucketer to use. */
static __always_inline unsigned count_leading_zeros(uint64_t value)
{
    unsigned top = 0;
#pragma unroll
    for (unsigned bits = 32; bits; bits /= 2) {
        /* With no branch, there is one path to verify and none to mispredict. */
        uint64_t rest = -(value >> bits);
        __asm__("" : "+r"(rest));
        unsigned shift = (unsigned)(rest >> 63) * bits;
        value >>= shift;
        top += shift;
    }
    return top ^ 63;
}
#define __builtin_clzll count_leading_zeros

#include "../../../../preload/files.h"
#include "../contract.h"

#define INLINE static __always_inline
#define OUTLINE static __noinline

enum {
    PF_EXITING = 0x4,
    PF_WQ_WORKER = 0x20,
    PF_KTHREAD = 0x200000,
    TS_COMPAT = 0x2,
    O_APPEND = 02000,
    TASK_INTERRUPTIBLE = 0x1,
    TASK_UNINTERRUPTIBLE = 0x2,
    S_IFMT = 0170000,
    S_IFREG = 0100000,
    S_IFBLK = 0060000,
    S_IFDIR = 0040000
};

enum cgroup_subsys_id {
    io_cgrp_id
};

/* clang-format off */
#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)

struct pt_regs { unsigned long r10, r8, dx, si, di, orig_ax; };
struct file_system_type { const char *name; };
struct super_block { uint32_t s_dev; unsigned long s_magic; char s_id[32]; struct file_system_type *s_type; };
struct inode { unsigned short i_mode; struct super_block *i_sb; unsigned long i_ino; uint32_t i_rdev; };
struct qstr { uint64_t hash_len; const unsigned char *name; };
struct dentry { struct dentry *d_parent; struct inode *d_inode; struct qstr d_name; };
struct vfsmount { struct dentry *mnt_root; };
struct mount { struct mount *mnt_parent; struct dentry *mnt_mountpoint; struct vfsmount mnt; void *mnt_ns; };
struct path { struct vfsmount *mnt; struct dentry *dentry; };
struct file { struct inode *f_inode; struct path f_path; long long f_pos; unsigned int f_flags; };
struct fdtable { unsigned int max_fds; struct file **fd; };
struct files_struct { struct fdtable *fdt; };
struct mm_struct { unsigned long start_code; struct file *exe_file; struct kioctx_table *ioctx_table; };
struct vm_area_struct { unsigned long vm_start, vm_pgoff; struct file *vm_file; };
struct upid { int nr; void *ns; };
struct pid { unsigned int level; struct upid numbers[1]; };
struct css_set { void *subsys[1]; };
struct thread_info { uint32_t status; };

struct task_struct {
    struct thread_info thread_info;
    unsigned int __state, flags;
    unsigned in_iowait : 1;
    int tgid;
    unsigned long nvcsw, nivcsw;
    uint64_t self_exec_id;
    char comm[16];
    struct task_struct *real_parent, *group_leader;
    struct pid *thread_pid;
    struct mm_struct *mm;
    struct files_struct *files;
    struct css_set *cgroups;
    void *worker_private, *bpf_storage;
};

struct workqueue_struct { char name[24]; };
struct pool_workqueue { struct workqueue_struct *wq; };
struct worker { struct pool_workqueue *current_pwq; };
struct kthread { void *data; };

struct gendisk { int major, first_minor; struct request_queue *queue; };
struct request_queue { const void *mq_ops; struct gendisk *disk; };
struct block_device { struct gendisk *bd_disk; };
struct blkcg_gq { void *blkcg; };
struct bvec_iter { uint64_t bi_sector; unsigned int bi_size; };
struct bio { struct block_device *bi_bdev; unsigned int bi_opf; uint8_t bi_status; struct bvec_iter bi_iter; struct blkcg_gq *bi_blkg; };
struct request { struct request_queue *q; unsigned int cmd_flags, __data_len; uint64_t __sector, start_time_ns; struct { int counter; } ref; };

struct kiocb { struct file *ki_filp; long long ki_pos; };
struct io_rw { struct kiocb kiocb; uint32_t len; };
struct io_cqe { int res, fd; };
struct io_kiocb { struct file *file; uint8_t opcode; unsigned int flags; struct io_cqe cqe; };
struct io_event { uint64_t data, obj; long long res; };
struct kioctx_table { struct kioctx *table[1]; };
struct aio_kiocb { struct kioctx *ki_ctx; struct io_event ki_res; };

struct bpf_iter_meta { struct seq_file *seq; };
struct bpf_iter__task { struct bpf_iter_meta *meta; struct task_struct *task; };

#pragma clang attribute pop
/* clang-format on */

#endif
