/*
 * When root becomes another user, as su and runuser do, the programs that it then starts could not
 * open a registry that is private to root. So the registry becomes that user's. Root can still read
 * it, and trusts nothing in it.
 */
#include "shim.h"
#include "wrap.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>

/* Whoever owns the directory could have put another of root's files under the registry's name. */
static bool is_roots_registry(long fd)
{
    struct stat file;
    char magic[sizeof IOLAT_REGISTRY_MAGIC - 1];
    return fstat((int)fd, &file) == 0 && S_ISREG(file.st_mode) && file.st_uid == 0 &&
           file.st_nlink == 1 && syscall(SYS_read, fd, magic, sizeof magic) == sizeof magic &&
           memcmp(magic, IOLAT_REGISTRY_MAGIC, sizeof magic) == 0;
}

/* By raw system calls, which are neither recorded nor cancellation points. */
static void hand_over(uid_t user)
{
    if (!registry || user == 0 || user == (uid_t)-1 || geteuid() != 0)
        return;
    int saved_errno = errno;
    long fd = syscall(SYS_openat, AT_FDCWD, registry_path,
                      O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (fd >= 0) {
        if (is_roots_registry(fd) && fchown((int)fd, user, (gid_t)-1) != 0) {
            /* The user's programs then run unrecorded. */
        }
        syscall(SYS_close, fd);
    }
    errno = saved_errno;
}

WRAP(int, setuid, (uid_t user))
{
    hand_over(user);
    return NEXT(setuid)(user);
}

WRAP(int, setreuid, (uid_t real, uid_t effective))
{
    hand_over(real);
    return NEXT(setreuid)(real, effective);
}

WRAP(int, setresuid, (uid_t real, uid_t effective, uid_t saved))
{
    hand_over(real);
    return NEXT(setresuid)(real, effective, saved);
}
