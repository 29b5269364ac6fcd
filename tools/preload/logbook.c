/* What `iolat record` needs to know, beside the series, to tell how much of the I/O it has seen. */
#include "shim.h"
#include "wrap.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>

void note_traffic(enum direction direction, int64_t calls, int64_t bytes)
{
    if (!logbook)
        return;
    int saved_errno = errno;
    struct traffic *traffic =
        &logbook->shards[(unsigned)sched_getcpu() % LOGBOOK_SHARDS].elsewhere[direction];
    errno = saved_errno;
    if (calls)
        ADD(traffic->calls, calls);
    if (bytes)
        ADD(traffic->bytes, bytes);
}

static int64_t expected_bytes(enum io_type io_type, size_t most_bytes)
{
    return io_type != IO_WRITE ? 0 : most_bytes < INT32_MAX ? (int64_t)most_bytes : INT32_MAX;
}

void expect_elsewhere(enum io_type io_type, size_t most_bytes)
{
    if (io_type <= IO_WRITE)
        note_traffic((enum direction)io_type, 1, expected_bytes(io_type, most_bytes));
}

long settle_elsewhere(enum io_type io_type, size_t most_bytes, long result)
{
    int64_t calls = -(result < 0 && errno == EBADF);
    int64_t bytes = (result < 0 ? 0 : result) - expected_bytes(io_type, most_bytes);
    if (io_type <= IO_WRITE && (calls || bytes))
        note_traffic((enum direction)io_type, calls, bytes);
    return result;
}

/* Opening the registry, and the headers of each object, take no more than this. */
static int allow_for_object(struct dl_phdr_info *object, size_t size, void *allowed)
{
    (void)object;
    (void)size;
    ((struct traffic *)allowed)->calls += 4;
    ((struct traffic *)allowed)->bytes += 2500;
    return 0;
}

static bool lower_to_count(void *context, char *line)
{
    struct traffic *allowed = context;
    int64_t *limit = STARTS_WITH(line, "rchar")   ? &allowed->bytes
                     : STARTS_WITH(line, "syscr") ? &allowed->calls
                                                  : NULL;
    int64_t count = (int64_t)iolat_private_next_number(&line, 10);
    if (limit && count < *limit)
        *limit = count;
    return limit != &allowed->calls;
}

/* The kernel's count is exact, unless this process has read something before exec. */
void note_loading(void)
{
    struct traffic allowed = {0, 0};
    if (!logbook)
        return;
    if (!IOLAT_LOAD(logbook->loads))
        IOLAT_STORE(logbook->loads, true);
    dl_iterate_phdr(allow_for_object, &allowed);
    iolat_private_each_line("/proc/self/io", lower_to_count, &allowed);
    note_traffic(READING, allowed.calls, allowed.bytes);
}

/* The process, if it has mapped a ring and not yet submitted through libc or liburing. */
static pid_t silent;

void note_ring_mapped(void)
{
    if (logbook && __atomic_exchange_n(&silent, getpid(), __ATOMIC_RELAXED) != getpid())
        ADD(logbook->silent_rings, 1);
}

long note_submitted(long count)
{
    if (!logbook || count <= 0)
        return count;
    if (IOLAT_LOAD(silent) && __atomic_exchange_n(&silent, 0, __ATOMIC_RELAXED) == getpid())
        ADD(logbook->silent_rings, -1);
    ADD(logbook->submissions, count);
    return count;
}

/* These read or write with calls of libc's own. */
WRAP(int, eventfd_read, (int fd, uint64_t *value))
{
    int result = NEXT(eventfd_read)(fd, value);
    note_traffic(READING, 1, result ? 0 : (int)sizeof *value);
    return result;
}

WRAP(int, eventfd_write, (int fd, uint64_t value))
{
    int result = NEXT(eventfd_write)(fd, value);
    note_traffic(WRITING, 1, result ? 0 : (int)sizeof value);
    return result;
}

WRAP(sem_t *, sem_open, (const char *name, int flags, mode_t mode, unsigned value))
{
    if (flags & O_CREAT)
        note_traffic(WRITING, 1, sizeof(sem_t));
    return NEXT(sem_open)(name, flags, mode, value);
}

WRAP(int, pthread_setname_np, (pthread_t thread, const char *name))
{
    if (!pthread_equal(thread, pthread_self()))
        note_traffic(WRITING, 1, IOLAT_NAME_SIZE);
    return NEXT(pthread_setname_np)(thread, name);
}

/* liburing may belong to a plugin, and be out of reach of RTLD_NEXT. */
static void *find_for(const char *name, const void *caller)
{
    Dl_info found;
    void *next = find_next(name);
    void *plugin =
        !next && dladdr(caller, &found) ? dlopen(found.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    /* It stays open, since what it gives is kept. */
    return plugin ? dlsym(plugin, name) : next;
}

// NOLINTBEGIN(bugprone-macro-parentheses): a list of arguments brings its own
#define SUBMITS(name, version, parameters, arguments)                            \
    WRAP_VERSION(int, name, version, parameters)                                 \
    {                                                                            \
        static __typeof__(versioned_##name) *next;                               \
        if (!IOLAT_LOAD(next))                                                   \
            IOLAT_STORE(next, find_for(#name, __builtin_return_address(0)));     \
        return IOLAT_LOAD(next) ? (int)note_submitted(next arguments) : -ENOSYS; \
    }
// NOLINTEND(bugprone-macro-parentheses)

SUBMITS(io_uring_submit, "LIBURING_2.0", (void *ring), (ring))
SUBMITS(io_uring_submit_and_wait, "LIBURING_2.0", (void *ring, unsigned least), (ring, least))
SUBMITS(io_uring_submit_and_get_events, "LIBURING_2.3", (void *ring), (ring))
