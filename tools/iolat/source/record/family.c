#include "source/record/family.h"

#include "../../../../lib/lines.h"
#include "util/file.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct pids LIST(int32_t);

static bool note_counter(void *context, char *line)
{
    static const char *const names[DIRECTIONS][3] = {{"syscr", "rchar", "read_bytes"},
                                                     {"syscw", "wchar", "write_bytes"}};
    struct io_counters *counters = context;
    const char *name = strsep(&line, ":");
    for (size_t way = 0; line && way < DIRECTIONS; way++) {
        int64_t *places[] = {&counters->calls[way].calls, &counters->calls[way].bytes,
                             &counters->device_bytes[way]};
        for (size_t i = 0; i < LENGTH(places); i++)
            if (strcmp(name, names[way][i]) == 0)
                *places[i] += strtoll(line, NULL, 10);
    }
    return true;
}

/* Shows visit each line of a file in a folder. False if it cannot be opened. */
static bool each_line(const char *folder, const char *name,
                      bool (*visit)(void *context, char *line), void *context)
{
    char *path = format("%s/%s", folder, name);
    bool opened = iolat_private_each_line(path, visit, context);
    free(path);
    return opened;
}

/* The paths of the entries in a folder of a process's, which are numbers. */
static struct texts entries_of(const char *process, const char *folder)
{
    struct texts paths = {0};
    char *path = format("%s/%s", process, folder);
    DIR *listing = opendir(path);
    for (struct dirent *entry; listing && (entry = readdir(listing));)
        if (entry->d_name[0] != '.')
            APPEND(paths, format("%s/%s", path, entry->d_name));
    if (listing)
        closedir(listing);
    free(path);
    return paths;
}

static void add_children(struct pids *pids, struct texts threads)
{
    EACH(thread, threads) {
        char *list = read_first_line("%s/children", *thread);
        for (char *rest = list; rest && *rest;)
            APPEND(*pids, (int32_t)iolat_private_next_number(&rest, 10));
        free(list);
    }
}

struct mapped {
    const char *registry_path;
    bool anything, registry, ring, aio;
};

static bool note_mapping(void *context, char *line)
{
    struct mapped *mapped = context;
    const char *path = iolat_private_parse_mapping(line).path;
    mapped->anything = true;
    mapped->registry |= strncmp(path, mapped->registry_path, strlen(mapped->registry_path)) == 0;
    mapped->ring |= strcmp(path, "anon_inode:[io_uring]") == 0;
    mapped->aio |= strcmp(path, "/[aio] (deleted)") == 0;
    return true;
}

static struct ring *find_ring(struct rings rings, int64_t inode)
{
    EACH(ring, rings)
        if (ring->inode == inode)
            return ring;
    return NULL;
}

static void add_rings(struct rings *rings, const char *process)
{
    struct texts descriptors = entries_of(process, "fd");
    EACH(link, descriptors) {
        char target[32] = "";
        if (readlink(*link, target, sizeof target - 1) < 0 ||
            !same_text(target, "anon_inode:[io_uring]"))
            continue;
        char *path = format("%s/fdinfo%s", process, strrchr(*link, '/'));
        struct ring ring = {read_number(path, "ino"), read_number(path, "SqHead")};
        if (!find_ring(*rings, ring.inode))
            APPEND(*rings, ring);
        free(path);
    }
    texts_clear(&descriptors);
}

static void weigh(struct family *family, const char *process, struct texts threads, bool has_shim)
{
    struct io_counters own = {0};
    EACH(thread, threads)
        each_line(*thread, "io", note_counter, &own);
    struct busiest *busiest = &family->busiest[has_shim];
    int64_t calls = own.calls[READING].calls + own.calls[WRITING].calls;
    char *name = calls > busiest->calls ? read_first_line("%s/comm", process) : NULL;
    if (name) {
        *busiest = (struct busiest){.calls = calls, .has_shim = has_shim};
        snprintf(busiest->name, sizeof busiest->name, "%s", name);
    }
    free(name);
}

static void look_at(struct family *family, int32_t pid, struct pids *pids, struct rings *rings)
{
    char *process = format("/proc/%d", pid);
    struct mapped mapped = {.registry_path = family->registry_path};
    each_line(process, "io", note_counter, &family->counters);
    /* A zombie's list can be read, and is empty. */
    if (!each_line(process, "maps", note_mapping, &mapped))
        family->has_secrets |= access(process, F_OK) == 0;
    if (mapped.ring)
        add_rings(rings, process);
    family->has_foreign_aio |= mapped.aio && !mapped.registry;
    struct texts threads = entries_of(process, "task");
    if (family->seeks_busiest && mapped.anything)
        weigh(family, process, threads, mapped.registry);
    add_children(pids, threads);
    texts_clear(&threads);
    free(process);
}

/* A ring that is busy does not show its count. */
static void replace_rings(struct family *family, struct rings now)
{
    EACH(before, family->rings) {
        struct ring *same = find_ring(now, before->inode);
        if (same)
            same->submissions = max64(same->submissions, before->submissions);
        else
            family->past_submissions += max64(before->submissions, 0);
    }
    free(family->rings.items);
    family->rings = now;
}

/* A process's counters hold those of the children that it has reaped, so parents come first. */
void family_look(struct family *family)
{
    struct io_counters own = {0};
    struct io_counters *all = &family->counters;
    *all = (struct io_counters){0};
    family->is_known = each_line("/proc/self", "io", note_counter, all);
    each_line("/proc/thread-self", "io", note_counter, &own);
    for (size_t way = 0; way < DIRECTIONS; way++) {
        all->calls[way].calls -= own.calls[way].calls;
        all->calls[way].bytes -= own.calls[way].bytes;
        all->device_bytes[way] -= own.device_bytes[way];
    }
    struct pids pids = {0};
    struct rings rings = {0};
    add_children(&pids, (struct texts){(char *[]){"/proc/thread-self"}, 1});
    family->eldest = pids.count ? pids.items[0] : 0;
    family->has_secrets = false;
    for (size_t i = 0; i < pids.count; i++)
        look_at(family, pids.items[i], &pids, &rings);
    replace_rings(family, rings);
    free(pids.items);
}

int64_t family_submissions(const struct family *family)
{
    int64_t submissions = family->past_submissions;
    EACH(ring, family->rings)
        submissions += max64(ring->submissions, 0);
    return submissions;
}
