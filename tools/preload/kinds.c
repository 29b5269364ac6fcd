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

/* The kernel's own files call themselves regular, but no storage is behind them. */
static bool is_made_up(int fd, const struct stat *file)
{
    static const uint32_t magics[] = {
        0x9fa0,     /* proc */
        0x62656572, /* sysfs */
        0x27e0eb,   /* cgroup */
        0x63677270, /* cgroup2 */
        0x64626720, /* debugfs */
        0x74726163, /* tracefs */
        0x73636673, /* securityfs */
        0xf97cff8c, /* selinuxfs */
        0x19800202, /* mqueue */
        0x09041934, /* anonymous inodes, such as eventfd's */
    };
    struct statfs system;
    if (file->st_blocks || fstatfs(fd, &system) != 0)
        return false;
    for (size_t i = 0; i < sizeof magics / sizeof *magics; i++)
        if ((uint32_t)system.f_type == magics[i])
            return true;
    return false;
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
    bool stored = S_ISBLK(file.st_mode) || (S_ISREG(file.st_mode) && !is_made_up(fd, &file));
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
