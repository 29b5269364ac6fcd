#include "source/trace/subject.h"

#include "source/disks.h"
#include "source/trace/contract.h"
#include "util/file.h"
#include "util/terminal.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <linux/magic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <unistd.h>

static int add_pids(const char *list, struct chosen *chosen)
{
    for (const char *at = list; *(at += strspn(at, ", \t\r\n")) || !chosen->numbers.count;) {
        char *end;
        long pid = strtol(at, &end, 10);
        if (pid < 1 || pid > INT32_MAX || !strchr(", \t\r\n", *end))
            return fail(EXIT_REFUSED, "invalid --pid '%s': it is not a list of process ids", list);
        char *name = read_first_line("/proc/%ld/comm", pid);
        if (!chosen->words)
            chosen->words = format("%s (%ld)", name ? name : "process", pid);
        free(name);
        APPEND(chosen->numbers, (uint32_t)pid);
        at = end;
    }
    chosen->required = chosen->numbers.count;
    if (chosen->required > 1)
        append_text(&chosen->words, " and %zu more", chosen->required - 1);
    return EXIT_DONE;
}

/* The kernel keeps only the start of a long name. */
static int add_named(const char *wanted, struct chosen *chosen)
{
    glob_t found = {0};
    size_t before = chosen->numbers.count;
    glob("/proc/[1-9]*/comm", GLOB_NOSORT, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        char *name = read_first_line("%s", found.gl_pathv[i]);
        if (name && strncmp(name, wanted, NAME_SIZE - 1) == 0)
            APPEND(chosen->numbers,
                   (uint32_t)strtoul(found.gl_pathv[i] + strlen("/proc/"), NULL, 10));
        free(name);
    }
    globfree(&found);
    append_text(&chosen->words, "%s%s", before ? ", " : "", wanted);
    if (chosen->numbers.count > before)
        return EXIT_DONE;
    fail(EXIT_REFUSED, "no process is named '%s'", wanted);
    hint("'ps -e' lists the names; to trace one from its start, put its command after --");
    return EXIT_REFUSED;
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the groups */
static void add_members(const char *group, struct chosen *chosen)
{
    char *path = format("%s/cgroup.procs", group);
    char *pattern = format("%s/*/", group);
    FILE *in = fopen(path, "re");
    glob_t below = {0};
    for (char line[32]; in && fgets(line, sizeof line, in);)
        APPEND(chosen->numbers, (uint32_t)strtoul(line, NULL, 10));
    glob(pattern, GLOB_ONLYDIR, NULL, &below);
    for (size_t i = 0; i < below.gl_pathc; i++)
        add_members(below.gl_pathv[i], chosen);
    if (in)
        fclose(in);
    globfree(&below);
    free(pattern);
    free(path);
}

/* It may be a path, what /proc/PID/cgroup and systemctl show, or a unit in one of the slices. */
static char *find_cgroup(const char *name)
{
    static const char *const roots[] = {"", "/sys/fs/cgroup/", "/sys/fs/cgroup/unified/"};
    static const char *const slices[] = {"", "*.slice/", "*.slice/*.slice/",
                                         "*.slice/*.slice/*.slice/"};
    char *path = NULL;
    for (size_t depth = 0; depth < (strchr(name, '/') || !name[0] ? 1 : LENGTH(slices)); depth++) {
        for (size_t root = depth > 0; root < LENGTH(roots) && !path; root++) {
            char *pattern = format("%s%s", roots[root], slices[depth]);
            glob_t found = {0};
            glob(pattern, 0, NULL, &found);
            for (size_t i = 0; i < (depth ? found.gl_pathc : 1) && !path; i++) {
                struct statfs system;
                char *tried = format("%s%s", depth ? found.gl_pathv[i] : pattern, name);
                if (statfs(tried, &system) == 0 && system.f_type == CGROUP2_SUPER_MAGIC)
                    path = copy_text(tried);
                free(tried);
            }
            globfree(&found);
            free(pattern);
        }
    }
    return path;
}

static int open_cgroup(const char *name, struct chosen *chosen)
{
    chosen->words = format("the control group %s", name);
    chosen->cgroup.path = find_cgroup(name);
    if (cgroup_reopen(&chosen->cgroup)) {
        add_members(chosen->cgroup.path, chosen);
        return EXIT_DONE;
    }
    fail(EXIT_REFUSED, "cannot trace %s: it is not a control group of version 2", name);
    hint("the line of /proc/PID/cgroup that starts with 0:: names a process's");
    return EXIT_REFUSED;
}

bool cgroup_reopen(struct cgroup *cgroup)
{
    struct stat named;
    if (!cgroup->path || stat(cgroup->path, &named) != 0 || named.st_ino == cgroup->inode)
        return false;
    int fd = open(cgroup->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0)
        return false;
    close(cgroup->fd);
    cgroup->fd = fd;
    cgroup->inode = named.st_ino;
    return true;
}

/* The root of the hierarchy has no such file, and is never empty. */
bool cgroup_is_populated(const struct cgroup *cgroup)
{
    char *state = read_first_line("%s/cgroup.events", cgroup->path);
    bool populated = state ? same_text(state, "populated 1") : access(cgroup->path, F_OK) == 0;
    free(state);
    return populated;
}

void cgroup_close(struct cgroup *cgroup)
{
    if (cgroup->path)
        close(cgroup->fd);
    free(cgroup->path);
}

static int add_devices(const char *given, struct chosen *chosen)
{
    struct stat info;
    struct texts stack = {0};
    bool is_node = stat(given, &info) == 0 && S_ISBLK(info.st_mode);
    char *directory = is_node ? device_directory(info.st_rdev) : NULL;
    if (directory || !strchr(given, '/'))
        add_stack_of(&stack, directory ? device_name(directory) : given, false);
    EACH(name, stack) {
        char *number = read_first_line("/sys/class/block/%s/dev", *name);
        char *minor = NULL;
        uint32_t major = number ? (uint32_t)strtoul(number, &minor, 10) : 0;
        if (major)
            APPEND(chosen->numbers, major << MINOR_BITS | (uint32_t)strtoul(minor + 1, NULL, 10));
        free(number);
    }
    chosen->words = copy_text(stack.count ? stack.items[0] : NULL);
    texts_clear(&stack);
    free(directory);
    if (chosen->numbers.count)
        return EXIT_DONE;
    fail(EXIT_REFUSED, "cannot trace %s: it is not a block device", given);
    hint("lsblk lists them, and 'findmnt -T PATH' names the one under a file");
    return EXIT_REFUSED;
}

int subject_resolve(const struct subject *subject, struct chosen *chosen)
{
    *chosen = (struct chosen){.cgroup.fd = -1};
    if (subject->cgroup)
        return open_cgroup(subject->cgroup, chosen);
    if (subject->device)
        return add_devices(subject->device, chosen);
    if (subject->all || subject->command) {
        chosen->words = copy_text(subject->all ? "the whole machine" : subject->command[0]);
        return EXIT_DONE;
    }
    int status = subject->pids ? add_pids(subject->pids, chosen) : EXIT_DONE;
    return status || !subject->name ? status : add_named(subject->name, chosen);
}

void chosen_clear(struct chosen *chosen)
{
    free(chosen->numbers.items);
    free(chosen->words);
}
