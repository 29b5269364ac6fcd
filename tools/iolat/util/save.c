#include "util/save.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Where a save goes. */
struct destination {
    char *path;      /* with symbolic links followed, so that they survive the rename */
    char *temporary; /* NULL when writing in place */
    int fd;
};

static bool is_stream(const struct stat *info)
{
    struct stat out;
    /* Renaming over /dev/stdout's file would detach it from the shell that opened it. */
    bool is_stdout = fstat(STDOUT_FILENO, &out) == 0 && out.st_dev == info->st_dev &&
                     out.st_ino == info->st_ino && S_ISREG(info->st_mode);
    return S_ISCHR(info->st_mode) || S_ISFIFO(info->st_mode) || is_stdout;
}

static mode_t default_mode(void)
{
    mode_t mask = umask(0);
    umask(mask);
    return 0666 & ~mask;
}

/* Opens the temporary file, if one is needed. Returns NULL, or the reason why it cannot. */
static const char *begin_save(const char *path, struct destination *to)
{
    struct stat info;
    bool exists = stat(path, &info) == 0;
    *to = (struct destination){.fd = -1};
    if (!exists && (errno != ENOENT || !path[0] || path[strlen(path) - 1] == '/'))
        return strerror(errno);
    if (exists && access(path, W_OK) != 0)
        return strerror(errno);
    if (exists && is_stream(&info))
        return NULL;
    if (exists && !S_ISREG(info.st_mode))
        return S_ISDIR(info.st_mode) ? "it is a directory" : "it is not a regular file";

    to->path = exists ? realpath(path, NULL) : strdup(path);
    if (!to->path)
        return strerror(errno);
    char *copy = must(strdup(to->path));
    to->temporary = format("%s/.iolat-XXXXXX", dirname(copy));
    free(copy);
    to->fd = mkostemp(to->temporary, O_CLOEXEC);
    if (to->fd < 0)
        return strerror(errno);
    fchmod(to->fd, exists ? info.st_mode & 0777 : default_mode());
    return NULL;
}

/* A rename is only safe from a power cut once its directory is synced. Returns 0 or -1. */
static int sync_name(const struct destination *to)
{
    char *copy = must(strdup(to->path));
    int directory = open(dirname(copy), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    free(copy);
    /* We may be allowed to write to a directory, and not to open it. */
    if (directory < 0)
        return syncfs(to->fd);
    int error = fsync(directory) == 0 ? 0 : errno;
    close(directory);
    errno = error;
    /* EINVAL comes from a file system that has no such sync. */
    return error && error != EINVAL ? -1 : 0;
}

static void end_save(struct destination *to, bool renamed)
{
    if (to->temporary && to->fd >= 0 && !renamed)
        unlink(to->temporary);
    free(to->temporary);
    free(to->path);
}

struct save_check check_save(const char *path)
{
    struct destination to;
    const char *problem = begin_save(path, &to);
    if (to.fd >= 0)
        close(to.fd);
    struct save_check check = {problem, !to.temporary};
    end_save(&to, false);
    return check;
}

const char *save_file(const char *path, bool durably, void (*write_to)(FILE *out, const void *data),
                      const void *data)
{
    struct destination to;
    const char *problem = begin_save(path, &to);
    if (!problem) {
        FILE *out = to.temporary ? fdopen(to.fd, "w") : fopen(path, "ae");
        if (out)
            write_to(out, data);
        if (!out || fflush(out) != 0 || ferror(out) ||
            (to.temporary &&
             ((durably && fsync(to.fd) != 0) || rename(to.temporary, to.path) != 0 ||
              (durably && sync_name(&to) != 0))))
            problem = strerror(errno);
        if (out)
            fclose(out);
    }
    end_save(&to, !problem);
    return problem;
}
