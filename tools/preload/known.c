/* Which series each descriptor's operations go to. The kernel is asked once for each kind. */
#include "shim.h"

#include <errno.h>
#include <pthread.h>
#include <sys/statfs.h>

uint16_t known[KNOWN_DESCRIPTORS][8];
static unsigned known_below;
static pid_t owner; /* a vfork child shares the table above, but has descriptors of its own */

static void in_forked_child(void)
{
    IOLAT_STORE(owner, getpid());
    /* It is about to become another type of backend. */
    if (backend_name())
        forget_range(0, KNOWN_DESCRIPTORS);
}

void stop_remembering(void)
{
    IOLAT_STORE(owner, 0);
}

void watch_forks(void)
{
    IOLAT_STORE(owner, getpid());
    pthread_atfork(NULL, NULL, in_forked_child);
}

bool is_stored(int fd, const struct stat *file)
{
    struct statfs system;
    if (!S_ISREG(file->st_mode) && !S_ISDIR(file->st_mode))
        return S_ISBLK(file->st_mode);
    return file->st_blocks || fstatfs(fd, &system) != 0 || !is_made_up((uint32_t)system.f_type);
}

static void remember(unsigned fd, enum io_type io_type, unsigned series)
{
    if (fd >= KNOWN_DESCRIPTORS || getpid() != IOLAT_LOAD(owner))
        return;
    unsigned below = IOLAT_LOAD(known_below);
    while (below <= fd && !__atomic_compare_exchange_n(&known_below, &below, fd + 1, true,
                                                       __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
    }
    __atomic_store_n(&known[fd][io_type], (uint16_t)series, __ATOMIC_RELEASE);
}

unsigned look_up(int fd, enum io_type io_type)
{
    /* A descendant that has the shim but no registry must not pay an fstat for each call. */
    if (never_records())
        return ELSEWHERE;
    int saved_errno = errno;
    struct stat file;
    unsigned series = ELSEWHERE;
    if (fstat(fd, &file) == 0) {
        bool counts = is_stored(fd, &file) && (!S_ISDIR(file.st_mode) || io_type == IO_FSYNC);
        bool records = counts && start_recording();
        dev_t device = S_ISBLK(file.st_mode) ? file.st_rdev : file.st_dev;
        if (records)
            series = series_of((struct place){device, fd, NULL}, io_type);
        /* A backend can write to the log before it knows its type. */
        if (counts == records && (!counts || fd > STDERR_FILENO || !backend_name()))
            remember((unsigned)fd, io_type, series);
    }
    errno = saved_errno;
    return series;
}

static bool is_known_as_file(int fd)
{
    for (size_t io_type = 0; (unsigned)fd < KNOWN_DESCRIPTORS && io_type < IO_TYPES; io_type++)
        if (IOLAT_LOAD(known[fd][io_type]) >= FIRST_SERIES)
            return true;
    return false;
}

/* If another thread has closed it in the open since the call, it is no longer known. */
bool was_replaced(int fd)
{
    int saved_errno = errno;
    struct stat file;
    bool replaced = is_known_as_file(fd) && fstat(fd, &file) == 0 && !is_stored(fd, &file) &&
                    is_known_as_file(fd);
    if (replaced)
        forget(fd);
    errno = saved_errno;
    return replaced;
}

void forget_range(unsigned first, unsigned last)
{
    for (unsigned fd = first, end = IOLAT_LOAD(known_below); fd <= last && fd < end; fd++)
        for (size_t io_type = 0; io_type < IO_TYPES; io_type++)
            if (IOLAT_LOAD(known[fd][io_type]) != UNKNOWN)
                IOLAT_STORE(known[fd][io_type], UNKNOWN);
}

void forget(int fd)
{
    forget_range((unsigned)fd, (unsigned)fd);
}
