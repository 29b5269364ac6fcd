/*
 * mlockall refuses a process that maps more than its limit, and the registry alone is more than the
 * usual 8 MB. So where it is only ours that is too much, the shim locks all the rest.
 */
#include "shim.h"
#include "wrap.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>

enum {
    LOCK_ON_FAULT = 1, /* MLOCK_ONFAULT */
    ALL_ON_FAULT = 4,  /* MCL_ONFAULT */
};

struct locking {
    bool locks; /* or else it only counts */
    int flags;
    size_t bytes;
};

struct range {
    uintptr_t start;
    uintptr_t end;
};

static struct range pages_in(const void *start, size_t size)
{
    uintptr_t page = (uintptr_t)sysconf(_SC_PAGESIZE);
    return (struct range){((uintptr_t)start + page - 1) & -page, ((uintptr_t)start + size) & -page};
}

static void take(struct locking *locking, uintptr_t start, uintptr_t end)
{
    if (start >= end)
        return;
    locking->bytes += end - start;
    if (locking->locks)
        RAW_CALL(SYS_mlock2, start, end - start, locking->flags & ALL_ON_FAULT ? LOCK_ON_FAULT : 0,
                 0, 0, 0, 0);
}

/* The table of descriptors can share a mapping with the program's own memory. */
static bool take_unless_ours(void *locking, char *line)
{
    struct iolat_private_mapping mapping = iolat_private_parse_mapping(line);
    struct range table = pages_in(known, sizeof known);
    if (mapping.start - (uintptr_t)registry->base < registry->size)
        return true;
    take(locking, mapping.start, mapping.end < table.start ? mapping.end : table.start);
    take(locking, mapping.start > table.end ? mapping.start : table.end, mapping.end);
    return true;
}

WRAP(int, mlockall, (int flags))
{
    int saved_errno = errno;
    int result = NEXT(mlockall)(flags);
    if (result == 0 || errno != ENOMEM || !registry)
        return result;
    struct locking locking = {.flags = flags};
    struct rlimit limit;
    if (getrlimit(RLIMIT_MEMLOCK, &limit) != 0 ||
        !iolat_private_each_line("/proc/self/maps", take_unless_ours, &locking) ||
        locking.bytes > limit.rlim_cur) {
        errno = ENOMEM;
        return -1;
    }
    locking.locks = true;
    iolat_private_each_line("/proc/self/maps", take_unless_ours, &locking);
    errno = saved_errno;
    return flags & MCL_FUTURE ? NEXT(mlockall)(flags & ~MCL_CURRENT) : 0;
}
