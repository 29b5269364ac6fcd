#include "direct.h"
#include "shim.h"
#include "wrap.h"

#ifdef HAS_DIRECT_CALLS

#include <pthread.h>

bool libc_adds_nothing;
static bool ever_cancelled;

static const void *library_of(void *function)
{
    struct dl_find_object found;
    return _dl_find_object(function, &found) == 0 ? found.dlfo_link_map : NULL;
}

__attribute__((constructor)) static void check_what_comes_next(void)
{
    static const char *const names[] = {"read", "write", "pread", "pwrite", "pread64", "pwrite64"};
    if (libc_is_foreign())
        return;
    const void *libc = library_of(find_next("gnu_get_libc_version"));
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (!libc || library_of(find_next(names[i])) != libc)
            return;
    IOLAT_STORE(libc_adds_nothing, !IOLAT_LOAD(ever_cancelled));
}

/* A lone thread can cancel itself, and its next call must then be a cancellation point. */
WRAP(int, pthread_cancel, (pthread_t thread))
{
    IOLAT_STORE(ever_cancelled, true);
    IOLAT_STORE(libc_adds_nothing, false);
    return NEXT(pthread_cancel)(thread);
}

#endif
