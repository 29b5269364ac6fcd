/* Starting up. */
#include "shim.h"
#include "wrap.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

iolat_registry *registry;
char registry_path[PATH_MAX];
struct logbook *logbook;

void *find_next(const char *name)
{
    int saved_errno = errno;
    void *next = dlsym(RTLD_NEXT, name);
    if (!next)
        dlerror(); /* The program must not find a failure of ours there. */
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
    if (is_about_to_switch_user()) {
        note_switcher();
        return false;
    }
    detect_postgres();
    iolat_registry *opened = iolat_registry_open(path, IOLAT_WRITE_FOREVER);
    IOLAT_STORE(logbook, opened ? logbook_of(opened, false) : NULL);
    __atomic_store_n(&registry, opened, __ATOMIC_RELEASE);
    return opened != NULL;
}

static bool has_no_registry;

/* Now, while the environment is intact, the user unchanged, and no signal handler running. */
__attribute__((constructor(102))) static void start_early(void)
{
    int saved_errno = errno;
    IOLAT_STORE(has_no_registry, !start_recording());
    note_loading();
    errno = saved_errno;
}

bool never_records(void)
{
    return IOLAT_LOAD(has_no_registry) && !IOLAT_LOAD(registry);
}
