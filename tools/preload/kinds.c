/* Which descriptors are open on storage. The kernel is asked once for each. */
#include "shim.h"

#include <pthread.h>
#include <sys/stat.h>
#include <sys/statfs.h>

uint8_t known_kinds[KNOWN_DESCRIPTORS];
static unsigned known_below;
static pid_t owner; /* a vfork child shares the table above, but has descriptors of its own */

static void note_owner(void)
{
    IOLAT_STORE(owner, getpid());
}

void stop_remembering(void)
{
    IOLAT_STORE(owner, 0);
}

void watch_forks(void)
{
    note_owner();
    pthread_atfork(NULL, NULL, note_owner);
}

static bool has_storage(int fd, const struct stat *file)
{
    struct statfs system;
    return file->st_blocks || fstatfs(fd, &system) != 0 || !is_made_up((uint32_t)system.f_type);
}

static void remember(unsigned fd, enum kind kind)
{
    if (fd >= KNOWN_DESCRIPTORS || getpid() != IOLAT_LOAD(owner))
        return;
    unsigned below = IOLAT_LOAD(known_below);
    while (below <= fd && !__atomic_compare_exchange_n(&known_below, &below, fd + 1, true,
                                                       __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
    }
    IOLAT_STORE(known_kinds[fd], (uint8_t)kind);
}

enum kind kind_of(int fd)
{
    enum kind kind = (unsigned)fd < KNOWN_DESCRIPTORS ? IOLAT_LOAD(known_kinds[fd]) : KIND_UNKNOWN;
    struct stat file;
    if (kind != KIND_UNKNOWN)
        return kind;
    if (fstat(fd, &file) != 0)
        return KIND_IGNORED;
    bool stored = S_ISBLK(file.st_mode) || (S_ISREG(file.st_mode) && has_storage(fd, &file));
    kind = stored && start_recording() ? kind_of_file(fd) : KIND_IGNORED;
    remember((unsigned)fd, kind);
    return kind;
}

void forget_range(unsigned first, unsigned last)
{
    for (unsigned fd = first, end = IOLAT_LOAD(known_below); fd <= last && fd < end; fd++)
        if (IOLAT_LOAD(known_kinds[fd]) != KIND_UNKNOWN)
            IOLAT_STORE(known_kinds[fd], KIND_UNKNOWN);
}

void forget(int fd)
{
    forget_range((unsigned)fd, (unsigned)fd);
}
