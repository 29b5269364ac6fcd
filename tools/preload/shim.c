/* Starting up, and finding an operation's series. */
#include "shim.h"
#include "contract.h"
#include "wrap.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

iolat_registry *registry;
char registry_path[PATH_MAX];
uint16_t known_series[BACKEND_TYPES][KINDS][IO_TYPES];

void *find_next(const char *name)
{
    int saved_errno = errno;
    void *next = dlsym(RTLD_NEXT, name);
    errno = saved_errno;
    return next;
}

const char *decimal(char digits[DECIMAL_SIZE], unsigned number)
{
    char *first = digits + DECIMAL_SIZE - 1;
    *first = '\0';
    do
        *--first = (char)('0' + number % 10);
    while (number /= 10);
    return first;
}

bool start_recording(void)
{
    static bool tried;
    if (IOLAT_LOAD(tried) || __atomic_exchange_n(&tried, true, __ATOMIC_RELAXED))
        return __atomic_load_n(&registry, __ATOMIC_ACQUIRE) != NULL;
    const char *path = secure_getenv(REGISTRY_VARIABLE);
    if (!path || strlen(path) >= sizeof registry_path || libc_is_foreign())
        return false;
    stpcpy(registry_path, path);
    watch_forks();
    if (is_about_to_switch_user())
        return false;
    detect_postgres();
    __atomic_store_n(&registry, iolat_registry_open(path, IOLAT_WRITE_FOREVER), __ATOMIC_RELEASE);
    return registry != NULL;
}

static bool has_no_registry;

/* Now, while the environment is intact, the user unchanged, and no signal handler running. */
__attribute__((constructor)) static void start_early(void)
{
    int saved_errno = errno;
    IOLAT_STORE(has_no_registry, !start_recording());
    errno = saved_errno;
}

static int series_of(enum kind kind, enum io_type io_type)
{
    static const char *const names[IO_TYPES] = {IOLAT_IO_READ, IOLAT_IO_WRITE, IOLAT_IO_EXTEND,
                                                IOLAT_IO_FSYNC, IOLAT_IO_WRITEBACK};
    uint16_t *known = &known_series[*backend_type % BACKEND_TYPES][kind][io_type];
    if (IOLAT_LOAD(*known))
        return IOLAT_LOAD(*known) - 1;
    int series = add_series(kind, names[io_type]);
    series = series < 0 ? IOLAT_MAX_SERIES : series; /* which counts as lost */
    __atomic_store_n(known, (uint16_t)(series + 1), __ATOMIC_RELEASE);
    return series;
}

bool look_up_series(int fd, enum io_type io_type, int *series)
{
    /* A descendant that has the shim but no registry must not pay an fstat for each call. */
    if (IOLAT_LOAD(has_no_registry) && !IOLAT_LOAD(registry))
        return false;
    int saved_errno = errno;
    enum kind kind = kind_of(fd);
    if (kind != KIND_IGNORED)
        *series = series_of(kind, io_type);
    errno = saved_errno;
    return kind != KIND_IGNORED;
}
