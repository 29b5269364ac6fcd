#include "source/workload/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MOST_FILES = 1024 /* that runs can have in one directory at once */
};

/* What the janitor made. */
struct made {
    int error;
    int number;
    ino_t inode;
};

int open_file(const char *path, int flags)
{
    int fd = open(path, flags, 0600);
    return fd < 0 && errno == EINVAL ? open(path, flags & ~O_DIRECT, 0600) : fd;
}

static char *path_of(const char *directory, int number)
{
    return format("%s/.iolat-scratch-%d", directory, number);
}

/* Whether path is still the name of an open file. */
static bool names(const char *path, int fd)
{
    struct stat named;
    struct stat opened;
    return lstat(path, &named) == 0 && fstat(fd, &opened) == 0 && named.st_ino == opened.st_ino;
}

/* A janitor keeps its file locked, so one of ours that can be locked has been left behind. */
static void remove_if_left(const char *path)
{
    struct stat info;
    if (lstat(path, &info) != 0 || !S_ISREG(info.st_mode) || info.st_uid != geteuid())
        return;
    int fd = open(path, O_RDWR | O_NOFOLLOW | O_NONBLOCK);
    if (fd >= 0 && flock(fd, LOCK_EX | LOCK_NB) == 0 && names(path, fd))
        unlink(path);
    if (fd >= 0)
        close(fd);
}

/* Returns the locked file, or -1 with errno set: to EEXIST if the name is another run's. */
static int claim(const char *path)
{
    remove_if_left(path);
    int fd = open(path, O_RDWR | O_CREAT | O_EXCL, 0600);
    if (fd < 0)
        return -1;
    /* Until it is locked, another janitor can take it for one that was left. */
    flock(fd, LOCK_EX);
    if (names(path, fd))
        return fd;
    close(fd);
    errno = EEXIST;
    return -1;
}

/* It must outlive a kill of iolat's process group, and of all that is called iolat. */
static _Noreturn void be_janitor(const char *directory, int socket)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    setsid();
    prctl(PR_SET_NAME, "scratch-janitor");
    memset(program_invocation_name, ' ', strlen(program_invocation_name));

    struct made made = {.error = EEXIST, .number = -1};
    struct stat info = {0};
    char *path = NULL;
    int fd = -1;
    while (made.error == EEXIST && ++made.number < MOST_FILES) {
        free(path);
        path = path_of(directory, made.number);
        fd = claim(path);
        made.error = fd < 0 || fstat(fd, &info) != 0 ? errno : 0;
    }
    made.inode = info.st_ino;
    char nothing;
    if (write(socket, &made, sizeof made) == sizeof made)
        while (read(socket, &nothing, 1) > 0) {
        }
    if (fd >= 0 && names(path, fd))
        unlink(path);
    _exit(EXIT_DONE);
}

static int open_named(const char *directory, int flags, struct janitor *janitor)
{
    int sockets[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0)
        return -1;
    pid_t pid = fork();
    if (pid == 0) {
        close(sockets[0]);
        be_janitor(directory, sockets[1]);
    }
    struct made made = {.error = pid < 0 ? errno : ECHILD};
    close(sockets[1]);
    if (pid < 0)
        close(sockets[0]);
    else
        *janitor = (struct janitor){pid, sockets[0]};
    if (pid < 0 || read(sockets[0], &made, sizeof made) != sizeof made || made.error) {
        errno = made.error;
        return -1;
    }

    char *path = path_of(directory, made.number);
    int fd = open_file(path, flags | O_NOFOLLOW);
    free(path);
    /* Whoever may write to the directory could have put another file in its place. */
    struct stat info;
    if (fd < 0 || (fstat(fd, &info) == 0 && info.st_ino == made.inode))
        return fd;
    close(fd);
    errno = EEXIST;
    return -1;
}

int scratch_open(const char *directory, int flags, bool named, struct janitor *janitor)
{
    int fd = named ? -1 : open_file(directory, flags | O_TMPFILE | O_EXCL);
    /* Not every file system can make a file with no name. */
    if (fd < 0 && (named || errno == EOPNOTSUPP || errno == EISDIR))
        fd = open_named(directory, flags, janitor);
    return fd;
}

void janitor_finish(struct janitor *janitor)
{
    if (!janitor->pid)
        return;
    /* Unlike close, this reaches the janitor while other threads still have the socket. */
    shutdown(janitor->socket, SHUT_WR);
    close(janitor->socket);
    waitpid(janitor->pid, NULL, 0);
    janitor->pid = 0;
}
