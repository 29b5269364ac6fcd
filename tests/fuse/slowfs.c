/*
 * slowfs MOUNTPOINT: a disk whose delays and faults are known exactly.
 *
 * It is one directory of files kept in memory. Commands on standard input (see faults.h) change
 * how it behaves, and it unmounts when that input ends, so a test that dies leaves nothing behind.
 */
#define FUSE_USE_VERSION 312

#include "faults.h"

#include <errno.h>
#include <fcntl.h>
#include <fuse_lowlevel.h>
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#define MAX_FILES 1024
#define MAX_IN_FLIGHT 512
#define FIRST_INODE (FUSE_ROOT_ID + 1)
#define CACHE_SECONDS 3600.0
#define BLOCK_BYTES 4096

/* A file outlives its name, for those who still have it open. Inodes are never reused. */
static struct file {
    char name[NAME_MAX + 1];
    int fd;
} files[MAX_FILES];
static size_t file_count;
static pthread_mutex_t names_lock = PTHREAD_MUTEX_INITIALIZER;

static int fd_of(fuse_ino_t inode)
{
    return files[inode - FIRST_INODE].fd;
}

/* Returns 0 if there is no such file. */
static fuse_ino_t find(const char *name)
{
    fuse_ino_t inode = 0;

    pthread_mutex_lock(&names_lock);
    for (size_t i = 0; i < file_count; i++)
        if (strcmp(files[i].name, name) == 0)
            inode = FIRST_INODE + i;
    pthread_mutex_unlock(&names_lock);
    return inode;
}

static void set_name(fuse_ino_t inode, const char *name)
{
    pthread_mutex_lock(&names_lock);
    snprintf(files[inode - FIRST_INODE].name, sizeof files->name, "%s", name);
    pthread_mutex_unlock(&names_lock);
}

/* Returns 0 if there is no room. */
static fuse_ino_t add_file(void)
{
    fuse_ino_t inode = 0;

    pthread_mutex_lock(&names_lock);
    if (file_count < MAX_FILES && (files[file_count].fd = memfd_create("slowfs", 0)) >= 0)
        inode = FIRST_INODE + file_count++;
    pthread_mutex_unlock(&names_lock);
    return inode;
}

static struct fuse_entry_param describe(fuse_ino_t inode)
{
    struct fuse_entry_param entry = {
        .ino = inode, .attr_timeout = CACHE_SECONDS, .entry_timeout = CACHE_SECONDS};

    if (inode != FUSE_ROOT_ID)
        fstat(fd_of(inode), &entry.attr);
    entry.attr.st_ino = inode;
    entry.attr.st_mode = inode == FUSE_ROOT_ID ? S_IFDIR | 0777 : S_IFREG | 0666;
    entry.attr.st_nlink = 1;
    return entry;
}

static void on_init(void *unused, struct fuse_conn_info *connection)
{
    (void)unused;
    connection->max_background = MAX_IN_FLIGHT;
    connection->congestion_threshold = MAX_IN_FLIGHT;
    /* Truncation then arrives as setattr, and a read is never preceded by a getattr. */
    connection->want &= ~(unsigned)(FUSE_CAP_ATOMIC_O_TRUNC | FUSE_CAP_AUTO_INVAL_DATA);
}

static void on_lookup(fuse_req_t request, fuse_ino_t parent, const char *name)
{
    fuse_ino_t inode = find(name);

    (void)parent;
    if (!inode) {
        fuse_reply_err(request, ENOENT);
        return;
    }
    struct fuse_entry_param entry = describe(inode);
    fuse_reply_entry(request, &entry);
}

static void on_getattr(fuse_req_t request, fuse_ino_t inode, struct fuse_file_info *info)
{
    struct fuse_entry_param entry = describe(inode);

    (void)info;
    fuse_reply_attr(request, &entry.attr, CACHE_SECONDS);
}

static void on_setattr(fuse_req_t request, fuse_ino_t inode, struct stat *wanted, int which,
                       struct fuse_file_info *info)
{
    if ((which & FUSE_SET_ATTR_SIZE) && ftruncate(fd_of(inode), wanted->st_size) < 0)
        fuse_reply_err(request, errno);
    else
        on_getattr(request, inode, info);
}

static void on_readdir(fuse_req_t request, fuse_ino_t inode, size_t size, off_t offset,
                       struct fuse_file_info *info)
{
    char buffer[BLOCK_BYTES];
    size_t used = 0;

    (void)inode, (void)info;
    pthread_mutex_lock(&names_lock);
    for (size_t i = (size_t)offset; i < file_count && !used; i++) {
        struct stat status = {.st_ino = FIRST_INODE + i, .st_mode = S_IFREG};
        if (files[i].name[0])
            used = fuse_add_direntry(request, buffer, size, files[i].name, &status, (off_t)i + 1);
    }
    pthread_mutex_unlock(&names_lock);
    fuse_reply_buf(request, buffer, used);
}

static bool is_refused(const struct fuse_file_info *info)
{
    return (info->flags & O_DIRECT) && faults_refuse_direct();
}

static void choose_caching(struct fuse_file_info *info)
{
    info->keep_cache = 1;
    /* Otherwise the kernel takes a short read for the end of the file, and retries a write. */
    info->direct_io = faults_shorten_transfers();
}

static void on_open(fuse_req_t request, fuse_ino_t inode, struct fuse_file_info *info)
{
    (void)inode;
    choose_caching(info);
    if (is_refused(info))
        fuse_reply_err(request, EINVAL);
    else
        fuse_reply_open(request, info);
}

static void on_create(fuse_req_t request, fuse_ino_t parent, const char *name, mode_t mode,
                      struct fuse_file_info *info)
{
    fuse_ino_t inode = is_refused(info) ? 0 : add_file();

    (void)parent, (void)mode;
    if (!inode) {
        fuse_reply_err(request, is_refused(info) ? EINVAL : ENOSPC);
        return;
    }
    set_name(inode, name);
    choose_caching(info);
    struct fuse_entry_param entry = describe(inode);
    fuse_reply_create(request, &entry, info);
}

static void on_unlink(fuse_req_t request, fuse_ino_t parent, const char *name)
{
    fuse_ino_t inode = find(name);

    (void)parent;
    if (inode)
        set_name(inode, "");
    fuse_reply_err(request, inode ? 0 : ENOENT);
}

/* Delays a transfer and may halve its size. Returns false if it failed, and was answered. */
static bool admit(fuse_req_t request, enum operation op, const struct fuse_file_info *info,
                  size_t *size)
{
    struct outcome outcome = faults_apply(op, *size);

    /* O_DIRECT set through fcntl is first seen here. */
    if (is_refused(info))
        outcome.error = EINVAL;
    if (outcome.error)
        fuse_reply_err(request, outcome.error);
    if (outcome.is_short)
        *size = (*size + 1) / 2;
    return !outcome.error;
}

static void on_read(fuse_req_t request, fuse_ino_t inode, size_t size, off_t offset,
                    struct fuse_file_info *info)
{
    if (!admit(request, OP_READ, info, &size))
        return;
    struct fuse_bufvec data = FUSE_BUFVEC_INIT(size);
    data.buf[0].flags = FUSE_BUF_IS_FD | FUSE_BUF_FD_SEEK;
    data.buf[0].fd = fd_of(inode);
    data.buf[0].pos = offset;
    fuse_reply_data(request, &data, FUSE_BUF_NO_SPLICE);
}

static void on_write(fuse_req_t request, fuse_ino_t inode, const char *data, size_t size,
                     off_t offset, struct fuse_file_info *info)
{
    if (!admit(request, OP_WRITE, info, &size))
        return;
    ssize_t written = pwrite(fd_of(inode), data, size, offset);
    if (written < 0)
        fuse_reply_err(request, errno);
    else
        fuse_reply_write(request, (size_t)written);
}

static void on_fsync(fuse_req_t request, fuse_ino_t inode, int data_only,
                     struct fuse_file_info *info)
{
    (void)inode, (void)data_only, (void)info;
    fuse_reply_err(request, faults_apply(OP_FSYNC, 0).error);
}

static void on_fallocate(fuse_req_t request, fuse_ino_t inode, int mode, off_t offset, off_t length,
                         struct fuse_file_info *info)
{
    (void)info;
    fuse_reply_err(request, fallocate(fd_of(inode), mode, offset, length) < 0 ? errno : 0);
}

static void on_statfs(fuse_req_t request, fuse_ino_t inode)
{
    fsblkcnt_t blocks = (fsblkcnt_t)faults_free_bytes() / BLOCK_BYTES;
    struct statvfs status = {.f_bsize = BLOCK_BYTES,
                             .f_frsize = BLOCK_BYTES,
                             .f_blocks = blocks,
                             .f_bfree = blocks,
                             .f_bavail = blocks,
                             .f_namemax = NAME_MAX};

    (void)inode;
    fuse_reply_statfs(request, &status);
}

static const struct fuse_lowlevel_ops operations = {
    .init = on_init,
    .lookup = on_lookup,
    .getattr = on_getattr,
    .setattr = on_setattr,
    .readdir = on_readdir,
    .open = on_open,
    .create = on_create,
    .unlink = on_unlink,
    .read = on_read,
    .write = on_write,
    .fsync = on_fsync,
    .fallocate = on_fallocate,
    .statfs = on_statfs,
};

static void *serve_requests(void *session)
{
    struct fuse_loop_config *config = fuse_loop_cfg_create();

    fuse_loop_cfg_set_max_threads(config, MAX_IN_FLIGHT);
    fuse_session_loop_mt(session, config);
    fuse_loop_cfg_destroy(config);
    return NULL;
}

int main(int argc, char **argv)
{
    struct fuse_args args = FUSE_ARGS_INIT(1, argv);
    pthread_t server;

    if (argc != 2) {
        fputs("usage: slowfs MOUNTPOINT\n", stderr);
        return 2;
    }
    /* The default slack of 50 us would be added to every delay. Threads inherit this one. */
    prctl(PR_SET_TIMERSLACK, 1UL);

    struct fuse_session *session = fuse_session_new(&args, &operations, sizeof operations, NULL);
    if (!session || fuse_session_mount(session, argv[1]) != 0)
        return 1;
    int err = pthread_create(&server, NULL, serve_requests, session);
    if (!err)
        faults_serve(stdin, stdout);
    fuse_session_unmount(session);
    /* Workers may be in the middle of a stall, so they are not waited for. */
    _exit(err ? 1 : 0);
}
