/*
 * A program built on musl loads a shim built on glibc too, and would refuse to start over a missing
 * name. So the few that musl lacks are weak, here and in stdio.c, and the shim then stays idle.
 */
#include "shim.h"

#include <errno.h>

#ifdef __GLIBC__

extern void *__dso_handle;
__attribute__((weak)) int __register_atfork(void (*prepare)(void), void (*parent)(void),
                                            void (*child)(void), void *library);

/* What glibc would link in, but for its strong reference. */
__attribute__((visibility("hidden"))) int
wrap_atfork(void (*prepare)(void), void (*parent)(void),
            void (*child)(void)) __asm__("pthread_atfork");

int wrap_atfork(void (*prepare)(void), void (*parent)(void), void (*child)(void))
{
    return __register_atfork ? __register_atfork(prepare, parent, child, __dso_handle) : ENOSYS;
}

bool libc_is_foreign(void)
{
    return !__register_atfork;
}

#else

bool libc_is_foreign(void)
{
    return false;
}

#endif
