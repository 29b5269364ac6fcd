/*
 * When root becomes another user, the programs that it then starts cannot open root's registry.
 * Nor may they: whoever can truncate the file can kill every process that maps it. So the registry
 * becomes that user's only if no recorded process maps it, as under `iolat record -- runuser`.
 * Otherwise it stays root's, with a note of who was left out.
 */
#include "shim.h"
#include "wrap.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>

bool is_about_to_switch_user(void)
{
    static const char *const switchers[] = {"su",      "runuser", "setpriv",
                                            "su-exec", "chpst",   "setuidgid"};
    char name[IOLAT_NAME_SIZE] = "";
    if (geteuid() != 0 || prctl(PR_GET_NAME, name) != 0)
        return false;
    for (size_t i = 0; i < sizeof switchers / sizeof *switchers; i++)
        if (strcmp(name, switchers[i]) == 0)
            return true;
    return false;
}

void note_switcher(void)
{
    iolat_registry *opened = iolat_registry_open(registry_path, IOLAT_WRITE_FOREVER);
    if (!opened)
        return;
    struct logbook *found = logbook_of(opened, false);
    if (found)
        ADD(found->switchers, 1);
    opened->access = IOLAT_WRITE;
    iolat_registry_close(opened);
}

/* Whoever owns the directory could have put another of root's files under the registry's name. */
static bool is_roots_registry(int fd)
{
    struct stat file;
    char magic[sizeof IOLAT_REGISTRY_MAGIC - 1];
    return fstat(fd, &file) == 0 && S_ISREG(file.st_mode) && file.st_uid == 0 &&
           file.st_nlink == 1 && syscall(SYS_read, fd, magic, sizeof magic) == sizeof magic &&
           memcmp(magic, IOLAT_REGISTRY_MAGIC, sizeof magic) == 0;
}

/* Each recorded process has a shared lock for as long as it has the mapping. */
static bool hand_over(uid_t user)
{
    int fd = open(registry_path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return false;
    bool done = is_roots_registry(fd) && flock(fd, LOCK_EX | LOCK_NB) == 0 &&
                fchown(fd, user, (gid_t)-1) == 0;
    close(fd);
    return done;
}

static void note_unseen(iolat_registry *in, uid_t user)
{
    char digits[DECIMAL_SIZE];
    if (in)
        iolat_registry_series(in, &(iolat_label){UNSEEN_USER_LABEL, decimal(digits, user)}, 1);
}

static void before_becoming(uid_t user)
{
    if (!registry_path[0] || user == 0 || user == (uid_t)-1 || geteuid() != 0)
        return;
    int saved_errno = errno;
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    if (registry)
        note_unseen(registry, user);
    else if (!hand_over(user))
        note_unseen(iolat_registry_open(registry_path, IOLAT_WRITE_FOREVER), user);
    pthread_setcancelstate(cancel_state, NULL);
    errno = saved_errno;
}

WRAP(int, setuid, (uid_t user))
{
    before_becoming(user);
    return NEXT(setuid)(user);
}

WRAP(int, setreuid, (uid_t real, uid_t effective))
{
    before_becoming(real);
    return NEXT(setreuid)(real, effective);
}

WRAP(int, setresuid, (uid_t real, uid_t effective, uid_t saved))
{
    before_becoming(real);
    return NEXT(setresuid)(real, effective, saved);
}
