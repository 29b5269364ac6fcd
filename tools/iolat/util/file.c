#include "util/file.h"

#include "util/terminal.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

char *read_line_starting(const char *path, const char *start)
{
    FILE *in = fopen(path, "re");
    if (!in)
        return NULL;
    char *line = NULL;
    size_t size = 0;
    ssize_t length;
    do
        length = getline(&line, &size, in);
    while (length >= 0 && strncmp(line, start, strlen(start)) != 0);
    fclose(in);
    if (length < 0) {
        free(line);
        return NULL;
    }
    while (length > 0 && isspace((unsigned char)line[length - 1]))
        line[--length] = '\0';
    return line;
}

char *read_first_line(const char *path_template, ...)
{
    char path[PATH_MAX];
    va_list arguments;
    va_start(arguments, path_template);
    vsnprintf(path, sizeof path, path_template, arguments);
    va_end(arguments);
    return read_line_starting(path, "");
}

char *read_field(const char *path, const char *key)
{
    char *line = read_line_starting(path, key);
    const char *colon = line ? strchr(line, ':') : NULL;
    char *value = colon ? format("%s", colon + 1 + strspn(colon + 1, " \t")) : NULL;
    free(line);
    return value;
}

int64_t read_number(const char *path, const char *key)
{
    char *field = read_field(path, key);
    int64_t number = field ? strtoll(field, NULL, 10) : -1;
    free(field);
    return number;
}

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

int check_can_save(const char *path)
{
    struct destination to;
    const char *problem = begin_save(path, &to);
    if (to.fd >= 0)
        close(to.fd);
    end_save(&to, false);
    return problem ? fail(EXIT_REFUSED, "cannot save to %s: %s", path, problem) : EXIT_DONE;
}

int save_file(const char *path, void (*write_to)(FILE *out, const void *data), const void *data)
{
    struct destination to;
    const char *problem = begin_save(path, &to);
    if (!problem) {
        fflush(stdout);
        FILE *out = to.temporary ? fdopen(to.fd, "w") : fopen(path, "ae");
        if (out)
            write_to(out, data);
        if (!out || fflush(out) != 0 || ferror(out) ||
            (to.temporary &&
             (fsync(to.fd) != 0 || rename(to.temporary, to.path) != 0 || sync_name(&to) != 0)))
            problem = strerror(errno);
        if (out)
            fclose(out);
    }
    end_save(&to, !problem);
    return problem ? fail(EXIT_ERROR, "cannot save to %s: %s", path, problem) : EXIT_DONE;
}
