#include "lines.h"

#include <fcntl.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <unistd.h>

bool iolat_private_each_line(const char *path, bool (*visit)(void *context, char *line),
                             void *context)
{
    char block[1024];
    char line[1024];
    size_t length = 0;
    long fd = syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    bool goes_on = true;
    for (long got; goes_on && (got = syscall(SYS_read, fd, block, sizeof block)) > 0;) {
        for (long i = 0; goes_on && i < got; i++) {
            if (block[i] == '\n') {
                line[length] = '\0';
                goes_on = visit(context, line);
                length = 0;
            } else if (length < sizeof line - 1) {
                line[length++] = block[i];
            }
        }
    }
    line[length] = '\0';
    if (length)
        visit(context, line);
    syscall(SYS_close, fd);
    return true;
}

/* Not strtoul, which newer glibc renames to what neither older ones nor musl have. */
uint64_t iolat_private_next_number(char **text, unsigned base)
{
    const char *digits = base == 16 ? "0123456789abcdef" : "0123456789";
    uint64_t number = 0;
    *text += strcspn(*text, digits);
    for (const char *digit; **text && (digit = strchr(digits, **text)); ++*text)
        number = number * base + (uint64_t)(digit - digits);
    return number;
}

/* A line is "START-END rwxs OFFSET MAJOR:MINOR INODE PATH". */
struct iolat_private_mapping iolat_private_parse_mapping(char *line)
{
    struct iolat_private_mapping mapping = {.start = iolat_private_next_number(&line, 16)};
    mapping.end = iolat_private_next_number(&line, 16);
    mapping.is_shared = strlen(line) > 4 && line[4] == 's';
    mapping.offset = iolat_private_next_number(&line, 16);
    unsigned major = (unsigned)iolat_private_next_number(&line, 16);
    mapping.device = makedev(major, (unsigned)iolat_private_next_number(&line, 16));
    iolat_private_next_number(&line, 10);
    mapping.path = line + strspn(line, " ");
    return mapping;
}
