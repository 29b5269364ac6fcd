#include "source/record/preload.h"

#include "../../../preload/contract.h"
#include "util/terminal.h"

#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/xattr.h>
#include <unistd.h>

#define SHIM_NAME "libiolat-preload"

static char *find_shim(void)
{
    static const char *const folders[] = {".", "../preload", IOLAT_SHIM_FROM_BINDIR};
    char *home = realpath("/proc/self/exe", NULL);
    char *found = NULL;
    if (home)
        *strrchr(home, '/') = '\0';
    for (size_t i = 0; home && !found && i < LENGTH(folders); i++) {
        char *candidate = format("%s/%s/" SHIM_NAME ".so", home, folders[i]);
        found = realpath(candidate, NULL);
        free(candidate);
    }
    free(home);
    return found ? found : realpath(IOLAT_SHIM_DIR "/" SHIM_NAME ".so", NULL);
}

static bool anyone_can_read(const char *path)
{
    struct stat file;
    char *part = must(strdup(path));
    bool open_to_all = stat(part, &file) == 0 && file.st_mode & S_IROTH;
    for (char *slash; open_to_all && (slash = strrchr(part, '/')) != part;) {
        *slash = '\0';
        open_to_all = stat(part, &file) == 0 && file.st_mode & S_IXOTH;
    }
    free(part);
    return open_to_all;
}

/* The loader splits LD_PRELOAD at spaces and colons, and expands $. Only root can change user. */
static bool can_preload(const char *path)
{
    return !strpbrk(path, " \t\n:$") && (geteuid() != 0 || anyone_can_read(path));
}

/* The copy's path, or NULL. Containers mount /dev/shm noexec, and some hosts /tmp. */
static char *copy_into(const char *folder, const char *original)
{
    struct statvfs system;
    if (statvfs(folder, &system) != 0 || system.f_flag & ST_NOEXEC)
        return NULL;
    char *path = format("%s/" SHIM_NAME "-XXXXXX.so", folder);
    int from = open(original, O_RDONLY | O_CLOEXEC);
    int to = mkostemps(path, strlen(".so"), O_CLOEXEC);
    ssize_t sent = -1;
    while (from >= 0 && to >= 0 && (sent = sendfile(to, from, NULL, MIB)) > 0) {
    }
    if (to < 0 || sent < 0 || fchmod(to, 0644) != 0) {
        if (to >= 0)
            unlink(path);
        free(path);
        path = NULL;
    }
    close(from);
    close(to);
    return path;
}

int shim_prepare(struct shim *shim)
{
    /* Root's own come first: nobody else can put a library under a name that is freed there. */
    static const char *const folders[] = {"/run", "/var/cache", "/dev/shm", "/tmp", "/var/tmp"};
    char *original = find_shim();
    *shim = (struct shim){.path = original};
    if (!original) {
        fail(EXIT_ERROR, "cannot find " SHIM_NAME ".so, which belongs in %s", IOLAT_SHIM_DIR);
        hint("put it beside iolat, or install iolat again");
        return EXIT_ERROR;
    }
    if (can_preload(original))
        return EXIT_DONE;

    *shim = (struct shim){.is_copy = true};
    for (size_t i = 0; !shim->path && i < LENGTH(folders); i++)
        shim->path = copy_into(folders[i], original);
    if (!shim->path) {
        fail(EXIT_ERROR, "cannot preload %s from where it is, or copy it to /tmp", original);
        hint("install iolat at a path that all can read, with no space or colon in it");
    }
    free(original);
    return shim->path ? EXIT_DONE : EXIT_ERROR;
}

void shim_remove_copy(const struct shim *shim)
{
    if (shim->is_copy && shim->path)
        unlink(shim->path);
}

static void set_variable(const char *name, char *value)
{
    setenv(name, value, true);
    free(value);
}

/* Last, so that it times what other preloaded libraries let through; and once, when nested. */
static char *preload_list(const char *shim_path)
{
    const char *existing = getenv("LD_PRELOAD");
    char *others = must(strdup(existing ? existing : ""));
    char *list = must(malloc(strlen(others) + strlen(shim_path) + 2));
    char *end = list;
    for (char *rest = others, *item; (item = strsep(&rest, ": "));)
        if (item[0] && !strstr(item, SHIM_NAME))
            end += sprintf(end, "%s:", item);
    stpcpy(end, shim_path);
    free(others);
    return list;
}

void shim_export(const struct shim *shim, const char *registry_path)
{
    set_variable("LD_PRELOAD", preload_list(shim->path));
    setenv(REGISTRY_VARIABLE, registry_path, true);
    /* A program built with AddressSanitizer would refuse to start after any preloaded library. */
    const char *options = getenv("ASAN_OPTIONS");
    set_variable("ASAN_OPTIONS", format("verify_asan_link_order=0%s%s", options ? ":" : "",
                                        options ? options : ""));
}

/* The file that execvp would run, to free; or NULL. */
static char *find_program(const char *name)
{
    if (strchr(name, '/'))
        return must(strdup(name));
    const char *search = getenv("PATH");
    char *folders = must(strdup(search ? search : "/bin:/usr/bin"));
    char *found = NULL;
    for (char *rest = folders, *folder; !found && (folder = strsep(&rest, ":"));) {
        found = format("%s/%s", folder[0] ? folder : ".", name);
        if (access(found, X_OK) != 0) {
            free(found);
            found = NULL;
        }
    }
    free(folders);
    return found;
}

static bool is_static(int fd)
{
    ElfW(Ehdr) file;
    ElfW(Phdr) segment;
    if (pread(fd, &file, sizeof file, 0) != sizeof file ||
        memcmp(file.e_ident, ELFMAG, SELFMAG) != 0 || file.e_phentsize != sizeof segment)
        return false;
    for (size_t i = 0; i < file.e_phnum; i++)
        if (pread(fd, &segment, sizeof segment, (off_t)(file.e_phoff + i * sizeof segment)) !=
                sizeof segment ||
            segment.p_type == PT_INTERP)
            return false;
    return true;
}

static bool gains_privileges(const char *path)
{
    struct stat file;
    if (stat(path, &file) != 0)
        return false;
    return (file.st_mode & S_ISUID && file.st_uid != getuid()) ||
           (file.st_mode & S_ISGID && file.st_gid != getgid()) ||
           (getuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0);
}

const char *why_not_preloaded(const char *command)
{
    const char *why = "the program that did the work is static, setuid, built for another libc or "
                      "architecture, or was given a fresh environment, as by su --login";
    char *path = find_program(command);
    int fd = path ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (fd >= 0 && is_static(fd))
        why = "it is statically linked, so nothing can be preloaded into it";
    else if (path && gains_privileges(path))
        why = "it is setuid, setgid or has capabilities, so the loader ignores LD_PRELOAD";
    close(fd);
    free(path);
    return why;
}
