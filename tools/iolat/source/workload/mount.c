#include "source/workload/mount.h"

#include "util/file.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The kernel writes a space, a comma or a backslash as a backslash and three octal digits. */
static char *unescape(char *text)
{
    char *out = text;
    for (const char *in = text; *in; in++) {
        bool escape = *in == '\\' && strspn(in + 1, "01234567") >= 3;
        *out++ = (char)(escape ? (in[1] - '0') * 64 + (in[2] - '0') * 8 + (in[3] - '0') : *in);
        in += escape ? 3 : 0;
    }
    *out = '\0';
    return text;
}

/*
 * proc(5) describes the line: its sixth field has the mount's options, and after " - " come the
 * type, the source and the file system's options.
 */
struct mount mount_of(int fd)
{
    char *fdinfo = format("/proc/self/fdinfo/%d", fd);
    char *start = format("%" PRId64 " ", read_number(fdinfo, "mnt_id"));
    char *line = read_line_starting("/proc/self/mountinfo", start);
    const char *tail = line ? strstr(line, " - ") : NULL;
    char *lists[2] = {0};
    struct mount mount = {0};
    if (tail && sscanf(line, "%*s %*s %*s %*s %*s %ms", &lists[0]) == 1 &&
        sscanf(tail, " - %ms %ms %ms", &mount.type, &mount.source, &lists[1]) == 3) {
        unescape(mount.source);
        /* Both lists start with rw or ro. */
        mount.options = format("%s%s", lists[0], lists[1] + strcspn(lists[1], ","));
    }
    free(lists[0]);
    free(lists[1]);
    free(line);
    free(start);
    free(fdinfo);
    return mount;
}

void mount_free(struct mount *mount)
{
    free(mount->type);
    free(mount->source);
    free(mount->options);
    *mount = (struct mount){0};
}

char *mount_option(const struct mount *mount, const char *name)
{
    size_t length = strlen(name);
    for (const char *at = mount->options; at && (at = strchr(at, ','));) {
        if (strncmp(++at, name, length) != 0 || !strchr("=,", at[length]))
            continue;
        at += length + (at[length] == '=');
        return unescape(must(strndup(at, strcspn(at, ","))));
    }
    return NULL;
}

bool mount_has(const struct mount *mount, const char *option)
{
    char *value = mount_option(mount, option);
    bool set = value != NULL;
    free(value);
    return set;
}
