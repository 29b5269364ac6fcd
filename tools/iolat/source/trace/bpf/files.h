/* From a descriptor to a file, and from a file to its labels and its path. */
#ifndef BPF_FILES_H
#define BPF_FILES_H

#include "threads.h"

extern void *bpf_rdonly_cast(const void *object, uint32_t type) __ksym __weak;

/* From Linux 6.2, a member can be read by a plain load, in a tenth of the time of a helper. */
#define MEMBER(pointer, name)                                                           \
    (options.can_cast ? ((__typeof__(pointer))bpf_rdonly_cast(                          \
                             pointer, bpf_core_type_id_kernel(__typeof__(*(pointer))))) \
                            ->name                                                      \
                      : BPF_CORE_READ(pointer, name))

INLINE struct file *file_of(struct task_struct *task, uint32_t fd)
{
    struct fdtable *table = task->files->fdt;
    struct file *file = NULL;
    if (fd < table->max_fds)
        bpf_probe_read_kernel(&file, sizeof(void *), (void **)table->fd + fd);
    return file;
}

/* A rename gives a file another. */
INLINE uint64_t file_id(struct file *file)
{
    struct dentry *dentry = MEMBER(file, f_path.dentry);
    struct dentry *parent = MEMBER(dentry, d_parent);
    struct inode *inode = MEMBER(parent, d_inode);
    uint64_t name = BPF_CORE_READ(dentry, d_name.hash_len);
    uint64_t folder = MEMBER(inode, i_ino);
    return (name ^ folder * 0x9e3779b97f4a7c15) | 1;
}

/* Sets the device. False for a pipe, a socket, a terminal and the like. */
INLINE bool is_stored(struct file *file, struct key *key)
{
    struct inode *inode = MEMBER(file, f_inode);
    uint16_t format = MEMBER(inode, i_mode) & S_IFMT;
    if (format == S_IFBLK) {
        key->device = BPF_CORE_READ(inode, i_rdev);
        return true;
    }
    if (format != S_IFREG && (format != S_IFDIR || key->type != TYPE_FSYNC))
        return false;
    struct super_block *system = MEMBER(inode, i_sb);
    key->device = MEMBER(system, s_dev);
    return key->device >> MINOR_BITS || !is_made_up(BPF_CORE_READ(system, s_magic));
}

OUTLINE void note_file_system(struct file *file, uint32_t device)
{
    struct super_block *system = BPF_CORE_READ(file, f_inode, i_sb);
    struct file_system names = {};
    if (BPF_CORE_READ(system, s_dev) != device)
        return;
    BPF_CORE_READ_STR_INTO(&names.id, system, s_id);
    bpf_probe_read_kernel_str(names.type, sizeof names.type, BPF_CORE_READ(system, s_type, name));
    bpf_map_update_elem(&file_systems, &device, &names, BPF_NOEXIST);
}

/* Not static, so that the verifier goes through it once. */
__noinline int kind_by_name(uint64_t address);
__noinline int kind_by_name(uint64_t address)
{
    struct dentry *dentry = (struct dentry *)address;
    char name[TELLING_NAME_SIZE] = {};
    char folder[TELLING_NAME_SIZE] = {};
    bpf_probe_read_kernel_str(name, sizeof name, BPF_CORE_READ(dentry, d_name.name));
    bpf_probe_read_kernel_str(folder, sizeof folder, BPF_CORE_READ(dentry, d_parent, d_name.name));
    return kind_in_postgres(folder, name);
}

OUTLINE uint8_t kind_of(struct file *file)
{
    struct name_key name = {BPF_CORE_READ(file, f_path.dentry)};
    struct dentry *dentry = name.dentry;
    name.hash_len = BPF_CORE_READ(dentry, d_name.hash_len);
    uint8_t *known = bpf_map_lookup_elem(&kinds, &name);
    if (known)
        return *known;
    uint8_t kind = kind_by_name((uint64_t)dentry);
    bpf_map_update_elem(&kinds, &name, &kind, BPF_ANY);
    return kind;
}

struct walk {
    struct notice *notice;
    struct dentry *dentry;
    struct mount *mount;
    uint64_t used;
};

static long step_up(uint32_t index, struct walk *walk)
{
    struct dentry *dentry = walk->dentry;
    struct mount *mount = walk->mount;
    uint64_t used = walk->used;
    if (dentry == BPF_CORE_READ(mount, mnt.mnt_root)) {
        walk->dentry = BPF_CORE_READ(mount, mnt_mountpoint);
        walk->mount = BPF_CORE_READ(mount, mnt_parent);
        /* A mount that is in no namespace, such as an overlay's own, has NULL or an errno there. */
        walk->notice->path_is_whole =
            walk->mount == mount && (uint64_t)BPF_CORE_READ(mount, mnt_ns) + 4096 > 4096;
        return walk->mount == mount;
    }
    barrier_var(used);
    if (used >= PATH_SIZE)
        return 1;
    long size = bpf_probe_read_kernel_str(walk->notice->path + used, 256,
                                          BPF_CORE_READ(dentry, d_name.name));
    walk->used = used + (size > 0 ? size : 0);
    walk->dentry = BPF_CORE_READ(dentry, d_parent);
    return size <= 0 || walk->dentry == dentry;
}

OUTLINE void copy_path(struct notice *notice, struct file *file)
{
    char *mounted = (char *)BPF_CORE_READ(file, f_path.mnt);
    struct walk walk = {notice, BPF_CORE_READ(file, f_path.dentry),
                        (struct mount *)(mounted - bpf_core_field_offset(struct mount, mnt))};
    notice->path_is_whole = false;
    if (file)
        bpf_loop(64, step_up, &walk, 0);
    notice->path_size = walk.used;
}

/* A file that cannot be remembered would be announced again at each operation. */
static bool has_named_enough;

OUTLINE void announce_file(struct file *file, uint64_t id)
{
    bool named = true;
    if (has_named_enough || bpf_map_lookup_elem(&named_files, &id))
        return;
    struct notice *notice = bpf_ringbuf_reserve(&notices, sizeof *notice, 0);
    if (!notice)
        return;
    notice->kind = NOTICE_FILE;
    notice->key.file = id;
    copy_path(notice, file);
    bpf_ringbuf_submit(notice, BPF_RB_NO_WAKEUP);
    if (bpf_map_update_elem(&named_files, &id, &named, BPF_NOEXIST) == -7) /* E2BIG */
        has_named_enough = true;
}

/* The labels that come from a file, after those of its thread. */
INLINE void label_file(struct key *key, struct file *file)
{
    if (key->version)
        key->kind = file ? kind_of(file) : KIND_FILE;
    if (options.by_file && file) {
        key->file = file_id(file);
        announce_file(file, key->file);
    }
}

struct mapping {
    struct file *file;
    int64_t offset; /* first the address */
};

static long note_mapping(struct task_struct *task, struct vm_area_struct *area,
                         struct mapping *found)
{
    found->file = BPF_CORE_READ(area, vm_file);
    found->offset += (int64_t)(area->vm_pgoff * 4096 - area->vm_start);
    return 0;
}

/* False if the task's mappings are being changed just now. */
INLINE bool find_mapping(struct task_struct *task, uint64_t address, struct begun *begun)
{
    struct mapping found = {NULL, (int64_t)address};
    long error = bpf_find_vma(task, address, note_mapping, &found, 0);
    begun->file = found.file;
    begun->offset = found.offset;
    return error != -16; /* EBUSY */
}

#endif
